"""The records that the rules work on: the state of a game, and the board with its printed numbers."""

from noria_env.rules import words
from noria_env.rules.actions import NUM_ACTIONS
from tabletop.kit import INT, Record, board_record, record, rule, state_record

State = Record
Board = Record
Player = Record
Terms = Record

PLAYER = record(
    knowledge=INT,
    resources=(INT, words.NUM_RESOURCES),
    goods=(INT, words.NUM_GOODS),
    empty_warehouses=(INT, words.NUM_GOODS),
    ships=(INT, words.NUM_RESOURCES),
    factories_built=INT,
    island=INT,
    levels=(INT, words.NUM_PATHS),
    wheel=(INT, words.NUM_SLOTS),
)

ISLAND = record(tile=INT, ships=(INT, words.NUM_RESOURCES), builders=(INT, words.MAX_SPACES))

# What narrows a cost of the payer's choice. These units are among those that it counts.
TERMS = record(
    same=(INT, len(words.CHOICES)),  # units that must all be of one kind
    mix=INT,  # resources that must come from the set `mix_of`
    mix_of=INT,
)

# What lasts no longer than a turn. A set of slots has one bit for each.
TURN = record(
    start_choices=INT,
    influences=INT,
    spent=INT,  # the set of slots used or inspected
    used=INT,  # the set of slots used
    in_use=INT,  # the slot of the disc that is acting, or that could act again
    may_go_again=INT,
    went_again=INT,
    owed=(INT, len(words.CHOICES)),
    terms=TERMS,  # of what is owed
    travelling=INT,  # what is owed is a fare, and the island comes next
    produced=(INT, words.NUM_GOODS),
    num_waiting=INT,
    waiting=(INT, words.MAX_WAITING),  # discs bought and not yet placed
    intrigues=INT,
    just_seated=INT,
)

STATE = state_record(
    NUM_ACTIONS,
    stage=INT,
    round_number=INT,
    turn=TURN,
    players=(PLAYER, words.MAX_SEATS),
    waiting=(INT, words.NUM_CHAMBERS),
    seated=(INT, words.NUM_CHAMBERS),
    market=(INT, words.NUM_KINDS),
    prices=(INT, words.NUM_KINDS),
    num_revealed=INT,
    num_islands=INT,
    islands=(ISLAND, words.MAX_ISLANDS),  # those revealed, and then the stack from its top
)

COST = record(fixed=(INT, words.NUM_RESOURCES), chosen=(INT, len(words.CHOICES)))

TILE = record(
    ships=(INT, words.NUM_RESOURCES),
    num_spaces=INT,
    warehouses=(INT, (words.MAX_SPACES, words.NUM_GOODS)),
)

# The fields from `rounds` on make the fingerprint, in this order. Those before it count only if they are set.
BOARD = board_record(
    several_of_one_good=INT,
    shuffle_prices=INT,
    dismiss_any_chamber=INT,
    has_terms=INT,
    level_terms=(TERMS, (words.NUM_PATHS, words.TOP_LEVEL)),
    rounds=INT,
    late_round=INT,
    start_knowledge=INT,
    start_resources=INT,
    start_steps=INT,
    goods_per_kind=INT,
    replace_discs=INT,
    intrigue_base=(INT, words.MAX_ROUNDS),
    start_wheel=(INT, words.NUM_SLOTS),  # with obsidian wherever a resource disc lies
    stock=INT,
    price=(INT, words.NUM_KINDS),
    factories=INT,
    income=(INT, words.MAX_FACTORIES + 1),
    recipes=(INT, (words.NUM_GOODS, words.NUM_RESOURCES)),
    level_costs=(COST, (words.NUM_PATHS, words.TOP_LEVEL)),
    tracks=(INT, (words.NUM_CHAMBERS, words.POLITICIANS + 1)),
    islands_in_play=INT,
    ship_supply=INT,
    num_tiles=INT,
    tiles=(TILE, words.MAX_TILES),
)


@rule
def mover(state: State) -> Player:
    return state.players[state.to_move & (words.MAX_SEATS - 1)]  # the mask spares a test for a negative index
