"""Decks: `header`, `cards` and `rows` read the file, `spectra` makes a deck, and `doubts` says what may be misread."""
