// Each seat's chance of winning over a whole record, the turns that cost most, and the better turns.

import { $, api, badge, button, element, fill, note, percent, span, who } from "./common.js";

const [LEFT, TOP, WIDTH, HEIGHT] = [34, 10, 296, 84]; // of the plot, in the graph's own units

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
    if (this.view.agents.includes("master")) fill("#graph", note("master is thinking through the game", "muted thinking"));
    const reply = await api(path).catch((error) => ({ note: error.message }));
    if (signal.aborted) return;
    if (reply.note) return fill("#graph", note(reply.note, "muted small"));
    Object.assign(this, { chances: reply.chances, mistakes: reply.mistakes, turnEnds: reply.turn_ends });
    const readings = element("div", { id: "readings", className: "row" });
    fill("#graph", element("h3", {}, "Chance of winning, by master"), this.graph(), readings);
    const links = this.mistakes.map((one, rank) => this.link(one, rank));
    const none = !this.mistakes.length && note("No turn cost its player as much as 1%.");
    fill("#mistakes", element("h3", {}, "The turns that cost most"), none, element("div", {}, ...links));
    this.show(this.move);
  }

  graph() {
    const grid = [0, 0.5, 1].flatMap((chance) => [
      shape("path", { class: "grid", d: `M${LEFT} ${this.y(chance)}h${WIDTH}` }),
      shape("text", { x: LEFT - 4, y: this.y(chance) + 4, "text-anchor": "end" }, `${100 * chance}%`),
    ]);
    const plotted = [0, ...this.turnEnds, this.view.last]; // the estimates in mid-turn would only add noise
    const lines = this.view.names.map((_, seat) => {
      const points = plotted.map((move) => `${this.x(move)},${this.y(this.chances[move][seat])}`);
      return shape("polyline", { class: `team-${seat % 4}`, points: points.join(" ") });
    });
    const cursor = shape("path", { id: "cursor", d: `M0 ${TOP}v${HEIGHT}` });
    const marks = this.mistakes.map((one, rank) => this.mark(one, rank)).reverse(); // the costliest on top
    const frame = { viewBox: `0 0 ${LEFT + WIDTH + 10} ${HEIGHT + 2 * TOP}`, "aria-label": "Each seat's chance of winning" };
    const graph = shape("svg", frame, ...grid, ...lines, cursor, ...marks);
    graph.onclick = ({ clientX }) => {
      const { x } = new DOMPoint(clientX, 0).matrixTransform(graph.getScreenCTM().inverse());
      this.goTo(Math.round(((x - LEFT) / WIDTH) * this.view.last));
    };
    return graph;
  }

  mark({ seat, start, end, played }, rank) {
    const parts = [shape("circle", { r: 7 }), shape("text", { y: 4, "text-anchor": "middle" }, letter(rank))];
    const place = `translate(${this.x(end)} ${this.y(played.chance)})`;
    const mark = shape("g", { class: `mistake team-${seat % 4}`, transform: place }, ...parts);
    mark.onclick = (event) => {
      event.stopPropagation();
      this.goTo(start);
    };
    return mark;
  }

  link({ seat, period, start, played, better }, rank) {
    const label = span("label row", element("b", {}, letter(rank)), ...who(this.view, seat), period);
    const link = button(label, () => this.goTo(start), "move");
    link.append(span("cost", `${percent(played.chance)}, not ${percent(better.chance)}`));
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
    fill("#better", ...(mistake ? [line("The turn played", mistake.played, false), line("The better turn", mistake.better, true)] : []));
    $("#controls").scrollTop = 0;
  }
}

const letter = (rank) => String.fromCharCode(65 + rank);

function line(title, { chance, summary, moves, is_whole: isWhole = true }, open) {
  const heading = element("summary", {}, element("b", {}, `${title} leaves a chance of ${percent(chance)}.`), ` ${summary}`);
  const steps = [...moves, ...(isWhole ? [] : ["The rest depends on what that reveals."])];
  return element("details", { open }, heading, element("ol", {}, ...steps.map((told) => element("li", {}, told))));
}
