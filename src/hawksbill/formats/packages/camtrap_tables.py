"""The three tables of Camtrap DP 1, and how published rows are made to fit their schemas."""

from collections.abc import Sequence

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import as_numbers, as_text
from hawksbill.formats.notation import PERIOD
from hawksbill.formats.terms import UNCERTAINTY

_COLUMNS = {
    "deployments": """
        deploymentID* locationID locationName latitude* longitude* coordinateUncertainty deploymentStart*
        deploymentEnd* setupBy cameraID cameraModel cameraDelay cameraHeight cameraDepth cameraTilt cameraHeading
        detectionDistance timestampIssues baitUse featureType habitat deploymentGroups deploymentTags
        deploymentComments""",
    "media": """
        mediaID* deploymentID* captureMethod timestamp* filePath* filePublic fileName fileMediatype* exifData
        favorite mediaComments""",
    "observations": """
        observationID* deploymentID* mediaID eventID eventStart* eventEnd* observationLevel* observationType
        cameraSetupType scientificName count lifeStage sex behavior individualID individualPositionRadius
        individualPositionAngle individualSpeed bboxX bboxY bboxWidth bboxHeight classificationMethod
        classifiedBy classificationTimestamp classificationProbability observationTags observationComments""",
}
COLUMNS = {name: text.replace("*", "").split() for name, text in _COLUMNS.items()}
REQUIRED = {name: [word[:-1] for word in text.split() if "*" in word] for name, text in _COLUMNS.items()}
"""Those that the standard requires, and for which no neutral value can stand in."""

OWN_UNCERTAINTY = "coordinateUncertainty"

_NEUTRAL = {"filePublic": "false", "observationType": "unclassified"}
_STARTS = ("deploymentStart", "timestamp", "eventStart", "classificationTimestamp")
_ENDS = ("deploymentEnd", "eventEnd")


def fitted(resource: str, given: Sequence[str], batch: pl.DataFrame) -> pl.DataFrame:
    """The rows under the columns that they came with. One of the standard's that is withheld stays, blank."""
    if lost := [name for name in REQUIRED[resource] if name not in batch]:
        raise InputError(f"Camtrap DP requires column {lost[0]!r} of {resource}. Publish it with --keep.")
    order = [name for name in given if name in batch or name in COLUMNS[resource]]
    if resource == "deployments":
        if OWN_UNCERTAINTY not in order:
            order.insert(order.index("longitude") + 1, OWN_UNCERTAINTY)
        metres = as_numbers(batch[UNCERTAINTY]).ceil().cast(pl.Int64)
        batch = batch.with_columns(metres.replace(0, None).alias(OWN_UNCERTAINTY))
    batch = batch.with_columns(pl.lit(None, pl.String).alias(name) for name in order if name not in batch)
    neutral = (as_text(batch[name]).fill_null(value) for name, value in _NEUTRAL.items() if name in batch)
    return _with_whole_times(batch.with_columns(neutral))[order]


def _with_whole_times(batch: pl.DataFrame) -> pl.DataFrame:
    """The standard has no coarse dates. So a period becomes its first or last second, and is flagged."""
    for name in (name for name in (*_STARTS, *_ENDS) if name in batch):
        coarse = as_text(batch[name]).str.contains(PERIOD).fill_null(False)
        if not coarse.any():
            continue
        text = as_text(batch[name])
        moment = (text + "-01-01").str.head(10).str.to_datetime("%Y-%m-%d", strict=False)
        if name in _ENDS:
            length = text.str.len_bytes().replace_strict({4: "1y", 7: "1mo"}, default="1d")
            moment = moment.dt.offset_by(length).dt.offset_by("-1s")
        batch = batch.with_columns(
            moment.dt.strftime("%Y-%m-%dT%H:%M:%SZ").zip_with(coarse, text).alias(name)
        )
        if "timestampIssues" in batch:
            batch = batch.with_columns(as_text(batch["timestampIssues"]).set(coarse, "true"))
    return batch
