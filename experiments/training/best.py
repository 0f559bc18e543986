"""Which of a run's snapshots is its best."""

import math

from agents.networks.checkpoints import Snapshot
from agents.networks.tensors import Tensors
from experiments.training.evaluation import Evaluator
from experiments.training.run_folder import Row
from experiments.training.saves import Checkpoint
from experiments.training.spec import Evaluation


class Best:
    """That of the highest merit, or the latest where no opponent picks. Only one that beats the start replaces it.

    Attributes:
        start: The network that `--init` named, if it must be beaten.
        row: The best one's evaluation.
    """

    def __init__(self, settings: Evaluation, start: Snapshot | None, evaluator: Evaluator) -> None:
        self._settings = settings
        self._evaluator = evaluator
        self._was_trained = start is not None
        self.start = Checkpoint(start, 0, None) if start and settings.start else None
        self._is_picked = bool(settings.opponents or self.start)
        self._picked = self.start
        self.row: Row = {}

    @property
    def is_the_start(self) -> bool:
        return self.start is not None and self._picked is self.start

    @property
    def tensors(self) -> Tensors:
        """What a save must hold of it."""
        if self._picked is None or self.is_the_start:
            return {}
        return self._picked.snapshot.tensors

    def consider(self, checkpoint: Checkpoint, row: Row) -> None:
        if not self._is_picked or checkpoint is self.start:
            self.row = {"steps": checkpoint.steps, **row}
        elif self._is_better(checkpoint, row):
            self._picked = checkpoint
            self.row = {"steps": checkpoint.steps, **row}

    def _is_better(self, checkpoint: Checkpoint, row: Row) -> bool:
        is_untrained = not (checkpoint.steps or self._was_trained)
        if is_untrained or row["merit"] < self.row.get("merit", -math.inf):
            return False
        return not self.start or self._evaluator.beats_the_start(checkpoint.snapshot, checkpoint.steps)

    def checkpoints(self, latest: Checkpoint) -> dict[str, Checkpoint]:
        """The one to write, by name. Before the first evaluation after step 0 there may be none."""
        best = self._picked if self._is_picked else latest
        return {"best": best} if best else {}

    def restore(self, tensors: Tensors, row: Row, like: Snapshot) -> None:
        self.row = row
        if tensors:
            self._picked = Checkpoint(like.with_tensors(tensors), int(row["steps"]), self._settings.sample)

    def in_words(self) -> str:
        """For the log of a run that has a start to beat."""
        if not self.start:
            return ""
        if self.is_the_start:
            return "best is still the start"
        return f"best is step {self.row['steps']:,.0f}, which beat the start"
