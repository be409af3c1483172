"""The real release: made with the user's key, entered in the ledger, and audited."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import hawksbill as hb
from hawksbill.auditing.result import Audit
from hawksbill.core.units import spoken, spoken_area
from hawksbill.errors import HawksbillError, InputError
from hawksbill.formats.opening import open_source
from hawksbill.release.pipeline import Progress
from hawksbill.report.audit import meaning_of_a_pass, strongest_first
from hawksbill.store.staging import statement_path
from hawksbill.web.command import command_line
from hawksbill.web.form import Form
from hawksbill.web.uploads import Upload


def make(
    form: Form, region: str | Upload | None, folder: Path, *, key: Path | None, progress: Progress
) -> dict[str, Any]:
    """Write the release in `folder`, and describe it."""
    upload = form.reading.upload
    path, name = (region.data, region.input_names()[0]) if isinstance(region, Upload) else (region, region)
    shared = {"radius": form.radius, "within": path, "width": form.width, **form.reading.options()}
    shared |= {"key": key, "dataset": form.dataset}
    columns: dict[str, Any] = {"keep": form.keep, "drop": form.drop}
    output = folder / _output_name(upload)
    release = hb.protect(upload.data, output, **shared, **columns, progress=progress)
    progress("Attacking the release", 0, None)
    try:
        verdict = _verdict(hb.audit(upload.data, release, **shared))
    except HawksbillError as error:
        verdict = {"passed": None, "reasons": [str(error)], "attacks": []}
    points = release.tables[0].points
    return {
        "file": _one_file(output).name,
        "statement": statement_path(output).name,
        "statement_text": release.statement,
        "summary": release.summary().splitlines()[:-1],  # the last line names the temporary files
        "history": release.history.sentence,
        "point": f"{points.lat[0]}, {points.lon[0]}" if len(points.lat) == 1 else None,
        "audit": verdict,
        "command": command_line(upload.input_names(), output.name, shared | {"within": name} | columns),
    }


def _output_name(upload: Upload) -> str:
    """Never the input's own name, which could name the place."""
    first, *others = upload.inputs()
    stem = "release" if any(path.name.lower().startswith("public") for path in upload.names) else "public"
    if others or first.is_dir():
        return stem
    source = open_source(first)
    own = "".join(first.suffixes[-2:]) if first.suffix.lower() == ".gz" else first.suffix
    for suffix in (own.lower(), ".xlsx", ".zip", ".csv"):
        with suppress(InputError):
            source.check_output(Path(stem + suffix))
            return stem + suffix
    return stem


def _one_file(output: Path) -> Path:
    """A browser saves one file, so a folder, or a shapefile with its companions, is zipped."""
    parts = [path for path in output.parent.iterdir() if path != statement_path(output)]
    if parts == [output] and output.is_file():
        return output
    if not output.is_dir():
        output = output.with_suffix("")
        output.mkdir()
        for path in parts:
            path.rename(output / path.name)
    return Path(shutil.make_archive(str(output), "zip", output))


def _verdict(audit: Audit) -> dict[str, Any]:
    attacks = [
        {
            "title": attack.title,
            "explanation": attack.explanation,
            "miss": spoken(attack.miss_m or 0),
            "area": spoken_area(attack.area_m2 or 0),
            "leak": attack.leak,
        }
        for attack in strongest_first(audit)
    ]
    text, reasons = meaning_of_a_pass(audit) if audit.passed else (None, list(map(str, audit.leaks)))
    return {"passed": audit.passed, "text": text, "reasons": [*reasons, *audit.notes], "attacks": attacks}
