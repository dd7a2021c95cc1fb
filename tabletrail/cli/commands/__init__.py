"""The commands. Each module lists its own in `COMMANDS`, and imports heavy code only when one is run."""
