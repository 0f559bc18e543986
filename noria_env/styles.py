"""The heuristic's styles of play: values for `appraisal.TASTE`."""

_DEFAULT = {
    "chambers": (1.0, 1.0, 1.0, 1.0, 1.0, 1.0),
    "resources": (1.1, 1.0, 1.0),
    "hoard": 8.0,
    "goods": 0.55,
    "knowledge": 1.2,
    "income": 0.8,
    "ship": 0.6,
    "warehouses": (0.35, 0.45),
    "discs": (5.0, 2.5, 3.5, 4.0),
    "upgrade": 0.4,
    "engine": 0.6,
    "duplicate": 0.7,
    "hope": 0.5,
    "ambition": 0.1,
    "rivalry": 0.8,
}
STYLES = {"": {"taste": tuple(_DEFAULT.values())}}
