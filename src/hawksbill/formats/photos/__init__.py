"""Photos, singly or in a folder, read and cleaned through the exiftool program."""

SUFFIXES = (".jpg", ".jpeg", ".tif", ".tiff", ".heic", ".heif", ".png")
