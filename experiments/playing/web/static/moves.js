// Choosing a move: on the picture, where legal moves are lit, or from the list beside it.

import { $, button, element, fill, note, span } from "./common.js";
import { PHONE } from "./frame.js";
import { isTouch } from "./gestures.js";

const WAY_OUT = "end turn"; // it stays in view, under the list

const spots = () => [...document.querySelectorAll("#board [data-spot]")];

function light(names, className) {
  for (const spot of spots()) spot.classList.toggle(className, names.includes(spot.dataset.spot));
}

export function closePopups() {
  $("#tip").hidden = $("#menu").hidden = true;
}

// `draft.picked` holds the places clicked so far, for a move that takes several clicks.
export function offerMoves(view, play, draft) {
  const picked = draft.picked ?? [];
  const open = view.moves.filter((move) => picked.every((name) => move.spots.includes(name)));
  const blocked = picked.length ? [] : view.blocked;
  const next = (move) => (picked.length ? move.spots.filter((name) => !picked.includes(name)) : move.spots.slice(0, 1));
  const pick = (names) => {
    draft.picked = names;
    offerMoves(view, play, draft);
    $("#controls").focus({ preventScroll: true });
  };
  closePopups();
  light(open.flatMap(next), "lit");
  light(picked, "picked");
  light([], "pointed");
  for (const spot of spots()) {
    const name = spot.dataset.spot;
    const here = open.filter((move) => next(move).includes(name));
    const reasons = () => blocked.filter((move) => move.spots.includes(name)).map(blockedLine);
    const isLast = here.every((move) => move.spots.length === picked.length + 1);
    spot.onpointerenter = ({ pointerType }) =>
      pointerType === "mouse" && here.length && showPopup("#tip", spot, [...reasons(), ...collapsed(here).map(tipLine)]);
    spot.onpointerleave = () => ($("#tip").hidden = true);
    spot.onclick = (event) => {
      event.stopPropagation();
      const isPlain = here.length === 1 && !reasons().length;
      const hasSeenTheCost = !isTouch && !PHONE.matches;
      if (picked.includes(name)) pick(picked.slice(0, picked.indexOf(name)));
      else if (!isLast) pick([...picked, name]);
      else if (isPlain && hasSeenTheCost) play(here[0].action);
      else showPopup("#menu", spot, [...reasons(), ...here.map((move) => moveButton(move, () => play(move.action)))]);
    };
  }
  $("#board").onclick = closePopups;
  const choose = (move) => (move.isFamily ? pick(move.spots) : play(move.action));
  const cancel = picked.length ? [note("Choose the lit places.", "news"), button("Cancel", () => pick([]), "move", "cancel")] : [];
  const rows = listed(picked.length ? open : collapsed(open), blocked, choose);
  const wayOut = rows.filter((row) => row.dataset.action === WAY_OUT);
  fill("#moves", ...cancel, ...rows.filter((row) => !wayOut.includes(row)));
  fill("#foot", $("#remark"), ...wayOut);
  $("#moves").classList.toggle("brief", open.length > 4 && open.every(({ cost, effect }) => !cost && !effect));
}

// Moves that are too many to list give way to one line for their family.
function collapsed(moves) {
  if (moves.length === 1) return moves;
  const firsts = moves.filter((move) => !move.family || move === moves.find(({ family }) => family === move.family));
  return firsts.map((move) =>
    move.family ? { ...move, label: move.family, spots: move.spots.slice(0, 1), isFamily: true } : move,
  );
}

// A move that is blocked stands before the first that shares its place. One with no place comes first.
function listed(moves, blocked, choose) {
  const neighbour = ({ spots }) => moves.find((move) => spots.length && move.spots[0] === spots[0]) ?? moves[0];
  const rows = moves.flatMap((move, index) => [
    move.group && move.group !== moves[index - 1]?.group && element("h3", {}, move.group),
    ...blocked.filter((other) => neighbour(other) === move).map(blockedLine),
    move.short ? shortButton(move, () => choose(move)) : moveButton(move, () => choose(move)),
  ]);
  return rows.filter(Boolean);
}

function parts({ label, cost, effect, warns }) {
  return [span("label", label), cost && span("cost", cost), effect && span(warns ? "effect warns" : "effect", effect)];
}

function moveButton(move, onclick) {
  const made = element("button", { type: "button", className: "move", onclick }, ...parts(move));
  if (!move.isFamily) made.dataset.action = move.action;
  return pointsAt(made, move.spots);
}

function shortButton(move, onclick) {
  const made = moveButton(move, onclick);
  const whole = `${move.label}: ${move.effect}`;
  return Object.assign(made, { className: "move short", textContent: move.short, title: whole, ariaLabel: whole });
}

export function pointsAt(item, names) {
  item.onpointerenter = () => light(names, "pointed");
  item.onfocus = () => item.matches(":focus-visible") && light(names, "pointed");
  item.onpointerleave = item.onblur = () => light([], "pointed");
  return item;
}

const tipLine = (move) => element("div", { className: "move" }, ...parts(move));

function blockedLine({ label, effect }) {
  return element("div", { className: "move blocked" }, ...parts({ label, effect: `Not possible: ${effect}`, warns: true }));
}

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
