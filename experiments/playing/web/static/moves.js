// Choosing a move: on the picture, where legal moves are lit, or from the list beside it.

import { $, button, element, fill, keepFocus, note } from "./common.js";
import { moveParts, PHONE } from "./frame.js";
import { isTouch } from "./gestures.js";

const spots = () => [...document.querySelectorAll("#board [data-spot]")];

function light(names, className) {
  for (const spot of spots()) spot.classList.toggle(className, names.includes(spot.dataset.spot));
}

export function closePopups() {
  $("#tip").hidden = $("#menu").hidden = true;
}

// `picked` holds the places clicked so far, for a move that takes several clicks.
export function offerMoves(moves, play, picked = []) {
  const open = moves.filter((move) => picked.every((name) => move.spots.includes(name)));
  const next = (move) => (picked.length ? move.spots.filter((name) => !picked.includes(name)) : move.spots.slice(0, 1));
  const pick = (names) => {
    offerMoves(moves, play, names);
    keepFocus();
  };
  closePopups();
  light(open.flatMap(next), "lit");
  light(picked, "picked");
  light([], "pointed");
  for (const spot of spots()) {
    const name = spot.dataset.spot;
    const here = open.filter((move) => next(move).includes(name));
    const isLast = here.every((move) => move.spots.length === picked.length + 1);
    spot.onpointerenter = ({ pointerType }) =>
      pointerType === "mouse" && here.length && showPopup("#tip", spot, collapsed(here).map(tipLine));
    spot.onpointerleave = () => ($("#tip").hidden = true);
    spot.onclick = (event) => {
      event.stopPropagation();
      const hasSeenTheCost = !isTouch && !PHONE.matches;
      if (picked.includes(name)) pick(picked.slice(0, picked.indexOf(name)));
      else if (!isLast) pick([...picked, name]);
      else if (here.length === 1 && hasSeenTheCost) play(here[0].action);
      else showPopup("#menu", spot, here.map((move) => moveButton(move, () => play(move.action))));
    };
  }
  $("#board").onclick = closePopups;
  const choose = (move) => (move.isFamily ? pick(move.spots) : play(move.action));
  const cancel = picked.length && [note("Choose the lit places.", "news"), button("Cancel", () => pick([]), "move", "cancel")];
  fill("#moves", ...(cancel || []), ...listed(picked.length ? open : collapsed(open), choose));
  $("#moves").classList.toggle("brief", open.length > 4 && open.every(({ cost, effect }) => !cost && !effect));
  $("#moves").onkeydown = walk;
}

function walk(event) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...$("#moves").querySelectorAll("button")];
  buttons.at((buttons.indexOf(event.target) + step) % buttons.length).focus();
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
    move.group && move.group !== moves[index - 1]?.group && element("h3", {}, move.group),
    moveButton(move, () => choose(move)),
  ]);
}

function moveButton(move, onclick) {
  const made = element("button", { type: "button", className: "move", onclick }, ...moveParts(move));
  if (!move.isFamily) made.dataset.action = move.action;
  return pointsAt(made, move.spots);
}

export function pointsAt(item, names) {
  item.onpointerenter = () => light(names, "pointed");
  item.onfocus = () => item.matches(":focus-visible") && light(names, "pointed");
  item.onpointerleave = item.onblur = () => light([], "pointed");
  return item;
}

const tipLine = (move) => element("div", { className: "move" }, ...moveParts(move));

// Clear of the place itself, so that a second tap there cannot land on it.
function showPopup(selector, spot, children) {
  if (selector === "#tip" && !$("#menu").hidden) return;
  closePopups();
  fill(selector, ...children);
  const popup = Object.assign($(selector), { hidden: false });
  const { left, width, top, bottom } = spot.getBoundingClientRect();
  const x = Math.min(left + (width - popup.offsetWidth) / 2, innerWidth - popup.offsetWidth - 8);
  const y = top > popup.offsetHeight + 16 ? top - popup.offsetHeight - 8 : bottom + 8;
  popup.style.left = `${Math.max(x, 8)}px`;
  popup.style.top = `${Math.min(y, innerHeight - popup.offsetHeight - 8)}px`;
}
