// Scrubbing through a record. No number stays on the page once its move or its agent has changed.

import { $, api, button, complain, element, fill, note, percent, select, span } from "./common.js";
import { Chances } from "./chances.js";
import { openFrame, scoreTable, showPosition, showStatus } from "./frame.js";
import { pointsAt } from "./moves.js";

const FAVOURITES = ["master", "champion", "mcts"]; // these give a value
const CHANCE = "chance of winning";

export async function openReview(key, move, signal) {
  const first = await api(`records/${key}/position`, { move });
  if (signal.aborted) return;
  const agent = FAVOURITES.find((name) => first.agents.includes(name)) ?? "";
  const asked = { move, seat: null, agent };
  let shown = first;

  const showAnalysis = latestOnly(`records/${key}/analysis`, asked, signal, (reply, isLatest) => {
    if (isLatest && asked.agent) analysis(reply, asked.agent, shown.names[shown.to_move]);
  });
  const showMove = latestOnly(`records/${key}/position`, asked, signal, (view, isLatest) => {
    if (view.error) return complain(view.error);
    position((shown = view), key);
    chances.show(view.move);
    history.replaceState(null, "", `#record/${key}/${view.move}`);
    if (isLatest && asked.agent) showAnalysis();
  });

  function change(changes) {
    Object.assign(asked, changes);
    $("#scrub").value = asked.move = Math.min(Math.max(asked.move, 0), first.last);
    $("#analysis").ariaBusy = String(Boolean(asked.agent));
    fill("#analysis", asked.agent && note(`${asked.agent} is thinking`, "muted thinking"));
    if (asked.move !== shown.move) chances.show(asked.move);
    showMove();
  }

  function scrub(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault(); // or a menu or the slider would move as well
    change({ move: asked.move + step });
  }

  openFrame(first, signal, () => change({}));
  $("#game").dataset.phase = "review";
  fill("#playback", element("div", { id: "graph" }), ...scrubber(first, asked, change));
  fill("#controls", ...controls(first, asked, change));
  const chances = new Chances(first, (move) => change({ move }));
  chances.load(`records/${key}/chances`, signal);
  addEventListener("keydown", scrub, { signal });
  change({});
}

// One request at a time. What was asked for meanwhile is fetched next, and all between is skipped.
function latestOnly(path, asked, signal, show) {
  let isBusy = false;
  return async function refresh() {
    if (isBusy) return;
    isBusy = true;
    const sent = JSON.stringify(asked);
    const reply = await api(path, asked).catch((error) => ({ error }));
    isBusy = false;
    if (signal.aborted) return;
    const isLatest = sent === JSON.stringify(asked);
    show(reply, isLatest);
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
  const agent = select([["", "nobody"], ...agents.map((name) => [name, name])], asked.agent, (name) => change({ agent: name }), { id: "agent" });
  return [
    ...["final", "better", "mistakes"].map((id) => element("section", { id })),
    element("label", { className: "row" }, "Show", viewer),
    element("label", { className: "row" }, "Ask", agent),
    element("div", { id: "analysis" }),
  ];
}

function position(view, key) {
  const playOn = !view.breakdown && element("a", { id: "play-on", href: `#play-on/${key}/${view.move}` }, "Play on from here");
  showStatus(view, element("p", { className: "muted row" }, `After move ${view.move} of ${view.last}`, playOn));
  showPosition(view, true);
  fill("#final", view.breakdown && scoreTable(view));
  $("#game").dataset.move = view.move;
}

function analysis({ moves = [], value, unit, meaning, note: remark, error }, agent, mover) {
  const amount = unit === CHANCE ? percent(value) : `${value < 0 ? "" : "+"}${value?.toFixed(2)}`;
  const worth = value !== undefined && [
    element("p", { id: "value" }, `For ${mover}: `, element("b", {}, amount), ` ${unit}`),
    note(meaning, "muted small"),
  ];
  const listed = moves.filter(({ probability, played }) => played || probability >= 0.001);
  const legend = moves.length && note(`How much ${agent} favours each move, out of 100%:`, "muted small");
  fill("#analysis", ...(worth || []), legend, ...listed.map(favour), remark && note(remark), error && note(error.message, "warns"));
  $("#analysis").ariaBusy = "false";
}

function favour({ label, probability, played, spots }) {
  const words = span("label", label, played && span("cost", "played"));
  const bar = element("progress", { value: probability });
  return pointsAt(element("div", { className: "chance" }, words, element("b", {}, percent(probability)), bar), spots);
}
