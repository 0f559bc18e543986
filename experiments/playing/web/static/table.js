// A game in progress. The server holds it, and this page shows whatever it is sent.

import { askForMove, showRefusal } from "./asking.js";
import { $, api, button, complain, element, fill, note, select, sentence } from "./common.js";
import { offerToSave, saveButton } from "./download.js";
import { openFrame, scoreTable, showPosition, showStatus } from "./frame.js";
import { listenToKeys, restFocus } from "./keys.js";
import { isPaused, rememberPause, rememberTable } from "./memory.js";
import { closePopups } from "./moves.js";

const PACES = { slow: 3, normal: 1, instant: 0 };
const STALE = 409;

export async function openTable(key, signal) {
  const first = await api(`tables/${key}`);
  if (!signal.aborted) new Table(key, signal, first);
}

class Table {
  pace = localStorage.pace in PACES ? localStorage.pace : "normal";
  requests = 0; // only the reply to the latest is shown
  draft = {}; // what the person has typed, dialled or picked in this position

  constructor(key, signal, view) {
    Object.assign(this, { key, path: `tables/${key}`, signal, isPaused: isPaused(key) });
    rememberTable(key);
    openFrame(view, signal, () => this.show(this.view));
    const paces = Object.keys(PACES).map((pace) => [pace, `Pace: ${pace}`]);
    const setPace = (pace) => (localStorage.pace = this.pace = pace);
    const pace = select(paces, this.pace, setPace, { id: "pace", ariaLabel: "Pace of the agents" });
    $("nav").append(button("Save", () => offerToSave(this.path, this.view), "", "save"), pace);
    if (!view.people.length) {
      const pause = button(this.isPaused ? "Play" : "Pause", () => this.pause(!this.isPaused), "", "pause");
      fill("#playback", element("div", { className: "row steps" }, pause, button("Step", () => this.step(), "", "step")));
    }
    listenToKeys(signal);
    addEventListener("scroll", closePopups, { signal });
    this.show(view);
  }

  // Null if a later request, or another page, has taken over.
  async request(verb, body = {}) {
    const number = ++this.requests;
    const { version, screen } = this.view;
    const post = (last) => api(`${this.path}/${last}`, { version, screen, ...body });
    const reply = await post(verb)
      .catch((error) => (error.status === STALE ? post("wait") : Promise.reject(error)))
      .catch((error) => ({ error }));
    return number === this.requests && !this.signal.aborted ? reply : null;
  }

  async send(verb, body = {}) {
    const page = $("#game");
    if (this.signal.aborted || page.ariaBusy === "true") return;
    page.ariaBusy = "true";
    const reply = await this.request(verb, body);
    page.ariaBusy = "false";
    if (!reply) return;
    if (!reply.error) this.show(reply);
    else if (reply.error.can_waive) showRefusal(reply.error, () => this.send(verb, { ...body, waive: true }));
    else if (verb === "advance" || this.view.repeated) this.offerToRetry(reply.error);
    else complain(reply.error);
  }

  offerToRetry(error) {
    showStatus(this.view, note(sentence(error.message), "warns"));
    fill("#controls", button("Try again", () => this.show(this.view), "primary", "retry"));
  }

  show(view) {
    const isNew = view.version !== this.view?.version;
    const focused = !isNew && document.activeElement.id;
    if (isNew) this.draft = {};
    this.view = view;
    clearTimeout(this.timer);
    $("#toast").hidden = true;
    closePopups();
    const phase = view.waited === null ? view.phase : "waiting";
    Object.assign($("#game").dataset, { phase, version: view.version });
    const isInMidTurn = view.phase === "person" && view.log.at(-1)?.seat === view.to_move;
    showPosition(view, isInMidTurn || this.isPaused);
    fill("#foot");
    const pages = { person: this.ask, agent: this.watch, waiting: this.wait, handover: this.handOver, over: this.finish };
    pages[phase].call(this, view);
    for (const part of ["#side", "#sheet", "#controls"]) $(part).scrollTop = 0;
    if (focused === "clue" || focused === "remark") document.getElementById(focused)?.focus();
    restFocus();
  }

  ask(view) {
    if (!view.repeated) return askForMove(view, this.draft, (verb, body) => this.send(verb, body));
    showStatus(view, note("keeps to the same choice."));
    fill("#controls");
    this.send("move", { move: view.repeated });
  }

  watch(view) {
    if (view.failure) return this.stall(view);
    const waits = view.news && view.people.length;
    showStatus(view, waits || this.isPaused ? note("plays next.") : note("is thinking", "muted thinking"));
    fill("#controls", waits && button("Next turn", () => this.next(), "primary", "next"));
    const seconds = PACES[this.pace] * view.pause * (view.news ? 4 : 1);
    if (!waits && !this.isPaused) this.timer = setTimeout(() => this.advance(), 1000 * seconds);
  }

  async wait(view) {
    const clock = element("span", { id: "waited", ariaLive: "off" }, `${view.waited} s`);
    const doing = view.phase === "agent" ? "has been thinking for " : "has been waiting for the reader for ";
    showStatus(view, element("p", { className: "muted" }, doing, clock));
    fill("#controls", button("Stop waiting", () => this.send("cancel"), "", "stop"));
    let reply = await this.request("wait");
    while (reply?.version === view.version && reply.waited !== null) {
      this.view = reply;
      clock.textContent = `${reply.waited} s`;
      reply = await this.request("wait");
    }
    if (reply?.error) this.offerToRetry(reply.error);
    else if (reply) this.show(reply);
  }

  stall(view) {
    showStatus(view, note(sentence(view.failure), "warns"));
    const retry = button("Ask again", () => this.next(), "primary", "retry");
    const standIn = button("Play a random move for it", () => this.send("stand-in"), "", "stand-in");
    fill("#controls", retry, standIn, note("To seat another player, save the game and carry it on.", "muted small"));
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
    rememberPause(this.key, isPaused);
    $("#pause").textContent = isPaused ? "Play" : "Pause";
    this.show(this.view);
  }

  step() {
    this.pause(true);
    if (this.view.waited === null) this.next();
  }

  handOver(view) {
    const name = view.names[view.to_move];
    showStatus(view, note(`Pass the screen to ${name}. Everyone else: look away until it is handed back.`, ""));
    fill("#controls", button(`I am ${name}: show me`, () => this.send("take-screen"), "primary", "take-screen"));
  }

  finish(view) {
    const review = () => api(`${this.path}/review`, {}).then(({ key }) => (location.hash = `record/${key}`), complain);
    const save = saveButton("Save the record", `${this.path}/record`, `${view.game}-${view.seed}.json`);
    const choices = element("div", { className: "row" }, button("Review the game", review, "primary", "review"), save);
    showStatus(view, note(`The seed was ${view.seed}.`));
    fill("#playback");
    $("#save").hidden = $("#pace").hidden = true;
    fill("#controls", choices, scoreTable(view));
    scrollTo(0, 0); // a phone may be far down among the panels
  }
}
