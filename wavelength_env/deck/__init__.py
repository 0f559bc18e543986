"""Decks: `rows` reads the CSV, and `spectra` makes cards of it."""
