// Scrubbing through a record. No number stays on the page once its move or its agent has changed.

import { Chances } from "./chances.js";
import { $, api, button, complain, element, fill, select } from "./common.js";
import { saveButton } from "./download.js";
import { openFrame, scoreTable, showPosition, showStatus } from "./frame.js";
import { showOpinion, showThinking, showWait } from "./opinion.js";
import { latestOnly } from "./questions.js";

const FAVOURITES = ["master", "champion", "mcts"]; // these give a value

export async function openReview(key, move, signal) {
  const path = `records/${key}`;
  const first = await api(`${path}/position`, { move });
  if (signal.aborted) return;
  const agent = FAVOURITES.find((name) => first.agents.includes(name)) ?? "";
  const asked = { move, seat: null, agent };
  let shown = first;

  const question = () => asked.agent && asked.move === shown.move && { move: asked.move, agent: asked.agent };
  const callOff = (old) => api(`${path}/cancel`, old).catch(complain);
  const showAnalysis = latestOnly(`${path}/analysis`, question, signal, answer, callOff);
  const showMove = latestOnly(`${path}/position`, () => ({ ...asked }), signal, (view, isLatest) => {
    if (view.error) return complain(view.error);
    position((shown = view), key);
    chances.show(view.move);
    history.replaceState(null, "", `#record/${key}/${view.move}`);
    if (isLatest) showAnalysis();
  });

  function answer(reply, isLatest) {
    if (!isLatest) return;
    if (reply.waited === undefined) showOpinion(reply, asked.agent, shown.names[shown.to_move]);
    else showWait(asked.agent, reply.waited, () => change({ agent: "" }));
  }

  function change(changes) {
    Object.assign(asked, changes);
    $("#scrub").value = asked.move = Math.min(Math.max(asked.move, 0), first.last);
    $("#agent").value = asked.agent;
    showThinking(asked.agent);
    if (asked.move !== shown.move) chances.show(asked.move);
    showMove();
  }

  function scrub(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey || $("#dialog").open) return;
    event.preventDefault(); // or a menu or the slider would move as well
    change({ move: asked.move + step });
  }

  openFrame(first, signal, () => change({}));
  $("#game").dataset.phase = "review";
  $("nav").append(saveButton("Save the record", `${path}/record`, `${first.game}-move-${first.last}.json`));
  fill("#transport", ...scrubber(first, asked, change));
  fill("#playback", element("div", { id: "graph" }), menus(first, asked, change));
  fill("#controls", ...["final", "better", "analysis", "mistakes"].map((id) => element("section", { id })));
  const chances = new Chances(first, (move) => change({ move }));
  chances.load(`${path}/chances`, signal);
  addEventListener("keydown", scrub, { signal });
  change({});
}

function scrubber({ last }, asked, change) {
  const scrub = element("input", { id: "scrub", type: "range", min: 0, max: last, ariaLabel: "Move" });
  scrub.oninput = () => change({ move: Number(scrub.value) });
  const jumps = [["Start", -last], ["Back", -1], ["Next", 1], ["End", last]];
  const steps = jumps.map(([label, by]) => button(label, () => change({ move: asked.move + by })));
  return [element("div", { className: "row steps" }, ...steps), scrub];
}

function menus({ names, agents }, asked, change) {
  const seats = [["", "everything"], ...names.map((name, seat) => [seat, `what ${name} knew`])];
  const viewer = select(seats, "", (seat) => change({ seat: seat ? Number(seat) : null }), { id: "viewer" });
  const choices = [["", "nobody"], ...agents.map((name) => [name, name])];
  const agent = select(choices, asked.agent, (name) => change({ agent: name }), { id: "agent" });
  const labels = [element("label", { className: "row" }, "Show", viewer), element("label", { className: "row" }, "Ask", agent)];
  return element("div", { id: "menus", className: "row" }, ...labels);
}

function position(view, key) {
  const playOn = !view.breakdown && element("a", { id: "play-on", href: `#play-on/${key}/${view.move}` }, "Play on from here");
  showStatus(view, element("p", { className: "muted row" }, `After move ${view.move} of ${view.last}`, playOn));
  showPosition(view, true);
  fill("#final", view.breakdown && scoreTable(view));
  $("#game").dataset.move = view.move;
}
