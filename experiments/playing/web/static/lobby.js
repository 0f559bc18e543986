// Choosing the game, the seats, the opponents and the seed.

import { $, api, badge, complain, element, fill, picture, select, span, template } from "./common.js";

const HUMAN = "human";
const ABOUT = {
  random: "plays anything",
  heuristic: "a competent script",
  mcts: "searches ahead",
  "mcts:2000": "searches further",
  champion: "the trained network",
};

const seats = Array.from({ length: 12 }, (_, seat) => ({ player: seat ? "heuristic" : HUMAN, name: "" }));
let modes;
const chosenMode = () => modes.find(({ name }) => name === $("#modes input:checked").value);
const taken = () => seats.slice(0, Number($("#count").value));

export async function openLobby(signal) {
  modes = await api("modes");
  fill("#page", template("lobby-page"));
  fill("#modes", ...modes.map(modeCard));
  $("#modes").onchange = () => showMode(signal).catch(complain);
  $("#count").onchange = () => showSeats(signal).catch(complain);
  $("#lobby").onsubmit = (event) => {
    event.preventDefault();
    const table = taken().map(({ player, name }) => ({ player, name: player === HUMAN ? name : "" }));
    open("table", api("tables", { mode: chosenMode().name, seats: table, seed: $("#seed").value }));
  };
  $("#record").onchange = async ({ target }) => {
    await open("record", api("records", target.files[0]));
    target.value = "";
  };
  await showMode(signal);
}

const open = (page, request) => request.then(({ key }) => (location.hash = `${page}/${key}`), complain);

function modeCard({ name, title, about, emblem, teams }, index) {
  const sizes = Object.keys(teams);
  const radio = element("input", { type: "radio", name: "mode", value: name, checked: !index });
  const sign = picture(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="-50 -50 100 100">${emblem}</svg>`);
  const words = `${about} ${sizes[0]} to ${sizes.at(-1)} players.`;
  return element("label", { className: "mode" }, radio, sign, element("b", {}, title), span("", words));
}

function showMode(signal) {
  const counts = Object.keys(chosenMode().teams).map(Number);
  fill("#count", ...counts.map((count) => new Option(count, count, false, count === 4)));
  return showSeats(signal);
}

async function showSeats(signal) {
  const [mode, count] = [chosenMode().name, taken().length];
  $("#seats").inert = $("#start").disabled = true;
  const opponents = await api("opponents", { mode, seats: count });
  if (signal.aborted || mode !== chosenMode().name || count !== taken().length) return;
  const teams = chosenMode().teams[count];
  const choices = [[HUMAN, "A person"], ...opponents.map((name) => [name, ABOUT[name] ? `${name}: ${ABOUT[name]}` : name])];
  fill("#seats", ...taken().map((seat, number) => seatRow(seat, number, choices, teams, 1 < teams && teams < count)));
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
  const team = hasTeams && span("muted", `Team ${number % teams}`);
  return element("div", { className: "seat" }, badge(number, teams, taken().length), team, who, name);
}
