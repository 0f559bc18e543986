"""Files, folders and stored data. It knows nothing of how a game is played."""
