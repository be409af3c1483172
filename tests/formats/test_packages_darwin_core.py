import zipfile
from xml.etree import ElementTree

import pytest
from dwca.read import DwCAReader
from helpers import KEY, all_text
from packaged import DWC, EML, LAT, LICENCE, LON, archive, events, section

import hawksbill as hb

SECRETS = ("2.3161", "102.0704", "Heron", "nest-1", "exact.example", "0001234-230810091245214")


def protect(path, name="out.zip", **options):
    release = hb.protect(path, path.with_name(name), radius="1km", key=KEY, **options)
    if release.output.is_file():
        text = all_text(release.output) + release.output.read_bytes().decode("latin-1")
        assert [secret for secret in SECRETS if secret in text] == []
    return release


def read(path):
    """Each core row, with the rows of its extensions, as an independent reader finds them."""

    def named(row):
        return {term.removeprefix(DWC): value for term, value in row.data.items()}

    with DwCAReader(str(path)) as reader:
        return [(named(row), [named(each) for each in row.extensions]) for row in reader]


def test_an_event_core_keeps_its_joins(tmp_path):
    release = protect(events(tmp_path))
    rows = {extensions[0]["scientificName"]: row for row, extensions in read(release.output)}
    assert rows["Aus bus"]["parentEventID"] == rows["Aus cus"]["eventID"] != ""
    lat, lon = hb.perturb(LAT, LON, radius="1km", key=KEY)
    assert (float(rows["Aus cus"]["decimalLatitude"]), float(rows["Aus cus"]["decimalLongitude"])) == (
        lat,
        lon,
    )
    assert int(rows["Aus cus"]["coordinateUncertaintyInMeters"]) > 1000
    assert "map.pdf, which is not understood" in release.left_out


def test_eml_keeps_credit_and_has_the_published_extent(tmp_path):
    with zipfile.ZipFile(protect(events(tmp_path)).output) as file:
        dataset = ElementTree.fromstring(file.read("eml.xml"))[0]
    order = ["title", "creator", "abstract", "intellectualRights", "coverage", "contact"]
    assert [element.tag for element in dataset] == order
    assert dataset.findtext("title") == "Turtle nests"
    assert dataset.findtext("contact/organizationName") == "Turtle Trust"
    assert dataset.find(".//ulink").get("url") == LICENCE
    assert "".join(dataset.find("intellectualRights").itertext()).split() == ["Under", "CC", "BY", "4.0", "."]
    lat, lon = hb.perturb(LAT, LON, radius="1km", key=KEY)
    assert [float(side.text) for side in dataset.find(".//boundingCoordinates")] == [lon, lon, lat, lat]


def test_a_folder_gives_the_same_members_as_a_zip(tmp_path):
    path = events(tmp_path)
    zipfile.ZipFile(path).extractall(tmp_path / "in")
    folder = protect(tmp_path / "in", "out").output
    with zipfile.ZipFile(protect(path).output) as file:
        assert {name: file.read(name) for name in file.namelist()} == {
            p.name: p.read_bytes() for p in folder.iterdir()
        }


def test_defaults_in_a_headerless_file_are_treated_as_columns(tmp_path):
    defaults = {
        "decimalLatitude": LAT,
        "decimalLongitude": LON,
        "locality": "Heron Gully",
        "country": "Malaysia",
    }
    extra = "".join(f'<field term="{DWC}{term}" default="{value}"/>' for term, value in defaults.items())
    extra += f'<field index="3" term="{DWC}sex" default="female"/>'
    core = section(
        "core", "Occurrence", "o.csv", "- scientificName", extra=extra, form='encoding="ISO-8859-1"'
    )
    text = 'nest-1,"Aus bus Linné, 1758",Heron Gully,\nnest-2,Aus cus,Heron Gully,male\n'.encode("latin-1")
    release = protect(archive(tmp_path, [core], {"o.csv": text}))
    rows = sorted((row["scientificName"], row["sex"], row["country"]) for row, _ in read(release.output))
    assert rows == [("Aus bus Linné, 1758", "female", "Malaysia"), ("Aus cus", "male", "Malaysia")]
    assert "the columns of o.csv that have no term" in release.left_out


def test_a_gbif_download_loses_its_exact_copies(tmp_path):
    terms, table = "gbifID decimalLatitude decimalLongitude", f"a\tb\tc\nnest-1\t{LAT}\t{LON}\n"
    sections = [
        section("core", "Occurrence", "occurrence.txt", terms),
        section("extension", "Occurrence", "verbatim.txt", terms),
    ]
    members = {
        "occurrence.txt": table,
        "verbatim.txt": table,
        "dataset/1.xml": EML,
        "citations.txt": f"Turtle Trust (2020). Nests. https://exact.example/1\nNests at {LAT}, {LON}\n",
        "rights.txt": f"Rights as supplied: {LICENCE}\n",
    }
    release = protect(archive(tmp_path, sections, members))
    with zipfile.ZipFile(release.output) as file:
        assert set(file.namelist()) == {
            "meta.xml",
            "eml.xml",
            "occurrence.txt",
            "citations.txt",
            "rights.txt",
        }
        assert file.read("citations.txt") == b"Turtle Trust (2020). Nests.\n"
        assert file.read("rights.txt").decode() == members["rights.txt"]
    assert {"verbatim.txt", "dataset/1.xml"} <= {phrase.split(",")[0] for phrase in release.left_out}


@pytest.mark.parametrize(
    ("file", "terms", "cause"),
    [
        ("../o.txt", "- decimalLatitude decimalLongitude", "outside the archive"),
        ("absent.txt", "- decimalLatitude decimalLongitude", "not in the archive"),
        ("o.txt", "- decimalLatitude decimalLongitude sex", "has 3 columns"),
        ("o.txt", "- decimalLongitude decimalLatitude", "row 2"),
        ("o.txt", "- sex", "No table has coordinates"),
    ],
)
def test_a_wrong_descriptor_is_refused(tmp_path, file, terms, cause):
    path = archive(
        tmp_path, [section("core", "Occurrence", file, terms)], {"o.txt": f"a\tb\tc\n1\t{LAT}\t{LON}\n"}
    )
    with pytest.raises(hb.InputError, match=cause):
        protect(path)
    assert not (tmp_path / "out.zip").exists()


def test_the_joining_column_cannot_be_dropped(tmp_path):
    with pytest.raises(hb.InputError, match="join"):
        protect(events(tmp_path), drop="coreid")


def test_a_real_archive(tmp_path, real_data):
    source = real_data / "archives" / "north-sea-benthos-dwca.zip"
    hb.protect(source, tmp_path / "out.zip", radius="1km", key=KEY)
    before, after = read(source), read(tmp_path / "out.zip")

    def contents(rows):
        return sorted(
            (len(more), sorted(each.get("scientificName", "") for each in more)) for _, more in rows
        )

    assert contents(before) == contents(after)
    points = {
        (row["decimalLatitude"], row["decimalLongitude"]) for row, _ in before if row["decimalLatitude"]
    }
    text = all_text(tmp_path / "out.zip")
    assert len(points) > 100
    assert not [lat for lat, lon in points if f"{lat}\t{lon}\t" in text]
    assert "North Sea Benthos Survey" in text
    assert "ipt.iobis.org" not in text
