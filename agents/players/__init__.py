"""Players by name: `spec` parses a name, `build` makes the player, and `shipped` finds our own weights."""
