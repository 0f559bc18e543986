"""Games, states, the batch and players, on a game's compiled engine."""
