"""Users' text must not steer a terminal."""

import os

import numpy as np
import polars as pl
import pytest
from helpers import run
from traces import fixes

import hawksbill as hb
from hawksbill.errors import printable

STEERING = "\x1b]0;title\x07\x9b2J\u202e"


@pytest.mark.skipif(os.name == "nt", reason="no file can have such a name")
@pytest.mark.parametrize(
    "command",
    [
        "protect FILE -o out.csv --radius 1km",
        "protect FILE -o out.csv --radius 1km --lat north --lon east",
        "audit FILE FILE --radius 1km",
        "stays FILE",
        "risk FILE",
        "gate FILE --history FILE -o out.csv --radius 1km",
        "count FILE --cell 1deg --rows-are-individuals --taxon individual --budget 1",
    ],
)
def test_names_of_files_columns_and_individuals_are_spelt_out(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trace = fixes(np.arange(0, 6000, 60), np.zeros((100, 2)), name=STEERING)
    trace = trace.with_columns(pl.col("time").dt.replace_time_zone(None), pl.lit("a b").alias(STEERING))
    trace.write_csv(name := f"{STEERING}.csv")
    output = run(*(name if word == "FILE" else word for word in command.split())).output
    assert r"\x1b]0;title\x07" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")


def test_writing_stays_as_it_is_and_only_a_whole_message_keeps_its_lines():
    writing = "Café\u00a0می\u200cخواهم\u3000海 C:\\data"
    assert printable(writing) == writing
    assert printable("a\nb") == r"a\nb"
    assert str(hb.InputError("a\r\nb")) == "a\\r\nb"
