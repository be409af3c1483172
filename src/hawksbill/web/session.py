"""The jobs that the page asks for, and what is remembered between them to keep it quick."""

import io
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import hawksbill as hb
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.opening import open_source
from hawksbill.release.within import check_public, open_region
from hawksbill.utility.plane import Cloud
from hawksbill.web import download, drawn
from hawksbill.web.form import Form
from hawksbill.web.preview import Preview
from hawksbill.web.uploads import Upload, Uploads
lazy from hawksbill.regions.area import Area
lazy from hawksbill.regions.sites import Sites
lazy from hawksbill.web.outline import outline


class Session:
    def __init__(self, uploads: Uploads, key: Path | None) -> None:
        self.uploads, self._key = uploads, key
        self.releases: dict[str, Path] = {}
        self.progress: dict[str, tuple[str, int, int | None]] = {}
        self.preview = lru_cache(maxsize=2)(Preview.read)
        self._drawing = lru_cache(maxsize=8)(self._save_drawing)
        self._opened = lru_cache(maxsize=4)(_open_region)

    def overview(self, form: Form) -> dict[str, Any]:
        """What was read, or else why not, with what the column picker needs."""
        try:
            return self.preview(form.reading).overview()
        except InputError as error:
            problem = {
                "error": self.uploads.reworded(str(error)),
                "candidates": getattr(error, "candidates", ()),
            }
        with suppress(InputError):
            problem["columns"] = _headers(form.reading.upload)
        return problem

    def published(self, form: Form) -> Cloud:
        return self.preview(form.reading).published(form.guarantee, self._within(form))

    def figures(self, form: Form) -> dict[str, Any]:
        return self.preview(form.reading).figures(form.guarantee, self._within(form))

    def outline(self, form: Form) -> list[Any]:
        return outline(form.within.inputs()[0]) if isinstance(form.within, Upload) else []

    def columns(self, form: Form) -> dict[str, Any]:
        reading = form.reading
        options = {"radius": form.radius, "keep": form.keep, "drop": form.drop, **reading.options()}
        trial = hb.protect(reading.upload.data, **options, dataset=form.dataset, dry_run=True)
        tables = [
            {
                "name": self.uploads.reworded(table.name),
                "columns": [[name, each.treatment, each.reason] for name, each in table.columns.items()],
            }
            for table in trial.tables
        ]
        left_out = [self.uploads.reworded(part) for part in trial.left_out]
        return {"tables": tables, "left_out": left_out, "history": trial.history.sentence}

    def release(self, form: Form) -> dict[str, Any]:
        id, region, folder = form.reading.upload.folder.name, self._region(form), self.uploads.new().folder
        try:
            made = download.make(
                form, region, folder, key=self._key, progress=lambda *now: self.progress.update({id: now})
            )
        finally:
            self.progress.pop(id, None)
        if isinstance(form.within, tuple):
            (folder / drawn.FILE_NAME).write_bytes(drawn.geojson(form.within))
            made["region"] = drawn.FILE_NAME
        for lines in (made["summary"], made["audit"]["reasons"]):
            lines[:] = map(self.uploads.reworded, lines)
        self.releases[folder.name] = folder
        return made | {"id": folder.name}

    def _within(self, form: Form) -> Area | Sites | None:
        region = self._region(form)
        return self._opened(region, form.width) if region else None

    def _region(self, form: Form) -> str | Upload | None:
        """Every job gets its region here, so none can use a drawing that was not checked at its radius."""
        if isinstance(form.within, Upload) and len(form.within.inputs()) > 1:
            raise InputError("A region is one file, or one shapefile with its companions.")
        if isinstance(form.within, Upload):
            check_public(form.within.inputs(), form.reading.upload.inputs(), "The region")
        if not isinstance(form.within, tuple):
            return form.within
        truth = self.preview(form.reading).truth
        drawn.check(form.within, truth.lat, truth.lon, form.guarantee)
        return self._drawing(form.within)

    def _save_drawing(self, corners: drawn.Corners) -> Upload:
        upload = self.uploads.new()
        upload.add([drawn.FILE_NAME], io.BytesIO(drawn.geojson(corners)))
        return upload


def _open_region(region: str | Upload, width: str | None) -> Area | Sites:
    return open_region(region.data if isinstance(region, Upload) else region, width=width)


@without_values
def _headers(upload: Upload) -> list[str]:
    return list(
        dict.fromkeys(column for table in open_source(upload.data).tables for column in table.columns)
    )
