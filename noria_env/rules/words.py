"""The game's words, and the numbers that stand for them in a record."""

RESOURCES = ("obsidian", "mycelium", "energy")
GOODS = ("propeller", "sail", "compass", "lamp", "piston")
ITEMS = RESOURCES + GOODS
KINDS = (*RESOURCES, "city", "journey", "tool", "bonus")
PATHS = ("refinement", "settlement", "exploration", "research")
CHAMBERS = (*PATHS, "specialization", "division")
SLOTS = ("s0", "s1", "m0", "m1", "m2", "m3", "l0", "l1", "l2", "l3", "l4", "l5")
ACTIVE_SLOTS = (0, 2, 3, 6, 7, 8)
CHOICES = ("resources", "simple", "complex")  # what a cost may leave to the payer's choice
STAGES = (
    *("set-up", "influence", "actions", "politics"),
    *("city", "journey", "island", "tool", "produce", "bonus", "pay", "dismiss", "place"),
    "over",
)

NUM_RESOURCES, NUM_GOODS, NUM_ITEMS, NUM_KINDS = len(RESOURCES), len(GOODS), len(ITEMS), len(KINDS)
NUM_PATHS, NUM_CHAMBERS, NUM_SLOTS, NUM_ACTIVE = len(PATHS), len(CHAMBERS), len(SLOTS), len(ACTIVE_SLOTS)

# A disc is its kind, plus UPGRADED. A resource disc has the number of its resource.
CITY, JOURNEY, TOOL, BONUS, EMPTY, UPGRADED = range(3, 9)
SPECIALIZATION, DIVISION = 4, 5
ANY_RESOURCE, ANY_SIMPLE, ANY_COMPLEX = range(3)
FIRST_COMPLEX = GOODS.index("lamp")

# The first four stages are phases. Those from IN_CITY to DISMISSING are the steps of something half done.
SET_UP, INFLUENCE, ACTIONS, POLITICS = range(4)
IN_CITY, ON_JOURNEY, ON_ISLAND, WITH_TOOL, PRODUCING, WITH_BONUS, PAYING, DISMISSING, PLACING, OVER = range(4, 14)

NONE = -1  # no slot, island, builder or chamber
TOP_LEVEL = 9
POLITICIANS = 4  # in each chamber

# The room that records and actions have. A components file must fit in it.
MAX_SEATS = 4
MAX_ISLANDS = 9
MAX_TILES = 64
MAX_SPACES = 4
MAX_ROUNDS = 100
MAX_FACTORIES = 36
MAX_WAITING = 4  # three discs and one `again` buy at most four
