"""A tug of war on the kit alone, with teams, an option, habits and a limit on its length."""

from types import SimpleNamespace

from tabletop import kit
from tabletop.kit import INT, NOBODY, rule

MAX_MOVES = 12
ACTION_NAMES = ("rest", "pull")
STATE = kit.state_record(2, pulls=(INT, 2), moves=INT)
BOARD = kit.board_record(goal=INT)
OBSERVATION = kit.group(lead=kit.amount(2, signed=True), progress=kit.bounded()).whole(but=["progress"])


@rule
def start(state, board):
    state.to_move = 0


@rule
def legal_actions(state, board, legal):
    legal[0] = legal[1] = 1


@rule
def apply(state, board, action):
    team = state.to_move % 2
    state.pulls[team] += action
    state.moves += 1
    is_won = state.pulls[team] == board.goal
    state.truncated = state.moves == MAX_MOVES and not is_won
    state.to_move = NOBODY if is_won or state.truncated else (state.to_move + 1) % board.num_players


@rule
def observe(state, board, seat, out):
    out.lead, out.progress = state.pulls[seat % 2] - state.pulls[1 - seat % 2], state.moves / MAX_MOVES


@rule
def score(state, board, team):
    return state.pulls[team]


@rule
def resample(state, board, seat):
    """Nothing is hidden."""


@rule
def heuristic(state, board, mind):
    return 1


def _count_rests(counts, states, rows, seats, actions):
    counts[rows, seats % 2, 0] += actions == 0


class TugScene(kit.Scene):
    def picture(self, seat):
        return kit.drawing.document(200, 100, "tug", kit.drawing.text(20, 50, f"{self.state.record.moves} moves"))


class Tug(kit.SimpleGame):
    name, player_counts, team_count = "tug", range(2, 7), 2
    limits = {"pulls": (0, MAX_MOVES), "moves": (0, MAX_MOVES)}  # noqa: RUF012
    scene_class = TugScene
    habits = SimpleNamespace(
        COUNTS=("rests",), CHARTS=(kit.Chart("Rests", "in a game", {"rests": "rests"}),), count=_count_rests
    )

    def __init__(self, *, goal=3, num_players=None, reward="win", illegal="raise"):
        options = {"goal": kit.whole_number("goal", goal, 1, MAX_MOVES)}
        super().__init__(options, num_players=num_players, reward=reward, illegal=illegal)
