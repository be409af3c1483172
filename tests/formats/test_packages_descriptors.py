"""A descriptor that is wrong in any way gives a release with no secret in it, or an InputError."""

import json
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import KEY, all_text
from hypothesis import given, settings
from hypothesis import strategies as st
from packaged import DWC, archive, events, package, section

import hawksbill as hb

ATTRIBUTES = (
    "index term default encoding rowType metadata ignoreHeaderLines "
    "fieldsTerminatedBy fieldsEnclosedBy linesTerminatedBy"
)
TEXTS = st.sampled_from(
    [
        *(
            "",
            " ",
            "0",
            "1",
            "2",
            "9",
            "-1",
            "999999",
            ",",
            '"',
            "\\t",
            "\\n",
            "é",
            "/",
            "a/",
            "../a",
            "a\\b",
        ),
        *("utf-16", "utf-32", "ascii", "hex", "idna", "punycode", "undefined", "unicode_escape", "cp037"),
        *("o.txt", "eml.xml", "meta.xml", "media.csv", "deployments.csv", "datapackage.json", "media"),
        *(DWC + term for term in ("eventID", "decimalLatitude", "Event", "coreid", "sex")),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | TEXTS | st.sampled_from(["\ud800", "\0", "Aus bus"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "path", "title", "fields", "scientificName"]), inner)
    ),
    max_leaves=4,
)


def assert_safe_or_refused(source):
    with suppress(hb.InputError):
        release = hb.protect(source, source.with_name("out.zip"), radius="1km", key=KEY)
        text = all_text(release.output)
        assert "2.316123" not in text and "102.070456" not in text


def change_element(data, root):
    parent, element = data.draw(st.sampled_from([(each, child) for each in root.iter() for child in each]))
    match data.draw(st.sampled_from(["remove", "repeat", "text", "unset", "set", "set"])):
        case "remove":
            parent.remove(element)
        case "repeat":
            parent.append(element)
        case "text":
            element.text = data.draw(TEXTS)
        case "unset" if element.attrib:
            del element.attrib[data.draw(st.sampled_from(element.keys()))]
        case _:
            target = data.draw(st.sampled_from([parent, element]))
            target.set(data.draw(st.sampled_from(ATTRIBUTES.split())), data.draw(TEXTS))


@settings(max_examples=20)
@given(st.data())
def test_a_changed_meta_xml(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "in")
        with zipfile.ZipFile(events(Path(name))) as archive:
            archive.extractall(folder)
        root = ElementTree.fromstring((folder / "meta.xml").read_bytes())
        for _ in range(data.draw(st.integers(1, 3))):
            if len(root):
                change_element(data, root)
        (folder / "meta.xml").write_bytes(ElementTree.tostring(root))
        assert_safe_or_refused(folder)


def slots(value):
    """Each object or list, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@settings(max_examples=20)
@given(st.data())
def test_a_changed_datapackage_json(data):
    with tempfile.TemporaryDirectory() as name:
        path = package(Path(name, "in")) / "datapackage.json"
        descriptor = json.loads(path.read_bytes())
        for _ in range(data.draw(st.integers(1, 3))):
            holder, key = data.draw(st.sampled_from(list(slots(descriptor))))
            if data.draw(st.booleans()):
                del holder[key]
            else:
                holder[key] = data.draw(VALUES)
        path.write_text(json.dumps(descriptor), "utf-8")
        assert_safe_or_refused(path.parent)


def test_half_of_a_surrogate_pair_is_refused(tmp_path):
    with pytest.raises(hb.InputError, match="UTF-8"):
        hb.protect(package(tmp_path / "in", title="\ud800"), radius="1km", key=KEY)


def test_a_codec_that_is_no_encoding_is_refused(tmp_path):
    core = section("core", "Occurrence", "o.txt", "- sex", form='encoding="undefined"')
    with pytest.raises(hb.InputError, match="encoding"):
        hb.protect(archive(tmp_path, [core], {"o.txt": "1,male"}), radius="1km", key=KEY)


def test_broken_json_is_refused_with_its_line(tmp_path):
    (package(tmp_path / "in") / "datapackage.json").write_text('{\n"title": "a",\n"b"}')
    with pytest.raises(hb.InputError, match="JSON at line 3"):
        hb.protect(tmp_path / "in", tmp_path / "out", radius="1km", key=KEY)


def test_spaces_after_commas_do_not_empty_the_coverage(tmp_path):
    for table in package(tmp_path / "in").glob("*.csv"):
        table.write_text(table.read_text().replace(",2020", ", 2020").replace(",Aus", ", Aus"))
    hb.protect(tmp_path / "in", tmp_path / "out", radius="1km", key=KEY)
    written = json.loads((tmp_path / "out/datapackage.json").read_text("utf-8"))
    assert (written["temporal"]["start"], len(written["taxonomic"])) == ("2020-05-30", 1)
