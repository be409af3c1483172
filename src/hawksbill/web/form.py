"""What the user has chosen on the page, which comes with every request."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from hawksbill.core.guarantee import Guarantee
from hawksbill.errors import InputError
from hawksbill.formats.locate import Layout
from hawksbill.web.drawn import Corners, parse_corners
from hawksbill.web.uploads import Upload, Uploads


@dataclass(frozen=True)
class Reading:
    """An upload, and how to read its points."""

    upload: Upload
    layout: Layout
    blank_bad_rows: bool

    def options(self) -> dict[str, Any]:
        return asdict(self.layout) | {"blank_bad_rows": self.blank_bad_rows}


@dataclass(frozen=True)
class Form:
    reading: Reading
    radius: str
    within: str | Upload | Corners | None
    width: str | None
    keep: list[str]
    drop: list[str]
    dataset: str
    """For the ledger. A browser tells a file's name and not its path, and the temporary path never repeats."""

    @classmethod
    def parse(cls, fields: Mapping[str, Any], uploads: Uploads) -> Self:
        layout = Layout(*(_text(fields, name) for name in ("lat", "lon", "crs", "hemisphere")))
        reading = Reading(uploads[str(fields.get("data"))], layout, bool(fields.get("blank_bad_rows")))
        within = _within(fields, uploads)
        width = _text(fields, "width") if isinstance(within, Upload) else None
        keep, drop = ([str(column) for column in fields.get(name, ())] for name in ("keep", "drop"))
        dataset = _text(fields, "dataset") or " + ".join(reading.upload.input_names())
        return cls(reading, _text(fields, "radius") or "", within, width, keep, drop, dataset)

    @property
    def guarantee(self) -> Guarantee:
        return Guarantee.parse(radius=self.radius)


def _text(fields: Mapping[str, Any], name: str) -> str | None:
    return str(fields[name]) if fields.get(name) else None


def _within(fields: Mapping[str, Any], uploads: Uploads) -> str | Upload | Corners | None:
    """A request can name only its own uploads, never a path."""
    match _text(fields, "within"):
        case None | "land" | "sea" as name:
            return name
        case "file" if fields.get("region"):
            return uploads[str(fields["region"])]
        case "drawn":
            return parse_corners(fields.get("corners") or ())
    raise InputError("Choose the region's file, or choose Anywhere.")
