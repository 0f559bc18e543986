"""What compiled code is made of. Editing any file here recompiles every game."""
