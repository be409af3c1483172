import re

import numpy as np
import pytest
from helpers import all_text, run

from hawksbill.core.sphere import distance_m
from hawksbill.formats.cells import as_text
from hawksbill.formats.locate import Layout, read_points

# The options that a file needs, the words that must go, and a column that must stay.
FILES = {
    "tables/gbif-hawksbill.csv": ({}, ["Groote", "aodn_nt", "1830876117"], "eventDate"),
    "tables/hatteras-turtle-nests.csv": ({}, ["Ramp", "mi S of", "NH002"], "Depth to top eggs (cm)"),
    "tables/everglades-nests.csv": ({}, ["Joule", "flagging"], "species"),
    "tables/flanders-butterflies.txt": ({}, [], "n"),
    "tables/portal-utm.csv": ({"crs": "EPSG:32612"}, ["681200.786", "1321.703"], None),
    "tables/janszen-plants.xlsx": (
        {"hemisphere": "NW"},
        ["Saltspring", "Texada", "384440", "48 36 06"],
        "[sciName]",
    ),
    "movebank/O_ASSEN-gps-2018.csv.gz": ({}, ["Assen", "ASSEN"], "individual-taxon-canonical-name"),
    "movebank/O_ASSEN-reference-data.csv": ({}, ["RG-CHYZ", "ASSEN"], "animal-mass"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_real_table_is_protected(name, real_data, tmp_path):
    options, secrets, kept = FILES[name]
    source = real_data / name
    output = tmp_path / f"public{''.join(source.suffixes)}"
    command = ["protect", source, "-o", output, "--radius", "1km"]
    for option in options:
        refusal = run(*command)
        assert refusal.exit_code == 2
        assert f"--{option}" in refusal.stderr
        command += [f"--{option}", options[option]]
    result = run(*command)
    assert result.exit_code == 0, result.stderr

    said = result.output.replace(source.name, "") + "".join(map(all_text, tmp_path.iterdir()))
    assert not [secret for secret in secrets if secret in said]
    assert not re.search(r"https?://(?!schemas\.|purl\.org/dc|www\.w3)", said)
    true, published = (
        read_points(source, Layout(**options)),
        read_points(output, Layout(crs=options.get("crs"))),
    )
    assert len(published.lat) == len(true.lat)
    assert not set(zip(true.lat, true.lon, strict=True)) & set(zip(published.lat, published.lon, strict=True))
    centres = [np.nanmedian(axis) for table in (true, published) for axis in (table.lat, table.lon)]
    assert distance_m(*centres) < 30_000
    if kept:
        assert as_text(published.frame[kept]).sort().equals(as_text(true.frame[kept]).sort())


def test_movebank_fixes_still_join_their_reference_data(real_data, tmp_path):
    ids = []
    for name, column in [
        ("gps-2018.csv.gz", "individual-local-identifier"),
        ("reference-data.csv", "animal-id"),
    ]:
        run("protect", real_data / f"movebank/O_ASSEN-{name}", "-o", tmp_path / name, "--radius", "1km")
        ids.append(set(read_points(tmp_path / name).frame[column]))
    assert ids[0]
    assert ids[0] <= ids[1]
