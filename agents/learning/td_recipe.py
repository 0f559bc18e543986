"""The `[td]` section of a config."""

from tabletop.storage.schema import Stored


class Td(Stored, frozen=True):
    pass
