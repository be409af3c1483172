"""Map files. Each format's module reads layers, and writes published points afresh."""

FORMATS = {
    ".geojson": "geojson",
    ".json": "geojson",
    ".gpkg": "geopackage",
    ".shp": "shapefile",
    ".fgb": "flatgeobuf",
    ".gpx": "gpx",
    ".kml": "kml",
    ".kmz": "kml",
}
"""Suffixes, and the module that reads each."""

SUFFIXES = tuple(FORMATS)
"""What is always a map file. A .zip is one if it holds a .shp, and a .parquet if it has a geometry."""
