// What a game and a record both show: the picture, the status, the help and the final scores.

import { $, button, element, fill, note, picture, template, who } from "./common.js";
import { Log } from "./log.js";
import { watchOverflow } from "./more.js";

export const PHONE = matchMedia("(max-width: 900px), (max-height: 500px)"); // as in phone.css

let log;

// `redraw` is called when the window crosses between the two layouts.
export function openFrame(view, signal, redraw) {
  fill("#page", template("game-page"));
  scrollTo(0, 0);
  $("#game").className = view.game;
  log = new Log();
  watchOverflow(signal);
  const help = Object.entries(view.help).map(([topic, words]) => element("p", {}, element("b", {}, topic), ` ${words}`));
  $("#help").onclick = () => openDialog("How to play", help);
  PHONE.addEventListener("change", redraw, { signal });
}

export function showPosition(view, opensLastTurn) {
  fill("#board", ...(PHONE.matches ? view.panels : [view.picture]).map(picture));
  for (const mark of document.querySelectorAll("#board [data-mark]")) {
    mark.classList.toggle("changed", view.changed.includes(mark.dataset.mark));
  }
  $("#legend").hidden = !view.changed.length;
  log.show(view, opensLastTurn);
}

export function showStatus(view, ...more) {
  const heading = element("h2", {}, ...(view.to_move === null ? [view.result] : who(view, view.to_move)));
  fill("#status", view.news && note(view.news, "news"), ...recent(view), heading, ...more);
}

// What must not be left to the log: whatever stood in for a model's answer and, for a phone, the latest talk.
function recent(view) {
  if (view.fallbacks) return view.fallbacks.map((line) => note(line, "recent warns"));
  const period = view.news ? view.log.at(-1).period : view.period;
  const moves = view.log.filter((move) => move.period === period);
  const isTalk = !view.news && !view.turns.at(-1)?.summary;
  const talk = isTalk ? [moves.findLast((move) => move.has_remark), moves.at(-1)] : [];
  const lastFallback = ({ seat }) => moves.findLast((move) => move.seat === seat && move.fallback);
  return moves
    .filter((move) => move === lastFallback(move) || (talk.includes(move) && !move.fallback && move.seat !== view.to_move))
    .map(({ seat, told, fallback }) =>
      note(`${view.names[seat]}: ${told}${fallback && ` [${fallback}]`}`, fallback ? "recent warns" : "recent talk"),
    );
}

// A column of words, such as clues, takes the room that the columns of numbers leave.
export function scoreTable({ breakdown }) {
  const isWords = (column) => column > 0 && breakdown.slice(1).some((cells) => /\p{L}/u.test(cells[column]));
  const classes = breakdown[0].map((_, column) => (isWords(column) ? "words" : ""));
  const rows = breakdown.map((cells, row) =>
    element("tr", {}, ...cells.map((cell, column) => element(row && column ? "td" : "th", { className: classes[column] }, cell))),
  );
  return element("div", { id: "scores" }, element("table", { id: "breakdown" }, ...rows));
}

export function openDialog(title, paragraphs, ...buttons) {
  const close = button("Close", () => $("#dialog").close(), "", "close");
  const heading = element("h2", { tabIndex: -1, autofocus: true }, title);
  fill("#dialog", heading, ...paragraphs, element("div", { className: "row" }, ...buttons, close));
  $("#dialog").showModal();
}
