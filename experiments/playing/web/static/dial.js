// Dragging the needle. A slider does the same for the keyboard, and a button commits to it.

import { $, button, element, fill } from "./common.js";

export function offerDial(play, draft) {
  const [face, needle, reading] = ['[data-spot="dial"]', "[data-needle]", "[data-reading] text"].map($);
  const slider = element("input", { id: "slider", type: "range", min: 0, max: 100, ariaLabel: "Dial" });
  const commit = button("", () => play(`dial ${slider.value}`), "primary", "set-dial");

  function draw(position) {
    slider.value = position;
    needle.setAttribute("transform", `rotate(${1.8 * slider.value - 90})`);
    reading.textContent = slider.value;
    commit.textContent = `Set the dial at ${slider.value}`;
  }

  function turnTo(position) {
    draw(position);
    draft.dial = slider.value;
    slider.dataset.moved = true;
  }

  function follow({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(face.getScreenCTM().inverse());
    turnTo(Math.round(50 + (100 * Math.atan2(x, -y)) / Math.PI));
  }

  face.classList.add("lit");
  face.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false }); // only here does a finger not scroll
  face.onpointerdown = (event) => {
    face.setPointerCapture(event.pointerId);
    follow(event);
  };
  face.onpointermove = (event) => face.hasPointerCapture(event.pointerId) && follow(event);
  face.onpointerup = () => slider.focus({ preventScroll: true });
  slider.oninput = () => turnTo(slider.value);
  if (draft.dial) turnTo(draft.dial);
  else draw(reading.textContent);
  fill("#moves", element("h3", {}, "Drag the needle or the slider"), slider);
  $("#foot").append(commit);
  scrollTo(0, 0); // on a phone, to the dial
}
