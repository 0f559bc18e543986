// A game in progress. The server holds it, and this page shows whatever it is sent.

import { $, api, button, complain, element, fill, note, select } from "./common.js";
import { offerDial } from "./dial.js";
import { openFrame, openScores, showPosition, showStatus } from "./frame.js";
import { closePopups, offerMoves } from "./moves.js";

const PACES = { slow: 3, normal: 1, instant: 0 };
const STALE = 409;

export async function openTable(key, signal) {
  const first = await api(`tables/${key}`);
  if (!signal.aborted) new Table(key, signal, first);
}

class Table {
  constructor(key, signal, view) {
    Object.assign(this, { path: `tables/${key}`, signal, pace: localStorage.pace in PACES ? localStorage.pace : "normal" });
    openFrame(view);
    const paces = Object.keys(PACES).map((pace) => [pace, `Pace: ${pace}`]);
    const setPace = (pace) => (localStorage.pace = this.pace = pace);
    fill("#extra", select(paces, this.pace, setPace, { id: "pace", ariaLabel: "Pace of the agents" }));
    addEventListener("keydown", (event) => event.key === "Escape" && closePopups(), { signal });
    this.show(view);
  }

  async send(verb, body = {}) {
    if (this.signal.aborted || $("#game").ariaBusy === "true") return;
    const page = Object.assign($("#game"), { ariaBusy: "true" });
    try {
      const request = api(`${this.path}/${verb}`, { version: this.view.version, ...body });
      const view = await request.catch((error) => (error.status === STALE ? api(this.path) : Promise.reject(error)));
      if (!this.signal.aborted) this.show(view);
    } catch (error) {
      complain(error);
      if (verb === "advance" && !this.signal.aborted) fill("#controls", button("Try again", () => this.advance()));
    } finally {
      page.ariaBusy = "false";
    }
  }

  show(view) {
    this.view = view;
    $("#toast").hidden = true;
    closePopups();
    showPosition(view);
    Object.assign($("#game").dataset, { phase: view.phase, version: view.version });
    ({ person: this.ask, agent: this.watch, handover: this.handOver, over: this.finish })[view.phase].call(this, view);
    $("#log").scrollTop = $("#log").scrollHeight;
  }

  ask(view) {
    showStatus(view, note(view.advice, ""));
    const remark = view.typing === "remark" && wordsBox("remark", "A remark for the table (optional)");
    const play = (action) => this.send("move", { move: remark.value ? `${action}: ${remark.value}` : action });
    const undo = view.can_undo && button("Undo", () => this.send("undo"), "", "undo");
    fill("#controls", view.typing === "clue" && this.clueForm(), remark, element("div", { id: "moves" }), undo);
    if (view.moves[0].spots[0] === "dial") offerDial(play);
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
    if (view.news && view.people.length) {
      showStatus(view, note("plays next."));
      fill("#controls", button("Next turn", () => this.advance(), "primary", "next"));
      return;
    }
    showStatus(view, note("is thinking", "muted thinking"));
    fill("#controls");
    setTimeout(() => this.advance(), PACES[this.pace] * 1000 * view.pause * (view.news ? 4 : 1));
  }

  advance() {
    this.send("advance", { hurry: this.pace === "instant" });
  }

  handOver(view) {
    const name = view.names[view.to_move];
    showStatus(view, note(`Pass the screen to ${name}. Everyone else: look away until the clue is given.`, ""));
    fill("#controls", button(`I am ${name}: show me`, () => this.send("take-screen"), "primary", "take-screen"));
  }

  finish(view) {
    const review = () => api(`${this.path}/review`, {}).then(({ key }) => (location.hash = `record/${key}`), complain);
    const record = { className: "button", href: `api/${this.path}/record`, download: `${view.game}-${view.seed}.json` };
    const choices = () => [button("Review the game", review, "primary"), element("a", record, "Save the record")];
    showStatus(view, note(`The seed was ${view.seed}.`));
    fill("#controls", button("Show the scores", () => openScores(view, ...choices())), ...choices());
    openScores(view, ...choices());
  }
}

const wordsBox = (id, placeholder) =>
  element("input", { id, placeholder, ariaLabel: placeholder, maxLength: 500, autocomplete: "off" });
