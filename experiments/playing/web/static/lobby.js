// Choosing the game, the seats and the seed, or the way back to an earlier game.

import { $, api, complain, element, fill, picture, sentence, span, template } from "./common.js";
import { forgetTable, recall, remember } from "./memory.js";
import { HUMAN, requested, showSeats } from "./seats.js";

const BEGUN_SHOWN = 5; // they stand above the form

const go = (page, request) => request.then(({ key }) => (location.hash = `${page}/${key}`), complain);

export async function openLobby(signal) {
  const modes = await api("modes");
  if (signal.aborted) return;
  const last = recall("last game", { seats: [] });
  const seats = Array.from({ length: 16 }, (_, seat) => last.seats[seat] ?? { player: seat ? "heuristic" : HUMAN, name: "" });
  const first = modes.find(({ name }) => name === last.mode) ?? modes[0];
  const mode = () => modes.find(({ name }) => name === $("#modes input:checked").value);
  const taken = () => seats.slice(0, Number($("#count").value));

  function showCounts(wanted) {
    const counts = Object.keys(mode().teams).map(Number);
    fill("#count", ...counts.map((count) => new Option(count, count, false, count === wanted)));
    return showTable();
  }

  async function showTable() {
    const [chosen, count] = [mode(), taken().length];
    $("#seats").inert = $("#start").disabled = true;
    const seating = await api("seating", { mode: chosen.name, seats: count });
    if (signal.aborted || chosen !== mode() || count !== taken().length) return;
    showSeats(taken(), chosen.teams[count], seating);
    $("#seats").inert = $("#start").disabled = false;
  }

  fill("#page", template("lobby-page"));
  fill("#modes", ...modes.map((one) => modeCard(one, one === first)));
  $("#modes").onchange = () => showCounts(4).catch(complain);
  $("#count").onchange = () => showTable().catch(complain);
  $("#lobby").onsubmit = (event) => {
    event.preventDefault();
    remember("last game", { mode: mode().name, seats: taken() });
    go("table", api("tables", { mode: mode().name, ...requested(taken()), seed: $("#seed").value }));
  };
  openWith("#record", "record");
  openWith("#saved", "play-on");
  await Promise.all([showCounts(first.name === last.mode ? last.seats.length : 4), showBegun(signal)]);
}

function openWith(selector, page) {
  $(selector).onchange = async ({ target }) => {
    await go(page, api("records", target.files[0]));
    target.value = "";
  };
}

function modeCard({ name, title, about, emblem, teams }, checked) {
  const sizes = Object.keys(teams);
  const radio = element("input", { type: "radio", name: "mode", value: name, checked });
  const initial = Object.assign(span("initial"), { textContent: title[0] });
  const sign = emblem ? picture(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="-50 -50 100 100">${emblem}</svg>`) : initial;
  const words = `${about} ${sizes.length > 1 ? `${sizes[0]} to ` : ""}${sizes.at(-1)} players.`;
  return element("label", { className: "mode" }, radio, sign, element("b", {}, title), span("muted", words));
}

async function showBegun(signal) {
  const tables = (await Promise.all(recall("tables", []).map(earlierTable))).filter(Boolean);
  if (signal.aborted) return;
  const finished = tables.filter(({ result }) => result);
  fill("#begun", ...tables.filter(({ result }) => !result).slice(0, BEGUN_SHOWN).map(linkBack));
  fill("#finished", finished.length && element("h3", {}, "Finished games"), ...finished.map(linkBack));
}

function earlierTable(key) {
  const forget = ({ status }) => void (status === 404 && forgetTable(key));
  return api(`tables/${key}`).then((view) => ({ ...view, key }), forget);
}

function linkBack({ key, game, period, names, result }) {
  const title = result ? `${sentence(game)}. ${result}` : `Back to your game of ${sentence(game)}`;
  const where = [!result && period, names.join(", ")].filter(Boolean).join(": ");
  return element("a", { className: "button", href: `#table/${key}` }, element("b", {}, title), span("muted", where));
}

// With no `move`, from the end of the record.
export async function openPlayOn(key, move, signal) {
  const seating = await api(`records/${key}/seating`);
  if (signal.aborted) return;
  move ??= seating.last;
  fill("#page", template("play-on-page"));
  fill("#from", `From move ${move} of ${seating.last}. Check who sits where.`);
  showSeats(seating.seats, seating.teams, seating);
  $("#lobby").onsubmit = (event) => {
    event.preventDefault();
    go("table", api(`records/${key}/play-on`, { ...requested(seating.seats), move }));
  };
}
