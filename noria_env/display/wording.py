"""Each legal move in plain words, with its cost and the place in the picture that chooses it."""

import functools
import operator

from noria_env.display import discs, prices
from noria_env.rules import black_market, influence, words
from noria_env.rules.discs import can_act
from noria_env.rules.journey import ambassadors_on
from noria_env.rules.payment import units_due
from noria_env.rules.politics import intrigue_cost
from noria_env.rules.records import Board, State, mover
from noria_env.rules.scoring import chamber_value, score
from noria_env.rules.wheel import CHAINS, MIDDLE, has, kind_of, open_slots
from tabletop.kit import Move

INTRIGUE = "Intrigue: seat one politician, dismiss another"
_RINGS = {"s": "small", "m": "middle", "l": "large"}


class Wording:
    """A method `_VERB` words the actions that begin with that verb. It is given the rest of the action's name."""

    def __init__(self, state: State, board: Board) -> None:
        self._state = state
        self._board = board
        self._player = mover(state)

    def move(self, action: str) -> Move:
        verb, *rest = action.split()
        return getattr(self, f"_{verb}")(*rest)._replace(action=action)

    def unusable(self, slot: str) -> Move:
        """The use of a disc whose action could not be completed, with the reason."""
        why = discs.obstacle(self._state, self._board, self._kind(slot))
        return Move(f"use {slot}", f"Use {self._disc(slot)}", effect=why, group="Discs", spots=(f"slot {slot}",))

    def _disc(self, slot: str) -> str:
        disc = self._player.wheel[words.SLOTS.index(slot)]
        if disc == words.EMPTY:
            return f"the empty slot {slot}"
        return f"the {'upgraded ' * int(disc >= words.UPGRADED)}{self._kind(slot)} disc ({slot})"

    def _kind(self, slot: str) -> str:
        return words.KINDS[kind_of(self._player.wheel[words.SLOTS.index(slot)])]

    def _effect(self, slot: str) -> str:
        return discs.effect(self._state, self._board, self._kind(slot), words.SLOTS.index(slot))

    def _influence(self, base: int) -> str:
        return f"{influence.influence_cost(self._state, self._board, base)} knowledge"

    def _start(self, name: str) -> Move:
        if name in words.RESOURCES:
            return _move(f"Start with 1 {name}", "", f"stock {name}")
        return _move(f"Start one level up on {name}", "", f"path {name}", effect=self._climbing(name))

    def _rotate(self, ring: str) -> Move:
        cost = self._influence(influence.ROTATE_BASE)
        return _move(f"Turn the {ring} ring one step", "Influence", f"rotate {ring}", cost)

    def _swap(self, first: str, second: str) -> Move:
        label = f"Swap {self._disc(first)} and {self._disc(second)}"
        cost = self._influence(influence.SWAP_BASE)
        spots = "swap", f"slot {first}", f"slot {second}"
        return Move("", label, cost, group="Influence", spots=spots, family="Swap two discs")

    def _use(self, slot: str) -> Move:
        move = _move(f"Use {self._disc(slot)}", "Discs", f"slot {slot}", effect=self._effect(slot))
        return self._minding_the_chain(move, slot)

    def _inspect(self, slot: str) -> Move:
        move = _move(f"Inspect {self._disc(slot)}", "Discs", f"slot {slot}", effect="take 1 knowledge")
        if can_act(self._state, self._board, words.SLOTS.index(slot)):
            move = move._replace(short="Inspect: +1 knowledge")
        return self._minding_the_chain(move, slot)

    def _minding_the_chain(self, move: Move, slot: str) -> Move:
        """The small and the large ring join only through a disc in the middle."""
        before = int(self._state.turn.spent)
        spent = before | 1 << words.SLOTS.index(slot)
        chained = functools.reduce(operator.or_, (chain for chain in CHAINS if spent & ~chain == 0))
        gaps = [index for index in _among(chained & MIDDLE) if self._player.wheel[index] == words.EMPTY]
        others = open_slots(self._player, before) & ~spent
        left = open_slots(self._player, spent)
        cut_off = [words.SLOTS[index] for index in _among(others & chained & ~left)]
        if not gaps or not (cut_off if left else others):
            return move
        lost = f"{' and '.join(cut_off)} cannot" if left else "no other disc can"
        empty = " and ".join(words.SLOTS[index] for index in gaps)
        return move.warning(f"breaks the chain: {lost} follow, with {empty} empty in the middle ring")

    def _again(self) -> Move:
        slot = words.SLOTS[self._state.turn.in_use]
        return _move(f"Use {self._disc(slot)} again", "Discs", f"slot {slot}", effect=self._effect(slot))

    def _sell(self, good: str) -> Move:
        is_simple = words.GOODS.index(good) < words.FIRST_COMPLEX
        gain = black_market.SIMPLE_PRICE if is_simple else black_market.COMPLEX_PRICE
        return _move(f"Sell a {good}", "Black market", f"stock {good}", effect=f"take {gain} knowledge")

    def _trade(self, resource: str) -> Move:
        cost = f"{black_market.RESOURCE_PRICE} knowledge"
        return _move(f"Buy 1 {resource}", "Black market", f"stock {resource}", cost)

    def _invest(self, name: str) -> Move:
        path = words.PATHS.index(name)
        cost = prices.in_words(prices.level_price(self._state, self._board, self._state.to_move, path))
        label = f"Climb {name} to level {self._player.levels[path] + 1}"
        return _move(label, "Paths", f"path {name}", cost, self._climbing(name))

    def _climbing(self, name: str) -> str:
        """A level may also be the new highest or lowest, which other chambers pay for."""
        path = words.PATHS.index(name)
        after = self._state.copy()
        mover(after).levels[path] += 1
        gain = self._gain(after, self._state.to_move)
        own = chamber_value(self._state, self._board, path)
        if not gain:
            return f"+0 points now: {self._prospect(path)}"
        return f"{gain:+} points now" + (f", {gain - own} of them for your highest or lowest level" * int(gain != own))

    def _prospect(self, chamber: int) -> str:
        """Of a chamber that is worth nothing yet."""
        seated = self._state.seated[chamber]
        most = self._board.tracks[chamber, seated : seated + self._state.waiting[chamber] + 1].max()
        if most:
            return f"its chamber can still reach {most} a level"
        return "its chamber can never have a value, so it counts only as your highest or lowest level"

    def _gain(self, after: State, seat: int) -> int:
        return int(score(after, self._board, seat) - score(self._state, self._board, seat))

    def _buy(self, kind: str) -> Move:
        cost = prices.in_words({"resources": self._state.prices[words.KINDS.index(kind)]})
        return _move(f"Buy {_a(kind)} disc", "Market", f"market {kind}", cost, effect="" if cost else "free")

    def _explore(self) -> Move:
        return _move("Explore a new island", "", "stack")

    def _travel(self, index: str) -> Move:
        fare = prices.in_words({"resources": ambassadors_on(self._state, self._board, int(index))})
        return _move(f"Travel to island {index}", "", f"island {index}", fare)

    def _take(self, resource: str) -> Move:
        effect = f"each {resource} disc then brings {self._player.ships[words.RESOURCES.index(resource)] + 1}"
        return _move(f"Take {_a(resource)} ship", "Ships", f"ship {resource}", effect=effect)

    def _build(self, space: str) -> Move:
        goods = prices.warehouses(self._board, self._state.islands[self._player.island].tile, int(space))
        label = f"Build a factory for {' and '.join(goods) or 'no goods'}"
        income = f"{self._board.income[self._player.factories_built + 1]} knowledge a turn in all"
        return _move(label, "Factories", f"space {space}", effect=income)

    def _done(self) -> Move:
        return Move("", "Take nothing" if self._state.stage == words.ON_ISLAND else "Stop producing")

    def _upgrade(self, slot: str) -> Move:
        return _move(
            f"Upgrade {self._disc(slot)}", "Upgrades", f"slot {slot}", effect="one upgraded disc a turn may act twice"
        )

    def _produce(self, good: str) -> Move:
        cost = prices.in_words(prices.recipe(self._board, words.GOODS.index(good)))
        return _move(f"Produce a {good}", "Goods", f"recipe {good}", cost)

    def _repeat(self, kind: str) -> Move:
        used = (slot for index, slot in enumerate(words.SLOTS) if self._state.turn.used >> index & 1)
        slot = next(slot for slot in used if self._kind(slot) == kind)
        effect = discs.effect(self._state, self._board, kind, int(self._state.turn.in_use))
        return _move(f"Repeat the {kind} action", "", f"slot {slot}", effect=effect)

    def _pay(self, item: str) -> Move:
        return _move(f"Pay {units_due(self._state, words.ITEMS.index(item))} {item}", "", f"stock {item}")

    def _seat(self, name: str) -> Move:
        chamber = words.CHAMBERS.index(name)
        cost = f"{intrigue_cost(self._state, self._board)} knowledge"
        now, then = self._board.tracks[chamber, self._state.seated[chamber] :][:2]
        after = self._state.copy()
        after.seated[chamber] += 1
        gains = [f"{self._gain(after, seat):+}" for seat in range(self._board.num_players)]
        own = gains.pop(self._state.to_move)
        effect = f"from {now} to {then} a level: {own} points for you, and {', '.join(gains)} for the others"
        return _move(f"Seat a politician in {name}", INTRIGUE, f"chamber {name}", cost, effect)

    def _dismiss(self, name: str) -> Move:
        chamber = words.CHAMBERS.index(name)
        most = self._board.tracks[chamber, self._state.seated[chamber] + self._state.waiting[chamber] - 1]
        return _move(
            f"Dismiss a politician of {name}", "", f"chamber {name}", effect=f"it can then reach {most} a level"
        )

    def _end(self, _turn: str) -> Move:
        income = self._board.income[self._player.factories_built]
        return Move("", "End the turn", effect="the rings turn" + (f"; take {income} knowledge" if income else ""))

    def _place(self, slot: str) -> Move:
        index = words.SLOTS.index(slot)
        kind = words.KINDS[self._state.turn.waiting[0]]
        half = "active" if index in words.ACTIVE_SLOTS else "inactive"
        label = f"Place the {kind} disc on {self._disc(slot)}"
        return _move(label, "", f"slot {slot}", effect=f"{_RINGS[slot[0]]} ring, {half}")


def _move(label: str, group: str, spot: str, cost: str = "", effect: str = "") -> Move:
    return Move("", label, cost, effect, group, (spot,))


def _among(slots: int) -> list[int]:
    return [slot for slot in words.ACTIVE_SLOTS if has(slots, slot)]


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
