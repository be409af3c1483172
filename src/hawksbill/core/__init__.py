"""The mathematics: arrays in, arrays out, and nothing of files or frames."""
