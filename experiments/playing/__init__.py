"""People at a game: in the terminal, in a browser, and going over a record."""
