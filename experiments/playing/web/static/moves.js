// Choosing a move: on the picture, where legal moves are lit, or from the list beside it.

import { $, button, element, fill, note } from "./common.js";
import { moveParts } from "./frame.js";

const spots = () => [...document.querySelectorAll("#board [data-spot]")];

export function light(names, className) {
  for (const spot of spots()) spot.classList.toggle(className, names.includes(spot.dataset.spot));
}

export function closePopups() {
  $("#tip").hidden = $("#menu").hidden = true;
}

// `picked` holds the places clicked so far, for a move that takes several clicks.
export function offerMoves(moves, play, picked = []) {
  const open = moves.filter((move) => picked.every((name) => move.spots.includes(name)));
  const next = (move) => (picked.length ? move.spots.filter((name) => !picked.includes(name)) : move.spots.slice(0, 1));
  const pick = (names) => offerMoves(moves, play, names);
  closePopups();
  light(open.flatMap(next), "lit");
  light(picked, "picked");
  for (const spot of spots()) {
    const name = spot.dataset.spot;
    const here = open.filter((move) => next(move).includes(name));
    const isLast = here.every((move) => move.spots.length === picked.length + 1);
    spot.onpointerenter = () => here.length && showPopup("#tip", spot, collapsed(here).map(tipLine));
    spot.onpointerleave = () => ($("#tip").hidden = true);
    spot.onclick = (event) => {
      event.stopPropagation();
      if (picked.includes(name)) pick(picked.slice(0, picked.indexOf(name)));
      else if (!isLast) pick([...picked, name]);
      else if (here.length === 1) play(here[0].action);
      else showPopup("#menu", spot, here.map((move) => moveButton(move, () => play(move.action))));
    };
  }
  $("#board").onclick = closePopups;
  const choose = (move) => (move.isFamily ? pick(move.spots) : play(move.action));
  const cancel = picked.length && [note("Click the lit places.", "news"), button("Cancel", () => pick([]), "move")];
  fill("#moves", ...(cancel || []), ...listed(picked.length ? open : collapsed(open), choose));
}

// Moves that are too many to list give way to one line for their family.
function collapsed(moves) {
  if (moves.length === 1) return moves;
  const firsts = moves.filter((move) => !move.family || move === moves.find(({ family }) => family === move.family));
  return firsts.map((move) =>
    move.family ? { ...move, label: move.family, spots: move.spots.slice(0, 1), isFamily: true } : move,
  );
}

function listed(moves, choose) {
  return moves.flatMap((move, index) => [
    move.group !== (moves[index - 1]?.group ?? "") && element("h3", {}, move.group),
    moveButton(move, () => choose(move)),
  ]);
}

function moveButton(move, onclick) {
  const made = element("button", { type: "button", className: "move", onclick }, ...moveParts(move));
  if (!move.isFamily) made.dataset.action = move.action;
  return pointsAt(made, move.spots);
}

export function pointsAt(item, names) {
  item.onpointerenter = item.onfocus = () => light(names, "pointed");
  item.onpointerleave = item.onblur = () => light([], "pointed");
  return item;
}

const tipLine = (move) => element("div", { className: "move" }, ...moveParts(move));

function showPopup(selector, spot, children) {
  if (selector === "#tip" && !$("#menu").hidden) return;
  closePopups();
  fill(selector, ...children);
  const popup = Object.assign($(selector), { hidden: false });
  const { left, width, top, bottom } = spot.getBoundingClientRect();
  const x = Math.min(left + (width - popup.offsetWidth) / 2, innerWidth - popup.offsetWidth - 8);
  popup.style.left = `${Math.max(x, 8)}px`;
  popup.style.top = `${top > popup.offsetHeight + 16 ? top - popup.offsetHeight - 8 : bottom + 8}px`;
}
