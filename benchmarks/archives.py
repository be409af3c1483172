"""`hawksbill protect` on a Darwin Core Archive, beside unzipping it, protecting its table and zipping that."""

import os
import sys
import tempfile
import zipfile
from pathlib import Path

from samples import sightings
from timing import Timing, print_row, time_call, time_command

ROWS = 1_000_000
TERMS = {
    "record_id": "occurrenceID",
    "species": "scientificName",
    "timestamp": "eventDate",
    "latitude": "decimalLatitude",
    "longitude": "decimalLongitude",
    "animal_id": "organismID",
    "count": "individualCount",
    "mass_kg": "organismQuantity",
    "locality": "locality",
    "remarks": "occurrenceRemarks",
}
DWC = "http://rs.tdwg.org/dwc/terms/"
FIELDS = "".join(f'<field index="{at}" term="{DWC}{term}"/>' for at, term in enumerate(TERMS.values()))
META = f"""<archive xmlns="http://rs.tdwg.org/dwc/text/" metadata="eml.xml">
<core rowType="{DWC}Occurrence" fieldsTerminatedBy="\\t" fieldsEnclosedBy="" ignoreHeaderLines="1">
<files><location>occurrence.txt</location></files><id index="0"/>{FIELDS}</core></archive>"""


def protect(source, output):
    command = ["-m", "hawksbill", "protect", source, "-o", output, "--radius", "1km", "--force"]
    return time_command([sys.executable, *command], repeat=2)


def compare(folder):
    with zipfile.ZipFile(folder / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("meta.xml", META)
        archive.writestr("eml.xml", "<eml><dataset><title>Sightings</title></dataset></eml>")
        archive.writestr("occurrence.txt", sightings(ROWS).rename(TERMS).write_csv(separator="\t"))

    def unzip():
        with zipfile.ZipFile(folder / "in.zip") as archive:
            archive.extractall(folder)

    def zip_again():  # at the level that Hawksbill uses
        with zipfile.ZipFile(folder / "plain.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            archive.write(folder / "out.txt", "occurrence.txt")

    ours = protect(folder / "in.zip", folder / "out.zip")
    steps = [
        time_call(unzip, repeat=2),
        protect(folder / "occurrence.txt", folder / "out.txt"),
        time_call(zip_again, repeat=2),
    ]
    print(f"A Darwin Core Archive of {ROWS:,} records")
    print_row("  hawksbill protect", ours)
    print_row("  unzip, protect the table, zip", Timing(sum(step.seconds for step in steps)), ours=ours)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAWKSBILL_HOME"] = folder
        compare(Path(folder))


if __name__ == "__main__":
    main()
