// The whole game so far, turn by turn. A turn that has a summary opens to show its moves.

import { $, element, span, who } from "./common.js";

export class Log {
  #drawn = []; // each turn on the page, as the text that it was made from
  #bottom = 0; // where the list was last scrolled to. A reader who has gone above that is left in peace.

  constructor() {
    this.list = $("#log");
    this.latest = $("#latest");
    this.list.onclick = ({ target }) => target.closest("summary") && (this.#bottom = Infinity);
    this.list.onscroll = () => {
      if (this.#isAtBottom()) this.#bottom = this.list.scrollTop;
      this.latest.hidden = this.#isAtBottom();
    };
    new ResizeObserver(() => this.#isFollowing() && this.#follow()).observe(this.list);
    this.latest.onclick = () => this.#follow();
    $("#every-move").onchange = ({ target }) => {
      for (const turn of this.list.querySelectorAll("details")) turn.open = target.checked;
      this.#follow();
    };
  }

  #isAtBottom = () => this.list.scrollHeight - this.list.scrollTop - this.list.clientHeight < 8;

  #isFollowing = () => this.#isAtBottom() || this.list.scrollTop > this.#bottom - 2;

  #follow() {
    this.list.scrollTop = this.list.scrollHeight;
    this.#bottom = this.list.scrollTop;
    this.latest.hidden = true;
  }

  show(view, opensLast) {
    const follows = this.#isFollowing();
    const turns = view.turns.map((turn, index) => ({
      ...turn,
      moves: view.log.slice(turn.start, turn.end),
      heading: turn.period !== view.turns[index - 1]?.period && turn.period,
      isOpen: opensLast && index === view.turns.length - 1,
    }));
    const keys = turns.map((turn) => JSON.stringify(turn));
    const items = [...this.list.children];
    keys.forEach((key, index) => {
      if (key === this.#drawn[index]) return;
      const staysOpen = $("#every-move").checked || (!follows && items[index]?.querySelector("[open]"));
      const item = turnItem(view, turns[index], turns[index].isOpen || Boolean(staysOpen));
      if (items[index]) items[index].replaceWith(item);
      else this.list.append(item);
    });
    for (const item of items.slice(keys.length)) item.remove();
    this.#drawn = keys;
    $("#every-move").parentElement.hidden = !turns.some(({ summary }) => summary);
    if (follows) this.#follow();
    else this.latest.hidden = this.#isAtBottom();
  }
}

function turnItem(view, { seat, summary, moves, heading }, open) {
  const speaker = span("who", ...who(view, seat));
  const mark = (note) => note && span("fallback", ` [${note}]`);
  const lines = moves.map(({ told, amounts, fallback }) =>
    element("p", { className: "told" }, told, amounts && span("amounts", ` (${amounts})`), mark(fallback)),
  );
  const random = moves.filter(({ fallback }) => fallback).length; // a closed turn must show that it has some
  const gist = span("summary", summary, mark(random ? `${random} played at random` : ""));
  const turn = summary
    ? element("details", { open }, element("summary", {}, speaker, gist), ...lines)
    : element("div", { className: "plain" }, speaker, ...lines);
  const { news } = moves.at(-1);
  return element("li", {}, heading && element("h3", {}, heading), turn, news && element("p", { className: "news" }, news));
}
