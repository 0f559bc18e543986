"""Reports: `sources` finds runs and tournaments, each becomes a section of exhibits, and `page` sets them out."""

from experiments.reports.writer import report

__all__ = ["report"]
