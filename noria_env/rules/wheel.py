"""The wheel: three rings of discs over fixed slots, and the chains through its active half."""

from noria_env.rules.records import Player
from noria_env.rules.words import ACTIVE_SLOTS, EMPTY, NUM_SLOTS, UPGRADED
from tabletop.kit import rule

S0, M0, M1, L0, L1, L2 = (1 << slot for slot in ACTIVE_SLOTS)
MIDDLE, LARGE = M0 | M1, L0 | L1 | L2
ACTIVE = S0 | MIDDLE | LARGE
CHAINS = (S0 | M0 | L0, S0 | M0 | L1, S0 | M1 | L1, S0 | M1 | L2)
SMALL_RING, MIDDLE_RING, LARGE_RING = RINGS = (0, 2), (2, 4), (6, 6)  # a ring's first slot, and its size


@rule
def kind_of(disc: int) -> int:
    return disc & (UPGRADED - 1)


@rule
def has(slots: int, slot: int) -> bool:
    return slots >> slot & 1 != 0


@rule
def turn_ring(player: Player, ring: tuple[int, int]) -> None:
    first, size = ring
    carried = player.wheel[first + size - 1]
    for slot in range(first, first + size):
        player.wheel[slot], carried = carried, player.wheel[slot]


@rule
def empty_slots(player: Player) -> int:
    count = 0
    for slot in range(NUM_SLOTS):
        count += int(player.wheel[slot] == EMPTY)
    return count


@rule
def open_slots(player: Player, spent: int) -> int:
    """The slots that hold a disc and lie on one chain with all those spent."""
    filled = 0
    for slot in ACTIVE_SLOTS:
        filled |= int(player.wheel[slot] != EMPTY) << slot
    found = 0
    for chain in CHAINS:
        # Small and large join only through a disc in the middle.
        is_joined = chain & filled & MIDDLE != 0 or spent == 0
        found |= chain if spent & ~chain == 0 and is_joined else 0
    return found & filled & ~spent


@rule
def has_gap(spent: int) -> bool:
    """Whether the small and large rings are spent without the middle one."""
    return spent & S0 != 0 and spent & LARGE != 0 and spent & MIDDLE == 0
