// Dragging the needle. A slider does the same for the keyboard, and a button commits to it.

import { $, button, element, fill } from "./common.js";

export function offerDial(play) {
  const [face, needle, reading] = ['[data-spot="dial"]', "[data-needle]", "[data-reading] text"].map($);
  const slider = element("input", { type: "range", min: 0, max: 100, ariaLabel: "Dial" });
  const commit = button("", () => play(`dial ${slider.value}`), "primary", "set-dial");

  function turnTo(position) {
    slider.value = position;
    needle.setAttribute("transform", `rotate(${1.8 * slider.value - 90})`);
    reading.textContent = slider.value;
    commit.textContent = `Set the dial at ${slider.value}`;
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
  turnTo(reading.textContent);
  fill("#moves", element("h3", {}, "Drag the needle or the slider"), slider, commit);
}
