// Scrubbing through a record, with an agent's view of each position.

import { $, api, button, complain, element, fill, note, select, span } from "./common.js";
import { openFrame, openScores, showPosition, showStatus } from "./frame.js";
import { pointsAt } from "./moves.js";

const FAVOURITES = ["champion", "mcts"]; // these give probabilities and a value

export async function openReview(key, move, signal) {
  const first = await api(`records/${key}/position`, { move });
  if (signal.aborted) return;
  const asked = { move, seat: null, agent: FAVOURITES.find((name) => first.agents.includes(name)) };
  const showAnalysis = latestOnly(`records/${key}/analysis`, asked, signal, analysis);
  const showMove = latestOnly(`records/${key}/position`, asked, signal, (view) => {
    position(view);
    history.replaceState(null, "", `#record/${key}/${view.move}`);
  });

  function change(changes) {
    Object.assign(asked, changes);
    $("#scrub").value = asked.move = Math.min(Math.max(asked.move, 0), first.last);
    $("#analysis").ariaBusy = "true";
    showMove();
    showAnalysis();
  }

  openFrame(first);
  fill("#scrubber", ...scrubber(first, asked, change));
  fill("#controls", ...controls(first, asked, change));
  const steps = { ArrowLeft: -1, ArrowRight: 1 };
  const step = ({ key, target }) => steps[key] && !target.matches("input, select") && change({ move: asked.move + steps[key] });
  addEventListener("keydown", step, { signal });
  change({});
}

// One request at a time. What was asked for meanwhile is fetched next, and all between is skipped.
function latestOnly(path, asked, signal, show) {
  let isBusy = false;
  return async function refresh() {
    if (isBusy) return;
    isBusy = true;
    const sent = JSON.stringify(asked);
    const reply = await api(path, asked).catch(complain);
    isBusy = false;
    if (signal.aborted) return;
    const isLatest = sent === JSON.stringify(asked);
    if (reply) show(reply, isLatest);
    if (!isLatest) refresh();
  };
}

function scrubber({ last }, asked, change) {
  const scrub = element("input", { id: "scrub", type: "range", min: 0, max: last, ariaLabel: "Move" });
  scrub.oninput = () => change({ move: Number(scrub.value) });
  const jumps = [["Start", -last], ["Back", -1], ["Next", 1], ["End", last]];
  const steps = jumps.map(([label, by]) => button(label, () => change({ move: asked.move + by })));
  return [scrub, element("div", { className: "row steps" }, ...steps)];
}

function controls({ names, agents }, asked, change) {
  const seats = [["", "everything"], ...names.map((name, seat) => [seat, `what ${name} knew`])];
  const viewer = select(seats, "", (seat) => change({ seat: seat ? Number(seat) : null }), { id: "viewer" });
  const agent = select(agents.map((name) => [name, name]), asked.agent, (name) => change({ agent: name }), { id: "agent" });
  return [
    element("label", { className: "row" }, "Show", viewer),
    element("label", { className: "row" }, "Ask", agent),
    element("div", { id: "analysis" }),
  ];
}

function position(view) {
  const scores = view.breakdown && button("Show the scores", () => openScores(view));
  showStatus(view, note(`After move ${view.move} of ${view.last}`), scores);
  showPosition(view);
  $("#game").dataset.move = view.move;
}

function analysis({ moves, value, note: remark }, isLatest) {
  if (!isLatest) return;
  const worth = value !== undefined && element("p", { id: "value" }, "Value for the seat to move: ", signed(value));
  fill("#analysis", worth, ...moves.map(chance), remark && note(remark));
  $("#analysis").ariaBusy = "false";
  $("#log").scrollTop = $("#log").scrollHeight;
}

const signed = (value) => element("b", {}, `${value < 0 ? "" : "+"}${value.toFixed(2)}`);

function chance({ label, probability, played, spots }) {
  const words = span("label", label, played && span("cost", "played"));
  const bar = element("progress", { value: probability });
  const row = element("div", { className: "chance" }, words, element("b", {}, `${(100 * probability).toFixed(1)}%`), bar);
  return pointsAt(row, spots);
}
