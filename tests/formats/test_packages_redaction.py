import zipfile

import pytest
from helpers import KEY, all_text, scattered
from packaged import EML, LAT, LON, archive, package, section

import hawksbill as hb
from hawksbill.formats.packages.redaction import Redactor


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Nests of Heron Gully, 2020", "Nests of [withheld], 2020"),
        ("HERON-GULLY and heron_gully", "[withheld] and [withheld]"),
        ("nestsHeronGully2020", "nests[withheld]2020"),
        ("herongully", "[withheld]"),
        ("Heron Gully Road", "[withheld]"),
        ("Bialowieza, BIAŁOWIEŻA, Cote Bleue", "Bialowieza, [withheld], [withheld]"),
        ("望安島の海亀", "[withheld]の海亀"),
        ("Herons of a gully", "Herons of a gully"),
    ],
)
def test_a_name_is_cut_however_it_is_written(text, left):
    redactor = Redactor(["heron gully", "gully road", "białowieża", "côte bleue", "望安島"])
    assert redactor.redacted(text) == left
    assert redactor.has_cut == (left != text)


def test_a_withheld_place_name_leaves_titles_citations_and_file_names(tmp_path):
    core = section("core", "Occurrence", "o.txt", "- decimalLatitude decimalLongitude locality")
    members = {
        "o.txt": f"a\tb\tc\td\n1\t{LAT}\t{LON}\tHeron Gully\n",
        "citations.txt": "Turtle Trust (2020). Nests of HERON GULLY.\n",
    }
    paths = [
        archive(tmp_path, [core], members, eml=EML.replace("Turtle nests", "Nests of Heron Gully")),
        package(tmp_path / "cameras", title="Cameras of heron-gully"),
        tmp_path / "tables.zip",
    ]
    with zipfile.ZipFile(paths[-1], "w") as tables:
        tables.writestr("HeronGully2020.csv", scattered(5).write_csv())
    release = hb.protect(paths, tmp_path / "out", radius="1km", key=KEY)
    text = "".join(path.name + all_text(path) for path in release.output.rglob("*.*"))
    assert zipfile.ZipFile(release.output / "tables.zip").namelist() == ["withheld2020.csv"]
    assert "heron" not in text.lower()
    assert text.count("of [withheld]") == 3
    assert any("place names" in phrase for phrase in release.left_out)
