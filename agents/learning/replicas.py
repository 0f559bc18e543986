"""Copies of one learner in several processes, which play their own games and share their gradients."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from tabletop.errors import InputError

if TYPE_CHECKING:
    import torch

Item = TypeVar("Item")


class ReplicaLostError(InputError):
    """Another replica has died, or cannot be reached."""


@contextlib.contextmanager
def _exchanging() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise ReplicaLostError("another replica has stopped, or cannot be reached") from error


@dataclass(frozen=True)
class Replicas:
    """One process's place in the default group of `torch.distributed`. Every replica must make the same calls."""

    rank: int = 0
    size: int = 1

    def average(self, tensors: Iterable["torch.Tensor"]) -> None:
        """Replace each tensor by its mean over the replicas, in one exchange."""
        tensors = list(tensors)
        if self.size == 1 or not tensors:
            return
        import torch

        joined = torch.cat([tensor.reshape(-1) for tensor in tensors])
        if not joined.is_cuda:  # of all GPUs, Gloo knows only Nvidia's
            joined = joined.cpu()
        with _exchanging():
            torch.distributed.all_reduce(joined)
        means = joined.div_(self.size).split([tensor.numel() for tensor in tensors])
        for tensor, mean in zip(tensors, means, strict=True):
            tensor.copy_(mean.view(tensor.shape))

    def average_gradients(self, parameters: Iterable["torch.nn.Parameter"]) -> None:
        if self.size == 1:
            return
        gradients = []
        for parameter in parameters:
            if parameter.grad is None:  # another replica may have used it
                parameter.grad = parameter.new_zeros(parameter.shape)
            gradients.append(parameter.grad)
        self.average(gradients)

    def total(self, *numbers: float) -> list[Any]:
        """The sum of each number over the replicas."""
        return [sum(column) for column in zip(*self.gather(numbers), strict=True)]

    def gather(self, item: Item) -> list[Item]:
        """Each replica's item, by rank."""
        items = [item] * self.size
        if self.size > 1:
            import torch

            with _exchanging():
                torch.distributed.all_gather_object(items, item)
        return items

    def broadcast(self, item: Item) -> Item:
        """The first replica's item."""
        items = [item]
        if self.size > 1:
            import torch

            with _exchanging():
                torch.distributed.broadcast_object_list(items, 0)
        return items[0]
