"""A game in the terminal: show the position, list the moves, read a line."""

import sys
from pathlib import Path

from experiments.playing.output import columns, count_fallbacks, say, show_result, tell
from experiments.playing.sitting import Sitting, WaivableError
from tabletop.display.scene import Move
from tabletop.errors import InputError, brief, printable
from tabletop.storage.files import PathLike

_HELP = "Type a move's number or its name, or: undo, board, save FILE, help, quit. Enter plays an only move."
_TYPING = {
    "clue": "For a clue of your own, type: say TEXT",
    "remark": "A remark may follow a colon, as in '2: my reason'.",
    "": "",
}
_CLEAR = "\x1b[H\x1b[2J\x1b[3J"  # the screen and its scrollback


class Terminal:
    def __init__(self, sitting: Sitting, save: Path | None) -> None:
        self._sitting = sitting
        self._save = save
        self._has_screen: int | None = None  # the seat whose secrets are on show among other people
        self._refused = ""  # the line just typed, if the table may accept it all the same

    def run(self) -> None:
        """Play until the game ends, or someone quits. However it stops, the record is saved."""
        sitting = self._sitting
        say(", ".join(f"seat {seat}: {name}" for seat, name in enumerate(sitting.names)), _HELP)
        try:
            while not sitting.state.is_over:
                if sitting.state.to_move in sitting.people:
                    self._keep()
                    self._persons_move()
                else:
                    sitting.play(sitting.agents_move())
                    tell(sitting.history[-1], sitting.names)
            show_result(sitting.scene)
            count_fallbacks(sitting.history, sitting.names)
        except EOFError:
            say("", "The game is unfinished.")
        finally:
            self._take_screen_back()
            self._keep()
        say(f"The seed was {sitting.seed}." + (f" The record is in {self._save}." if self._save else ""))

    def _keep(self) -> None:
        if self._save:
            self._sitting.record().save(self._save)

    def _persons_move(self) -> None:
        self._hand_over()
        self._show()
        while True:
            line = input("> ").strip()
            try:
                if self._obey(line):
                    return
            except WaivableError as error:
                self._refused = line
                say(str(error), "If the table accepts it all the same, type: anyway")
            except InputError as error:
                say(str(error))
            except OSError as error:
                say(f"{error.filename}: {error.strerror}")

    def _hand_over(self) -> None:
        sitting = self._sitting
        seat = self._sitting.state.seat
        if len(sitting.people) > 1 and sitting.scene.has_secrets(seat) and self._has_screen != seat:
            input(f"\nPass the screen to seat {seat}. Press Enter when the others have looked away. ")
            self._has_screen = seat

    def _take_screen_back(self) -> None:
        if self._has_screen is not None and sys.stdout.isatty():
            print(_CLEAR, end="")
        self._has_screen = None

    def _show(self) -> None:
        scene = self._sitting.scene
        seat = self._sitting.state.seat
        moves = scene.moves()
        rows = [(f"{number:>3}", _described(move), _other_name(move)) for number, move in enumerate(_listed(moves), 1)]
        families = {move.family: move for move in reversed(moves) if move.family}
        rows += [("", str(move._replace(label=name)), f"for example: {move.action}") for name, move in families.items()]
        say("", scene.text(seat), "", f"Seat {seat}: {scene.advice()}", columns(rows))
        say(*(printable(f"Not possible now: {move.label}: {move.effect}") for move in scene.blocked()))
        if hint := _TYPING[scene.typing()]:
            say(hint)
        if repeated := scene.repeated():
            say(f"Enter plays {repeated!r} again.")

    def _obey(self, line: str) -> bool:
        """Returns whether the position has changed."""
        command, _, rest = line.partition(" ")
        refused = self._refused
        self._refused = ""
        match command.lower():
            case "quit" | "q" | "exit":
                raise EOFError
            case "help" | "?":
                say(_HELP)
            case "board":
                self._show()
            case "save":
                self._save_as(rest.strip())
            case "undo" | "u":
                self._undo()
                return True
            case "anyway" if refused:
                self._play(refused, waive=True)
                return True
            case _:
                self._play(line)
                return True
        return False

    def _save_as(self, name: str) -> None:
        path = unused_path(name) if name and Path(name) != self._save else self._save
        if path is None:
            raise InputError("save needs the name of a file")
        self._sitting.record().save(path)
        self._save = path
        say(f"Saved in {path}, which will be kept up to date.")

    def _undo(self) -> None:
        sitting = self._sitting
        own = [move for move, played in enumerate(sitting.history) if played.seat in sitting.people]
        if not own:
            raise InputError("there is no move of yours to undo")
        undone = sitting.history[own[-1]].told
        sitting.rewind(own[-1])
        self._take_screen_back()
        say(f"Taken back: {undone}")

    def _play(self, line: str, *, waive: bool = False) -> None:
        sitting = self._sitting
        line = _spelt_out(line or sitting.scene.repeated(), sitting.scene.moves())
        sitting.play(sitting.read(sitting.parse(line, waive=waive)))
        if sitting.state.to_move != self._has_screen:
            self._take_screen_back()
        tell(sitting.history[-1], sitting.names)


def unused_path(name: PathLike) -> Path:
    path = Path(name).expanduser()
    if path.is_dir() or (path.exists() and path.stat().st_size):
        raise InputError(f"{path} exists already: choose another name, or carry on with its game by --resume")
    return path


def _listed(moves: list[Move]) -> list[Move]:
    return [move for move in moves if not move.family]


def _other_name(move: Move) -> str:
    return "" if _described(move) == move.action else move.action


def _described(move: Move) -> str:
    return str(move) + (f": {move.effect}" if move.effect else "")


def _spelt_out(line: str, moves: list[Move]) -> str:
    """A line in which a number has given way to its action. With no list to pick from, `60` means `dial 60`."""
    number, colon, remark = line.partition(":")
    listed = _listed(moves)
    if not moves:  # a clue has to be typed
        return line
    if not line:
        if len(moves) > 1:
            raise InputError(_HELP)
        return moves[0].action
    if not (number.isascii() and number.strip().isdecimal()):
        return line
    if not listed:
        return f"{moves[0].action.split()[0]} {line}"
    if len(number) > 9 or not 1 <= int(number) <= len(listed):
        raise InputError(f"there is no move {brief(number)}: they run from 1 to {len(listed)}")
    return listed[int(number) - 1].action + colon + remark
