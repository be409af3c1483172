"""Arbitrary text gives a result or an InputError. HAWKSBILL_EXAMPLES sets how much is tried."""

import contextlib
import json
import math
import os

import polars as pl
import pytest
from helpers import KEY, scattered
from hypothesis import given, settings
from hypothesis import strategies as st

import hawksbill as hb
from hawksbill.core import units
from hawksbill.formats.packages.credit import credit
from hawksbill.release.policy.rules import read_policy
from hawksbill.release.policy.taxa import Entry, Identification, read_list

EXAMPLES = int(os.environ.get("HAWKSBILL_EXAMPLES", "25"))
seeded = settings(max_examples=EXAMPLES, derandomize=True, database=None, deadline=None)


def text_of(pieces):
    """Any text, or the pieces that a parser looks for, in any order."""
    piece = st.sampled_from([*pieces.split(), " ", "\0"])
    return st.text(max_size=20) | st.lists(piece | st.text(max_size=2), max_size=6).map("".join)


QUANTITIES = text_of("0 1 500 . , e e99 e-99 - km m /m per")
NAMES = text_of("Aus bus A. ( ) , ; / | x sp. L. 1758 & 's - unknown")
HEADERS = text_of("species count date id site note height measurementType measurementValue ^ $ * . _ # 2")
CELLS = st.none() | text_of("1 2.3161 1e999 nan inf - : 2020-07-19 10:05 ° N Heron Gully yes NA")
VALUES = st.one_of(
    (QUANTITIES | NAMES | st.integers() | st.booleans() | st.lists(NAMES, max_size=2)).map(json.dumps),
    st.sampled_from(
        ['"1km"', '"exact"', '"."', "2", "2.0", "nan", "inf", "1e308", "{}", "[[]]", "2020-07-19"]
    ),
)
KEYS = "radius level epsilon category publish taxon synonyms species_list column value region width"


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "policy.toml"


@seeded
@given(QUANTITIES)
def test_a_quantity_is_positive_and_finite_or_refused(text):
    for parse in (units.metres, units.per_metre):
        with contextlib.suppress(hb.InputError):
            assert 0 < parse(text) < math.inf


@seeded
@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3), st.booleans(), st.text(max_size=1))
def test_a_policy_is_read_or_refused(policy, fields, has_radius, junk):
    fields = ({"radius": '"1km"', "taxon": '"Aus"'} if has_radius else {"taxon": '"Aus"'}) | fields
    rule = "".join(f"{key} = {value}\n" for key, value in fields.items())
    policy.write_text(f'[default]\npublish = "exact"\n[[rule]]\n{rule}#{junk}', encoding="utf-8")
    with contextlib.suppress(hb.InputError):
        assert read_policy(policy).radius_m >= 0
        assert hb.protect(scattered(2, species="Aus"), policy=policy, key=KEY).summary()


@seeded
@given(NAMES)
def test_a_name_matches_itself(name):
    names = Entry.of(name).names
    assert not names or names & Identification({"species": name}).within


@seeded
@given(st.dictionaries(HEADERS, st.lists(CELLS, min_size=3, max_size=3), max_size=3), st.booleans())
def test_any_headers_and_cells_are_protected_or_refused(policy, columns, mixed):
    policy.write_text(
        '[[rule]]\ncolumn="sex"\nvalue="f"\nradius="5km"\n[default]\nradius="1km"', encoding="utf-8"
    )
    frame = scattered(3, sex=["f", "m", "m"])
    frame = pl.DataFrame(
        {name: pl.Series(cells, dtype=pl.String) for name, cells in columns.items()} | frame.to_dict()
    )
    with contextlib.suppress(hb.InputError):
        release = hb.protect(frame, key=KEY, **({"policy": policy} if mixed else {"radius": "1km"}))
        assert len(release.data) == 3
        assert str(frame["lon"][0]) not in release.data.write_csv() + release.summary() + release.statement


@pytest.mark.parametrize("line", ["level = true", "synonyms = false"])
def test_true_and_false_are_no_numbers_or_names(policy, line):
    policy.write_text(f'[default]\npublish = "exact"\n[[rule]]\ntaxon = "Aus"\nradius = "1km"\n{line}')
    with pytest.raises(hb.InputError, match=r"rule 1.*true or false"):
        read_policy(policy)


def test_publish_is_read_in_any_case(policy):
    policy.write_text('[default]\npublish = "Withhold "')
    assert read_policy(policy).default == "withhold"


@pytest.mark.parametrize(
    "text",
    ["Details,Other\nspecies,synonyms\nAus bus,Cus bus", "species,synonyms\n<i>Aus bus</i>&nbsp;,Cus bus"],
)
def test_a_species_list_under_two_headers_or_in_italics(tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    assert [entry.names for entry in read_list(tmp_path / "list.csv")] == [{("aus", "bus"), ("cus", "bus")}]


def test_row_numbers_are_not_taken_for_a_list_of_species(tmp_path):
    (tmp_path / "list.csv").write_text("No,Listed as\n1,Aus bus")
    with pytest.raises(hb.InputError, match="column of names"):
        read_list(tmp_path / "list.csv")


def test_long_runs_of_one_character_end():
    """A pattern that backtracks over them would take hours."""
    with pytest.raises(hb.InputError):
        units.metres("1" * 1_000_000)
    assert Entry.of("Aus" + " " * 1_000_000 + "bus").names == {("aus", "bus")}


@pytest.mark.parametrize("text", ["2.316123", "At ２．３１６１２３，１０２．０７０４５６"])
def test_a_credit_is_no_coordinate(text):
    assert credit(text) is None


@pytest.mark.parametrize("typed", ["２．３１６１２３", "Aus bus ２°１８′５８″Ｎ", "Aus bus 2度18分58秒"])
def test_full_width_coordinates_in_a_kept_column_are_blanked(typed):
    frame = scattered(20, species=["Aus bus"] * 19 + [typed])
    assert set(hb.protect(frame, radius="1km", key=KEY).data["species"]) == {"Aus bus", None}
