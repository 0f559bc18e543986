// Choosing the game, the seats, the opponents and the seed.

import { $, api, badge, complain, element, fill, select, span, template } from "./common.js";

const HUMAN = "human";
const ABOUT = {
  random: "plays anything",
  heuristic: "a competent script",
  mcts: "searches ahead",
  "mcts:2000": "searches further",
  champion: "the trained network",
};

const seats = Array.from({ length: 12 }, (_, seat) => ({ player: seat ? "heuristic" : HUMAN, name: "" }));
const chosenMode = () => $("#modes input:checked");
const taken = () => seats.slice(0, Number($("#count").value));

export async function openLobby(signal) {
  fill("#page", template("lobby-page"));
  $("#modes").onchange = () => showMode(signal).catch(complain);
  $("#count").onchange = () => showSeats(signal).catch(complain);
  $("#lobby").onsubmit = (event) => {
    event.preventDefault();
    const table = taken().map(({ player, name }) => ({ player, name: player === HUMAN ? name : "" }));
    open("table", api("tables", { mode: chosenMode().value, seats: table, seed: $("#seed").value }));
  };
  $("#record").onchange = async ({ target }) => {
    await open("record", api("records", target.files[0]));
    target.value = "";
  };
  await showMode(signal);
}

const open = (page, request) => request.then(({ key }) => (location.hash = `${page}/${key}`), complain);

function showMode(signal) {
  const { fewest, most } = chosenMode().dataset;
  const counts = Array.from({ length: most - fewest + 1 }, (_, extra) => Number(fewest) + extra);
  fill("#count", ...counts.map((count) => new Option(count, count, false, count === 4)));
  $("#lobby").className = chosenMode().value;
  return showSeats(signal);
}

async function showSeats(signal) {
  const [mode, count] = [chosenMode().value, taken().length];
  $("#seats").inert = $("#start").disabled = true;
  const opponents = await api("opponents", { mode, seats: count });
  if (signal.aborted || mode !== chosenMode().value || count !== taken().length) return;
  const teams = { noria: count, wavelength: 2, coop: 1 }[mode];
  const choices = [[HUMAN, "A person"], ...opponents.map((name) => [name, ABOUT[name] ? `${name}: ${ABOUT[name]}` : name])];
  fill("#seats", ...taken().map((seat, number) => seatRow(seat, number, choices, teams, mode === "wavelength")));
  $("#seats").inert = $("#start").disabled = false;
}

function seatRow(seat, number, choices, teams, hasTeams) {
  if (!choices.some(([player]) => player === seat.player)) seat.player = "heuristic";
  const name = element("input", { placeholder: "Name", ariaLabel: `Name of seat ${number}`, maxLength: 24 });
  Object.assign(name, { value: seat.name, hidden: seat.player !== HUMAN, oninput: () => (seat.name = name.value) });
  const choose = (player) => {
    seat.player = player;
    name.hidden = player !== HUMAN;
  };
  const who = select(choices, seat.player, choose, { ariaLabel: `Seat ${number}` });
  const team = hasTeams && span("muted", `Team ${number % 2}`);
  return element("div", { className: "seat" }, badge(number, teams), team, who, name);
}
