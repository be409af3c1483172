"""Finding and reading the coordinates, times and individuals of a table."""
