import stat
import struct
import zipfile

import pytest
from helpers import run

from hawksbill.errors import InputError
from hawksbill.formats.packages import members as module
from hawksbill.formats.packages.credit import credit
from hawksbill.formats.packages.members import open_members, write_members
from hawksbill.formats.packages.xml import parse_xml
from hawksbill.store.staging import Staging

TABLE = "lat,lon\n" + "2.316123,102.070456\n" * 50


def zipped(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def refusal(path):
    output = path.with_name("out.zip")
    result = run("protect", path, "-o", output, "--radius", "1km")
    assert result.exit_code == 2
    assert not output.exists()
    assert "2.316" not in result.stderr
    return " ".join(result.stderr.split())


def test_clutter_and_a_wrapping_folder_are_ignored(tmp_path):
    members = {"d/": "", "d/A.csv": "x", "d\\e\\b.csv": "y", "__MACOSX/d/._A.csv": "", "d/.DS_Store": ""}
    found = open_members(zipped(tmp_path / "a.zip", members))
    assert found.names == ["A.csv", "e/b.csv"]
    assert found.read(found.find("./a.CSV")) == b"x"


@pytest.mark.parametrize("name", ["../a.csv", "/a.csv", "d/../../a.csv", "..\\a.csv", "C:a.csv"])
def test_a_path_that_leaves_the_archive_is_refused(tmp_path, name):
    assert "leaves the archive" in refusal(zipped(tmp_path / "a.zip", {"b.csv": TABLE, name: TABLE}))


def test_links_are_refused(tmp_path):
    link = zipfile.ZipInfo("b.csv")
    link.external_attr = stat.S_IFLNK << 16
    assert "is a link" in refusal(zipped(tmp_path / "a.zip", {"a.csv": TABLE, link: "a.csv"}))
    (tmp_path / "d").mkdir()
    (tmp_path / "d" / "a.csv").symlink_to(tmp_path / "a.zip")
    assert "is a link" in refusal(tmp_path / "d")


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_damage_is_refused(tmp_path, name):
    path = zipped(tmp_path / "a.zip", {name: TABLE, "b.csv": TABLE}, zipfile.ZIP_STORED)
    data = path.read_bytes()
    for damaged in (data[: len(data) // 2], data.replace(b"2.316123", b"2.316124", 1), b"no zip"):
        path.write_bytes(damaged)
        assert "damaged or cut short" in refusal(path)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD])
def test_other_compression_is_read_and_checked(tmp_path, method):
    path = zipped(tmp_path / "a.zip", {"a.csv": TABLE}, method)
    assert open_members(path).read("a.csv") == TABLE.encode()
    data = path.read_bytes()
    path.write_bytes(data[:44] + b"\xff" * 8 + data[52:])
    assert "damaged or cut short" in refusal(path)


def test_encryption_is_refused(tmp_path):
    path = zipped(tmp_path / "a.zip", {"a.csv": TABLE})
    data = bytearray(path.read_bytes())
    struct.pack_into("<H", data, data.index(b"PK\1\2") + 8, 1)
    path.write_bytes(data)
    assert "encrypted" in refusal(path)


def test_limits(tmp_path, monkeypatch):
    assert "200 times" in refusal(zipped(tmp_path / "a.zip", {"a.csv": bytes(51_000_000)}))
    monkeypatch.setattr(module, "MAX_MEMBERS", 1)
    assert "more than 1 files" in refusal(zipped(tmp_path / "a.zip", {"a.csv": TABLE, "b.csv": TABLE}))


def test_a_zip_holds_no_time_of_writing(tmp_path):
    with Staging() as staging, write_members(tmp_path / "a.zip", staging, zipped=True) as writer:
        writer.write("a", b"1")
        with writer.folder() as folder:
            (folder / "b").write_bytes(b"2")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert [(entry.filename, entry.date_time[0]) for entry in archive.infolist()] == [
            ("a", 1980),
            ("b", 1980),
        ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY e "2.3161">]><a>&e;</a>', "entities"),
        ("<a>" * 100 + "</a>" * 100, "nests"),
        ("<a>\n2.3161<", "line 2"),
        ("", "well-formed"),
        ('<?xml version="1.0" encoding="none"?><a/>', "encoding"),
    ],
)
def test_bad_xml_is_refused(text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse_xml("a.xml", text.encode())
    assert caught.value.__context__ is None


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Survey (2020). https://doi.org/10.1234/abc", "Survey (2020)."),
        ("Download 10.15468/dl.abc 0001234-230810091245214", "Download"),
        ("Survey, example.org/nests, desk@example.org", "Survey,"),
        (
            "CC0 http://creativecommons.org/publicdomain/zero/1.0/",
            "CC0 http://creativecommons.org/publicdomain/zero/1.0/",
        ),
        ("Nests at 2.3161, 102.0704", None),
        ("Gulls by GPS 2013-2018", "Gulls by GPS 2013-2018"),
    ],
)
def test_credit_has_no_pointer_or_coordinate(text, kept):
    assert credit(text) == kept
