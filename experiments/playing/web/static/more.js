// A list that does not fit says so, and how much of it is out of sight.

import { $ } from "./common.js";

const ITEMS = "#controls :is(button, .chance, li, tr)";

export function watchOverflow(signal) {
  const observers = [new ResizeObserver(() => requestAnimationFrame(update)), new MutationObserver(update)];
  observers[0].observe($("#sheet"));
  observers[1].observe($("#sheet"), { childList: true, subtree: true, attributeFilter: ["open"] });
  $("#sheet").addEventListener("scroll", update, true);
  $("#more").onclick = () => (below()[0] ?? $("#controls > *")).scrollIntoView({ block: below().length ? "start" : "end" });
  signal.addEventListener("abort", () => observers.forEach((observer) => observer.disconnect()));
}

function below() {
  const { bottom } = $("#sheet").getBoundingClientRect();
  const isCut = (item) => item.checkVisibility() && item.getBoundingClientRect().bottom > bottom + 1;
  return [...document.querySelectorAll(ITEMS)].filter(isCut);
}

// The button stays while the list is scrolled, so that the list keeps its height.
function update() {
  const more = $("#more");
  if (!more) return;
  const isScrolled = $("#sheet").scrollTop + $("#controls").scrollTop > 0;
  if (!isScrolled) more.hidden = true; // all may fit without it
  more.hidden = !isScrolled && !below().length;
  const count = below().length;
  const noun = $("#moves") ? ` move${count > 1 ? "s" : ""}` : "";
  more.textContent = count ? `↓ ${count} more${noun}` : "↑ Back to the top";
}
