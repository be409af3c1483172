"""Packages: zips and folders that hold several tables, and metadata about them."""

SUFFIXES = (".zip", ".dwca")
META_XML, DATAPACKAGE = "meta.xml", "datapackage.json"
