// The keyboard at a table. A new position never has the focus on a button, so a stray key plays nothing.

import { $ } from "./common.js";
import { closePopups } from "./moves.js";

const HAS_KEYBOARD = matchMedia("(pointer: fine)"); // or the focus in a box would call one up, over the board
const STEPS = { ArrowUp: -1, ArrowDown: 1 };

// Redrawing the controls drops the focus. It comes back to them, unless the reader has put it elsewhere.
export function restFocus() {
  if (!document.activeElement.matches("body, #controls")) return;
  const place = (HAS_KEYBOARD.matches && $("#clue")) || $("#slider") || $("#controls");
  place.focus({ preventScroll: true });
}

export function listenToKeys(signal) {
  addEventListener("keydown", press, { signal });
}

function press(event) {
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if ($("#dialog").open || isShortcut || event.isComposing) return;
  if (event.key === "Escape") cancel();
  else if (event.key === "Enter") confirmDial(event);
  else if (event.key in STEPS) walk(event);
  else if (/^(\S|Dead|Process)$/u.test(event.key)) type();
}

function cancel() {
  if ($("#menu").hidden) $("#cancel")?.click();
  closePopups();
}

// Only a dial that this person has moved. The button sets it where it stands.
function confirmDial(event) {
  if (!$("#set-dial") || event.target.closest("button, a, select, summary, #history")) return;
  event.preventDefault();
  if ($("#slider").dataset.moved) return $("#set-dial").click();
  $("#moves h3").textContent = "Move the dial first, or use the button";
  $("#slider").focus({ preventScroll: true });
}

function walk(event) {
  const buttons = [...document.querySelectorAll(":is(#controls, #foot) button:not(form *)")];
  if (!buttons.length || event.target.closest("select, #history, #slider")) return;
  event.preventDefault();
  const step = STEPS[event.key];
  const from = buttons.indexOf(event.target);
  const next = buttons.at(from < 0 ? Math.min(step, 0) : (from + step) % buttons.length);
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

// Letters go to the box for words. With no box they leave the buttons, so that a space among them presses none.
function type() {
  const box = $("#clue, #remark");
  if (box) box.focus();
  else if (document.activeElement.matches("button")) $("#controls").focus({ preventScroll: true });
}
