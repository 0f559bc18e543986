// A game in progress. The server holds it, and this page shows whatever it is sent.

import { $, api, button, complain, element, fill, keepFocus, note, select } from "./common.js";
import { offerDial } from "./dial.js";
import { openDialog, openFrame, scoreTable, showPosition, showStatus } from "./frame.js";
import { forgetTable, rememberTable } from "./memory.js";
import { closePopups, offerMoves } from "./moves.js";

const PACES = { slow: 3, normal: 1, instant: 0 };
const STALE = 409;

export async function openTable(key, signal) {
  const first = await api(`tables/${key}`);
  if (!signal.aborted) new Table(key, signal, first);
}

class Table {
  pace = localStorage.pace in PACES ? localStorage.pace : "normal";
  isPaused = false;

  constructor(key, signal, view) {
    Object.assign(this, { key, path: `tables/${key}`, signal });
    rememberTable(key);
    openFrame(view, signal, () => this.show(this.view));
    const paces = Object.keys(PACES).map((pace) => [pace, `Pace: ${pace}`]);
    const setPace = (pace) => (localStorage.pace = this.pace = pace);
    const pace = select(paces, this.pace, setPace, { id: "pace", ariaLabel: "Pace of the agents" });
    $("nav").append(button("Save", () => this.offerToSave(), "", "save"), pace);
    if (!view.people.length) {
      const pause = button("Pause", () => this.pause(!this.isPaused), "", "pause");
      fill("#playback", element("div", { className: "row steps" }, pause, button("Step", () => this.step(), "", "step")));
    }
    addEventListener("keydown", (event) => this.press(event), { signal });
    addEventListener("scroll", closePopups, { signal });
    this.show(view);
  }

  press(event) {
    if ($("#dialog").open) return;
    if (event.key === "Escape") {
      if ($("#menu").hidden) $("#cancel")?.click();
      closePopups();
    } else if (event.key === "Enter" && $("#set-dial") && !event.target.closest("button, a, select, summary")) {
      event.preventDefault();
      $("#set-dial").click();
    }
  }

  async send(verb, body = {}) {
    if (this.signal.aborted || $("#game").ariaBusy === "true") return;
    const page = Object.assign($("#game"), { ariaBusy: "true" });
    let view;
    try {
      const request = api(`${this.path}/${verb}`, { version: this.view.version, ...body });
      view = await request.catch((error) => (error.status === STALE ? api(this.path) : Promise.reject(error)));
    } catch (error) {
      complain(error);
      if (!this.signal.aborted && (verb === "advance" || this.view.repeated)) {
        showStatus(this.view, note(error.message, "warns"));
        fill("#controls", button("Try again", () => this.show(this.view), "primary", "retry"));
      }
    }
    page.ariaBusy = "false";
    if (view && !this.signal.aborted) this.show(view);
  }

  show(view) {
    this.view = view;
    clearTimeout(this.timer);
    $("#toast").hidden = true;
    closePopups();
    Object.assign($("#game").dataset, { phase: view.phase, version: view.version });
    const isInMidTurn = view.phase === "person" && view.log.at(-1)?.seat === view.to_move;
    showPosition(view, isInMidTurn || this.isPaused);
    ({ person: this.ask, agent: this.watch, handover: this.handOver, over: this.finish })[view.phase].call(this, view);
    $("#side").scrollTop = 0;
    keepFocus();
  }

  ask(view) {
    if (view.repeated) {
      showStatus(view, note("keeps to the same choice."));
      fill("#controls");
      return this.send("move", { move: view.repeated });
    }
    showStatus(view, note(view.advice, "advice"));
    const remark = view.typing === "remark" && wordsBox("remark", "A remark for the table (optional)");
    const play = (action) => this.send("move", { move: remark.value ? `${action}: ${remark.value}` : action });
    if (view.can_undo) $("#status h2").append(button("Undo", () => this.send("undo"), "", "undo"));
    fill("#controls", view.typing === "clue" && this.clueForm(), element("div", { id: "moves" }), remark);
    if (view.moves[0]?.spots[0] === "dial") offerDial(play);
    else offerMoves(view.moves, play);
  }

  clueForm() {
    const clue = Object.assign(wordsBox("clue", "A clue of your own"), { required: true });
    const onsubmit = (event) => {
      event.preventDefault();
      this.send("move", { move: `say ${clue.value}` });
    };
    return element("form", { className: "row", onsubmit }, clue, element("button", { className: "primary" }, "Say it"));
  }

  watch(view) {
    const waits = view.news && view.people.length;
    showStatus(view, waits || this.isPaused ? note("plays next.") : note("is thinking", "muted thinking"));
    fill("#controls", waits && button("Next turn", () => this.next(), "primary", "next"));
    const seconds = PACES[this.pace] * view.pause * (view.news ? 4 : 1);
    if (!waits && !this.isPaused) this.timer = setTimeout(() => this.advance(), 1000 * seconds);
  }

  next() {
    showStatus(this.view, note("is thinking", "muted thinking"));
    this.advance();
  }

  advance() {
    this.send("advance", { hurry: this.pace === "instant" && !this.isPaused });
  }

  pause(isPaused) {
    this.isPaused = isPaused;
    $("#pause").textContent = isPaused ? "Play" : "Pause";
    this.show(this.view);
  }

  step() {
    this.pause(true);
    this.next();
  }

  handOver(view) {
    const name = view.names[view.to_move];
    showStatus(view, note(`Pass the screen to ${name}. Everyone else: look away until it is handed back.`, ""));
    fill("#controls", button(`I am ${name}: show me`, () => this.send("take-screen"), "primary", "take-screen"));
  }

  offerToSave() {
    const { game, log } = this.view;
    const file = { className: "button primary", href: `api/${this.path}/save`, download: `${game}-move-${log.length}.json` };
    const words = [
      "To play on later, choose “Carry on a saved game” on the first page.",
      "The file holds the seed, so whoever reviews it can see this game's secrets.",
    ];
    openDialog("Save this game", words.map((line) => note(line, "")), element("a", file, "Save the file"));
  }

  finish(view) {
    forgetTable(this.key);
    const review = () => api(`${this.path}/review`, {}).then(({ key }) => (location.hash = `record/${key}`), complain);
    const record = { className: "button", href: `api/${this.path}/record`, download: `${view.game}-${view.seed}.json` };
    const choices = [button("Review the game", review, "primary", "review"), element("a", record, "Save the record")];
    showStatus(view, note(`The seed was ${view.seed}.`));
    fill("#playback");
    $("#save").hidden = $("#pace").hidden = true;
    fill("#controls", element("div", { className: "row" }, ...choices), scoreTable(view));
  }
}

const wordsBox = (id, placeholder) =>
  element("input", { id, placeholder, ariaLabel: placeholder, maxLength: 500, autocomplete: "off" });
