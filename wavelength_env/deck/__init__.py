"""Decks: `header` and `rows` read the CSV, `spectra` makes cards of it, and `doubts` says what may be misread."""
