"""Noria for those who play in words: the rules in brief, with the numbers of the components in use."""

from collections.abc import Sequence

from noria_env.display import prices
from noria_env.rules import black_market, words
from noria_env.rules.wheel import kind_of
from tabletop.kit import Conversation, Move, Record, Said, State

_RULES = """\
The goal of Noria is the highest score after {rounds} rounds. You climb four paths: {paths}.
Each has a chamber, whose politicians set what its levels are worth. Only this scores: each path's level times its
chamber's value, your highest level times the value of specialization, and your lowest, even 0, times that of division.
Knowledge is the money. The resources are {resources}. The simple goods are {simple}, and the complex goods {complex}.
Your wheel has three rings of discs: s0-s1, m0-m3 and l0-l5. After your turn each disc moves to the next slot of its
ring. The active slots form four chains: s0 m0 l0, s0 m0 l1, s0 m1 l1 and s0 m1 l2.
A turn is many moves, in four phases. A move of a later phase closes the earlier ones.
1. Influence: pay knowledge to rotate a ring or swap two slots. Each doubles the price of the next.
2. Actions: use up to three discs of one chain, or inspect them for 1 knowledge each. Whoever spends both the small and
the large ring must spend the middle one too. Once a turn, an upgraded disc may act again. Between actions you may sell
a simple good for {simple_price} knowledge or a complex one for {complex_price}, and buy a resource for {price}.
- A resource disc gives one of that resource for each of your ships of that kind.
- City: climb one level, for its cost and a resource for each rival who is higher. Or buy a disc.
- Journey: explore a new island, or travel to a known one for a resource for each rival there. Then take a ship, or
build a factory, which brings empty warehouses, and knowledge in every turn.
- Tool: upgrade a disc, or produce goods for your empty warehouses{limit}.
- Bonus: repeat an action of this turn.
3. Politics: pay knowledge to seat a waiting politician, which raises that chamber's value. Then dismiss a waiting one
of {dismissed} chamber, which limits the value that it can reach. Each seating doubles the price of the next.
4. End the turn: the rings turn, your factories pay, and you place the discs that you bought.
A chamber's value with 0, 1, 2, ... politicians seated: {tracks}.
A turn's income in knowledge, with 0, 1, 2, ... factories built: {income}.
Recipes: {recipes}.
The costs of the levels, from 1 to {top}:
{levels}"""
_SEVERAL = """\
You may think first: no other player sees that. End with one line of moves, separated by semicolons, and give as much of
your turn as you can, as in: use s0; use m0; invest research; pay energy; end turn
They are played in order, until one is illegal or you explore an island. Then you are asked again. You may leave out a
move that has no alternative. The moves are:
- at the start of the game: start RESOURCE, then start PATH
- rotate middle, rotate large, swap SLOT SLOT; use SLOT, inspect SLOT, again; sell GOOD, trade RESOURCE
- after using a city disc: invest PATH, or buy KIND; a tool disc: upgrade SLOT, or produce GOOD for each good and then
done; a bonus disc: repeat KIND
- after using a journey disc: explore, or travel ISLAND; then take RESOURCE, build SPACE (counted from 0), or done
- pay ITEM, for each resource or good of your choice that you owe
- seat CHAMBER, then dismiss CHAMBER; end turn, then place SLOT for each disc that you bought"""


class NoriaConversation(Conversation):
    """`turns` has, by seat, the moves of its latest turn that this conversation has seen."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.turns: dict[int, tuple[str, ...]] = {}
        self._mover = state.seat

    def apply(self, said: Said) -> None:
        seat = self.state.seat
        wheel = self.state.record.players[seat].wheel.copy()
        super().apply(said)
        told = _with_disc(said.action, wheel)
        earlier = self.turns.get(seat, ()) if seat == self._mover else ()
        self.turns = self.turns | {seat: (*earlier, told)}  # a new dictionary, since copies share the old one
        self._mover = seat

    def reveals(self, action: str) -> bool:
        return action == "explore"

    def question(self) -> str:
        advice = self.state.game.scene(self.state).advice()
        return f"{advice}\n{_SEVERAL if self.takes_several else self.how_to_reply}"

    def moves(self) -> Sequence[Move]:
        """There are 66 swaps, and their names say it all."""
        return [move._replace(label=move.action) if move.family else move for move in super().moves()]

    def rules(self) -> str:
        board = self.state.game.board
        return _RULES.format(
            rounds=board.rounds,
            paths=", ".join(words.PATHS),
            resources=", ".join(words.RESOURCES),
            simple=", ".join(words.GOODS[: words.FIRST_COMPLEX]),
            complex=", ".join(words.GOODS[words.FIRST_COMPLEX :]),
            simple_price=black_market.SIMPLE_PRICE,
            complex_price=black_market.COMPLEX_PRICE,
            price=black_market.RESOURCE_PRICE,
            dismissed="any" if board.dismiss_any_chamber else "another",
            limit=_limit_on_goods(board),
            tracks="; ".join(
                f"{name} {track}" for name, track in zip(words.CHAMBERS, board.tracks.tolist(), strict=True)
            ),
            income=board.income[: board.factories + 1].tolist(),
            top=words.TOP_LEVEL,
            levels="\n".join(f"- {name}: {_level_costs(board, path)}" for path, name in enumerate(words.PATHS)),
            recipes="; ".join(
                f"{name} {prices.in_words(prices.recipe(board, good))}" for good, name in enumerate(words.GOODS)
            ),
        )

    def facts(self, seat: int) -> str:
        record = self.state.record
        discs = ", ".join(f"{kind} {price}" for kind, price in zip(words.KINDS, record.prices, strict=True))
        lines = [
            super().facts(seat),
            f"Discs cost, in resources: {discs}.",
            f"Your next levels cost: {_next_levels(record, self.state.game.board, seat)}.",
        ]
        for rival, moves in sorted(self.turns.items()):
            if rival != seat:
                lines.append(f"Seat {rival}'s last turn: {', '.join(moves)}.")
        return "\n".join(lines)


def _with_disc(action: str, wheel: Record) -> str:
    """A slot's name says little once the wheel has turned."""
    verb, _, slot = action.partition(" ")
    if verb not in ("use", "inspect", "upgrade") or slot not in words.SLOTS:
        return action
    return f"{action} ({words.KINDS[kind_of(wheel[words.SLOTS.index(slot)])]})"


def _level_costs(board: Record, path: int) -> str:
    costs = (prices.in_words(prices.printed_price(board, path, level)) for level in range(words.TOP_LEVEL))
    return "; ".join(cost or "nothing" for cost in costs)


def _limit_on_goods(board: Record) -> str:
    if not board.goods_per_kind:
        return ""
    return f", up to {board.goods_per_kind} of each kind" + ", or any number of one kind" * int(
        board.several_of_one_good
    )


def _next_levels(state: Record, board: Record, seat: int) -> str:
    costs = [
        f"{name} {prices.in_words(prices.level_price(state, board, seat, path)) or 'nothing'}"
        for path, name in enumerate(words.PATHS)
        if state.players[seat].levels[path] < words.TOP_LEVEL
    ]
    return "; ".join(costs) or "you are at the top of every path"
