// A person's turn: the advice, the moves, and the boxes for words. A `draft` keeps what is half done through a redraw.

import { $, button, element, fill, note, sentence } from "./common.js";
import { offerDial } from "./dial.js";
import { showStatus } from "./frame.js";
import { offerMoves } from "./moves.js";

export function askForMove(view, draft, send) {
  const play = (action) => send("move", { move: draft.remark?.trim() ? `${action}: ${draft.remark}` : action });
  const say = () => send("move", { move: `say ${draft.clue}` });
  showStatus(view, view.failure && note(sentence(view.failure), "warns"), note(view.advice, "advice"));
  if (view.can_undo) $("#status h2").append(button("Undo", () => send("undo"), "", "undo"));
  fill("#controls", view.typing === "clue" && clueForm(draft, say), element("div", { id: "moves" }));
  fill("#foot", view.typing === "remark" && wordsBox("remark", "A remark (optional)", draft));
  if (view.moves[0]?.spots[0] === "dial") offerDial(play, draft);
  else offerMoves(view, play, draft);
}

// The check of a clue goes by spelling, so the table has the last word.
export function showRefusal(error, waive) {
  fill("#refusal", note(sentence(error.message), "warns"), button("It is a fair clue: say it anyway", waive, "", "waive"));
}

function clueForm(draft, say) {
  const clue = Object.assign(wordsBox("clue", "A clue of your own", draft), { required: true });
  clue.addEventListener("input", () => fill("#refusal"));
  const onsubmit = (event) => {
    event.preventDefault();
    say();
  };
  const form = element("form", { className: "row", onsubmit }, clue, element("button", { className: "primary" }, "Say it"));
  return element("div", {}, form, element("section", { id: "refusal", role: "alert" }));
}

function wordsBox(id, placeholder, draft) {
  const box = element("input", { id, placeholder, ariaLabel: placeholder, maxLength: 500, autocomplete: "off" });
  box.value = draft[id] ?? "";
  box.oninput = () => (draft[id] = box.value);
  return box;
}
