"""One adapter per format, to and from batches of rows. Nothing here knows of privacy."""
