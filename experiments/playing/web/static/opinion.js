// What the agent that is asked makes of a position in a review.

import { $, button, element, fill, note, percent, sentence, span } from "./common.js";
import { pointsAt } from "./moves.js";

const CHANCE = "chance of winning";

export function showThinking(agent) {
  $("#analysis").ariaBusy = String(Boolean(agent));
  fill("#analysis", agent && note(`${agent} is thinking`, "muted thinking"));
}

export function showWait(agent, seconds, stop) {
  if (!$("#stop")) fill("#analysis", element("p", { id: "waited", className: "muted" }), button("Stop waiting", stop, "", "stop"));
  fill("#waited", `${agent} has been thinking for ${seconds} s`);
}

export function showOpinion({ moves = [], value, unit, meaning, note: remark, error }, agent, mover) {
  const amount = unit === CHANCE ? percent(value) : `${value < 0 ? "" : "+"}${value?.toFixed(2)}`;
  const worth = value !== undefined && [
    element("p", { id: "value" }, `For ${mover}: `, element("b", {}, amount), ` ${unit}`),
    note(meaning, "muted small"),
  ];
  const listed = moves.filter(({ probability, played }) => played || probability >= 0.001);
  const legend = moves.length && note(`How much ${agent} favours each move, out of 100%:`, "muted small");
  const failure = error && note(sentence(error.message), "warns");
  fill("#analysis", ...(worth || []), legend, ...listed.map(favour), remark && note(remark), failure);
  $("#analysis").ariaBusy = "false";
}

function favour({ label, probability, played, spots }) {
  const words = span("label", label, played && span("cost", "played"));
  const bar = element("progress", { value: probability });
  return pointsAt(element("div", { className: "chance" }, words, element("b", {}, percent(probability)), bar), spots);
}
