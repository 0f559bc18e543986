// Who sits in each seat, and why an opponent is not on offer.

import { $, badge, element, fill, select, span } from "./common.js";
import { recall, remember } from "./memory.js";

export const HUMAN = "human";
const ABOUT = {
  random: "plays anything",
  heuristic: "a competent script",
  mcts: "searches ahead",
  "mcts:2000": "searches further",
  champion: "the trained network",
  master: "the strongest",
};
const NO_MODEL = ["A language model", "name one as you start the server: tabletop serve llm:MODEL"];

export const requested = (seats) => ({
  seats: seats.map(({ player, name }) => ({ player, name: player === HUMAN ? name : "" })),
  language: $("#language")?.value ?? "",
});

// The objects in `seats` are kept up to date with the form.
export function showSeats(seats, teams, { opponents, missing, languages, language }) {
  const choices = [[HUMAN, "A person"], ...opponents.map((name) => [name, ABOUT[name] ? `${name}: ${ABOUT[name]}` : name])];
  for (const seat of seats) {
    if (seat.player !== HUMAN && !opponents.includes(seat.player)) seat.player = opponents.find((name) => name === "heuristic") ?? HUMAN;
  }
  fill("#seats", ...seats.map((seat, number) => seatRow(seat, number, choices, teams, seats.length)));
  showLanguages(languages, language);
  const hasModel = [...opponents, ...Object.keys(missing)].some((name) => name.startsWith("llm:"));
  const sharing = (why) => Object.keys(missing).filter((name) => missing[name] === why);
  const reasons = [...new Set(Object.values(missing))].map((why) => [sharing(why).join(", "), why]);
  const lines = [...reasons, ...(hasModel ? [] : [NO_MODEL])];
  const items = lines.map(([names, why]) => element("li", {}, element("b", {}, names), ` \u2013 ${why}`));
  fill("#missing", ...(items.length ? [element("h3", {}, "Not on offer at this table"), element("ul", {}, ...items)] : []));
}

// A choice is remembered for as long as the server's own language stays the same.
function showLanguages(languages, usual) {
  const memory = `language in place of ${usual}`;
  const menu = select(Object.entries(languages), recall(memory, usual), (code) => remember(memory, code), { id: "language" });
  fill("#clues", menu.length && element("label", {}, "Typed clues are in ", menu));
}

function seatRow(seat, number, choices, teams, count) {
  const name = element("input", { placeholder: "Name", ariaLabel: `Name of seat ${number}`, maxLength: 24 });
  Object.assign(name, { value: seat.name, hidden: seat.player !== HUMAN, oninput: () => (seat.name = name.value) });
  const choose = (player) => {
    seat.player = player;
    name.hidden = player !== HUMAN;
  };
  const who = select(choices, seat.player, choose, { ariaLabel: `Seat ${number}` });
  const team = 1 < teams && teams < count && span("muted", `Team ${number % teams}`);
  return element("div", { className: "seat" }, badge(number, teams, count), team, who, name);
}
