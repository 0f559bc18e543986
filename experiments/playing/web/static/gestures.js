// One gesture, one move. A click changes what lies under the pointer, and the rest of a double click must not reach it.

import { $ } from "./common.js";

const DOUBLE_TAP = 500; // milliseconds
const ACTS = 'button, a, [data-spot]:not([data-spot="dial"])';

let timer;
export let isTouch = false; // whether the last press came from a finger or a pen, which cannot point first

const acts = (target) => target.closest?.(ACTS) && !target.closest(".steps");
const lift = () => ($("#shield").hidden = true);

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

// Browsers count a mouse's clicks, but not all count taps. So the place of a click is also covered for a moment.
function click(event) {
  if (event.target.id === "shield" || (event.detail > 1 && acts(event.target))) return swallow(event);
  if (!event.detail || !acts(event.target)) return;
  Object.assign($("#shield"), { hidden: false }).style.translate = `${event.clientX}px ${event.clientY}px`;
  clearTimeout(timer);
  timer = setTimeout(lift, DOUBLE_TAP);
}

function press(event) {
  isTouch = event.pointerType !== "mouse";
  if (event.target.id !== "shield") lift();
}

export function guardGestures() {
  addEventListener("click", click, true);
  addEventListener("pointerdown", press, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), true);
  $("#shield").onmousedown = swallow; // or it would take the focus
  $("#shield").onpointerleave = ({ pointerType }) => pointerType === "mouse" && lift();
}
