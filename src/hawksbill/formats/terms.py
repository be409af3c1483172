"""The column that every release adds, under Darwin Core's name for it."""

UNCERTAINTY = "coordinateUncertaintyInMeters"
