// What a game and a record both show: the picture, the log, the help and the final scores.

import { $, badge, button, element, fill, note, picture, span, template } from "./common.js";

export function openFrame(view) {
  fill("#page", template("game-page"));
  $("#game").className = view.game;
  const help = Object.entries(view.help).map(([topic, words]) => element("p", {}, element("b", {}, topic), ` ${words}`));
  $("#help").onclick = () => openDialog(element("div", {}, element("h2", {}, "How to play"), ...help));
}

export function showPosition(view) {
  fill("#board", picture(view.picture));
  fill("#log", ...view.log.flatMap((line, index) => logLines(view, line, view.log[index - 1])));
  $("#log").scrollTop = $("#log").scrollHeight;
}

function logLines(view, { seat, told, news }, previous) {
  const speaks = (seat !== previous?.seat || previous.news) && element("li", { className: "who" }, ...who(view, seat));
  return [speaks, element("li", {}, told), news && element("li", { className: "news" }, news)];
}

export const who = (view, seat) => [badge(seat, view.teams, view.names.length), element("b", {}, view.names[seat])];

export function showStatus(view, ...more) {
  const heading = view.to_move === null ? [view.result] : who(view, view.to_move);
  fill("#status", view.news && note(view.news, "news"), element("h2", {}, ...heading), ...more);
}

export function moveParts({ label, cost, effect }) {
  return [span("label", label), cost && span("cost", cost), effect && span("effect", effect)];
}

export function openScores(view, ...buttons) {
  const rows = view.breakdown.map((cells, row) =>
    element("tr", {}, ...cells.map((cell, column) => element(row && column ? "td" : "th", {}, cell))),
  );
  const table = element("table", { id: "breakdown" }, ...rows);
  openDialog(element("div", {}, element("h2", {}, view.result), table), ...buttons);
}

function openDialog(content, ...buttons) {
  const close = button("Close", () => $("#dialog").close(), "", "close");
  fill("#dialog", content, element("div", { className: "row" }, ...buttons, close));
  $("#dialog").showModal();
}
