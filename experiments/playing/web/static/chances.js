// Each seat's chance of winning over a whole record, the turns that cost most, and the better turns.

import { $, api, badge, button, element, fill, note, percent, sentence, span, who } from "./common.js";

const [LEFT, TOP, WIDTH, HEIGHT] = [34, 8, 296, 72]; // of the plot, in the graph's own units
const LABEL_ROOM = 17; // between the numbers of two rounds

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

export class Chances {
  constructor(view, goTo) {
    Object.assign(this, { view, goTo, move: view.move });
  }

  x = (move) => LEFT + (WIDTH * move) / Math.max(this.view.last, 1);
  y = (chance) => TOP + HEIGHT * (1 - chance);

  async load(path, signal) {
    const ask = () => api(path).catch((error) => ({ note: sentence(error.message) }));
    const showWait = (time) => fill("#graph", note(`master is thinking through the game${time}`, "muted thinking"));
    if (this.view.agents.includes("master")) showWait("");
    let reply = await ask();
    while (reply.waited !== undefined && !signal.aborted) {
      showWait(`: ${reply.waited} s`);
      reply = await ask();
    }
    if (signal.aborted) return;
    if (reply.note) return fill("#graph", note(reply.note, "muted small"));
    Object.assign(this, { chances: reply.chances, mistakes: reply.mistakes, rounds: reply.rounds });
    const readings = element("div", { id: "readings", className: "row" });
    const doubt = reply.doubt && note(reply.doubt, "warns small");
    fill("#graph", element("h3", {}, "Chance of winning, by master"), doubt, this.graph(), readings);
    const links = this.mistakes.map((one, rank) => this.link(one, rank));
    const none = !this.mistakes.length && note("No turn was clearly worse than the one that master finds.");
    fill("#mistakes", element("h3", {}, "The turns that cost most"), none, element("div", {}, ...links));
    this.show(this.move);
  }

  // A tick at the start of each round, and as many of their numbers as there is room for.
  axis() {
    const foot = TOP + HEIGHT;
    const parts = [shape("text", { x: 0, y: foot + 17 }, "Round")];
    let last = -Infinity;
    for (const { number, start } of this.rounds) {
      const x = this.x(start);
      parts.push(shape("path", { class: "grid", d: `M${x} ${foot}v5` }));
      if (x - last < LABEL_ROOM) continue;
      parts.push(shape("text", { class: "round", x: x + 1, y: foot + 17 }, String(number)));
      last = x;
    }
    return parts;
  }

  graph() {
    const grid = [0, 0.5, 1].flatMap((chance) => [
      shape("path", { class: "grid", d: `M${LEFT} ${this.y(chance)}h${WIDTH}` }),
      shape("text", { x: LEFT - 4, y: this.y(chance) + 4, "text-anchor": "end" }, `${100 * chance}%`),
    ]);
    const lines = this.view.names.map((_, seat) => {
      const points = this.chances.map((row, move) => `${this.x(move)},${this.y(row[seat])}`);
      return shape("polyline", { class: `team-${seat % 4}`, points: points.join(" ") });
    });
    const cursor = shape("path", { id: "cursor", d: `M0 ${TOP}v${HEIGHT}` });
    const marks = this.mistakes.map((one, rank) => this.mark(one, rank)).reverse(); // the costliest on top
    const frame = { viewBox: `0 0 ${LEFT + WIDTH + 10} ${TOP + HEIGHT + 21}`, "aria-label": "Each seat's chance of winning" };
    const graph = shape("svg", frame, ...grid, ...this.axis(), ...lines, cursor, ...marks);
    graph.onclick = ({ clientX }) => {
      const { x } = new DOMPoint(clientX, 0).matrixTransform(graph.getScreenCTM().inverse());
      this.goTo(Math.round(((x - LEFT) / WIDTH) * this.view.last));
    };
    return graph;
  }

  open(start) {
    this.goTo(start);
    $("#better").scrollIntoView({ block: "nearest" });
  }

  mark({ seat, start, end, played }, rank) {
    const parts = [shape("circle", { r: 7 }), shape("text", { y: 4, "text-anchor": "middle" }, letter(rank))];
    const place = `translate(${this.x(end)} ${this.y(played.chance)})`;
    const mark = shape("g", { class: `mistake team-${seat % 4}`, transform: place }, ...parts);
    mark.onclick = (event) => {
      event.stopPropagation();
      this.open(start);
    };
    return mark;
  }

  link({ seat, period, start, before, played }, rank) {
    const label = span("label row", element("b", {}, letter(rank)), ...who(this.view, seat), period);
    const link = button(label, () => this.open(start), "move");
    link.append(span("cost", `${percent(before)} → ${percent(played.chance)}`));
    return link;
  }

  show(move) {
    this.move = move;
    if (!this.chances) return;
    const { teams, names } = this.view;
    $("#cursor").setAttribute("transform", `translate(${this.x(move)})`);
    fill("#readings", ...this.chances[move].map((chance, seat) => span("row", badge(seat, teams, names.length), percent(chance))));
    const mistake = this.mistakes.find(({ start, end }) => start <= move && move < end);
    if (mistake === this.mistake) return;
    this.mistake = mistake;
    fill("#better", ...(mistake ? comparison(mistake) : []));
    $("#controls").scrollTop = 0;
  }
}

const letter = (rank) => String.fromCharCode(65 + rank);

function comparison({ played, better, instead }) {
  const difference = note(`In place of “${instead.played}”, master plays “${instead.better}”.`, "");
  return [difference, line("The better turn", better), line("The turn played", played)];
}

function line(title, { chance, summary, moves, is_whole: isWhole = true }) {
  const outcome = `${title} leaves a chance of ${percent(chance)}${isWhole ? "" : ", on average over what it may reveal"}.`;
  const heading = element("summary", {}, element("b", {}, outcome), ` ${summary}`);
  const steps = [...moves, ...(isWhole ? [] : ["The rest depends on what that reveals."])];
  return element("details", {}, heading, element("ol", {}, ...steps.map((told) => element("li", {}, told))));
}
