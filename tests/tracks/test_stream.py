import io
import json
import subprocess
import sys
import time

import numpy as np
import pytest
from helpers import KEY, run

import hawksbill as hb
from hawksbill.tracks.stream.predictive import Predictive

FIX = {"tag_id": 7, "time": "2025-03-01T10:00:00Z", "lat": 2.31612, "lon": 102.07041}
LINE = json.dumps(FIX) + "\n"


def test_only_the_protected_fix_passes():
    extra = {"speed": 3, "heading": 9, "altitude": 4, "hdop": 2, "note": "den", "raw": {"lat": 2.31612}}
    line = json.dumps(FIX | extra | {"species": "at 2.31612, 102.07041", "day": 2.31612, "battery": 3.7})
    hb.stream(io.StringIO(line), sink := io.StringIO(), radius="1km", key=KEY, keep="battery")
    fix = json.loads(sink.getvalue())
    assert (fix.pop("lat"), fix.pop("lon")) == hb.perturb(2.31612, 102.07041, radius="1km", key=KEY)
    assert fix.pop("tag_id").startswith("p_") and fix.pop("coordinateUncertaintyInMeters") == 8300
    assert fix == {"time": FIX["time"], "species": None, "day": None, "battery": 3.7}


def test_malformed_lines_are_reported_and_never_echoed():
    bad = [
        LINE[:-9],
        "[2.31612]",
        '{"lat": 102.07041, "lon": 2.31612}',
        '{"2.31612": 1}',
        "[" * 300_000,
        "{}",
    ]
    bad += [
        '{"lat": null, "lon": null}',
        '{"lat": true, "lon": 1e999}',
        '{"": 1, "lat": [2.31612], "lon": {}}',
    ]
    done = run(
        "stream", "--radius", "1km", input=(LINE + "\n".join(bad)).encode() + b"\n\xff\n" + LINE.encode()
    )
    assert done.exit_code == 0 and len(done.stdout.splitlines()) == 2
    assert done.stderr.count("was dropped") == 10 and "31612" not in done.output


def test_each_fix_is_flushed():
    command = [sys.executable, "-m", "hawksbill", "stream", "--radius", "1km"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(LINE)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["time"] == FIX["time"]


def test_a_delay_holds_fixes_back():
    written, sink = [], io.StringIO()
    sink.flush, started = lambda: written.append(time.monotonic()), time.monotonic()
    hb.stream(io.StringIO(LINE * 2), sink, radius="1km", delay="0.5s")
    assert len(written) == 2 and min(written) >= started + 0.5


def test_a_budget_is_for_one_individual_and_outlasts_a_restart():
    command = ("stream", "--radius", "1km", "--method", "predictive", "--budget", 5)
    first = run(*command, input=LINE * 20)
    assert first.exit_code == 1 and 3 <= len(first.stdout.splitlines()) <= 7
    assert len(run(*command, input=LINE + json.dumps(FIX | {"tag_id": 8})).stdout.splitlines()) == 1


def test_the_predictive_test_has_laplace_noise():
    mechanism = Predictive(hb.Guarantee.parse(radius="1km"), hb.Key(KEY), budget=5, dataset="")
    for km, chance in ((2, 1 - np.exp(-1) / 2), (6, np.exp(-1) / 2)):
        passes = [mechanism._is_near(km / 110.574, 0, [0, 0]) for _ in range(4000)]
        assert abs(np.mean(passes) - chance) < 0.035


def test_lines_that_arrive_together_come_out_as_they_would_alone():
    fixes = [json.dumps(FIX | {"lat": 200 if n % 7 == 3 else n / 10}) for n in range(40)]
    text = "\n".join([*fixes[:20], "{", json.dumps(FIX | {"speed": 1}), *fixes[20:]])
    outputs = []
    for source in (io.StringIO(text), io.BytesIO(text.encode())):
        result = hb.stream(source, sink := io.StringIO(), radius="1km", key=KEY, warn=(notes := []).append)
        outputs.append((sink.getvalue(), notes))
        assert (result.released, result.malformed) == (35, 7)
    assert outputs[0] == outputs[1]


def test_a_fault_that_is_not_in_the_line_is_named(home):
    assert "--crs" in run("stream", "--radius", "1km", "--crs", "nowhere", input=LINE).stderr
    assert "--individual" in run("stream", "--radius", "1km", "--individual", "ring", input=LINE).stderr
    command = ("stream", "--radius", "1km", "--method", "predictive", "--budget", 5)
    run(*command, input=LINE)
    next((home / "streams").glob("*.jsonl")).write_text("?\n")
    done = run(*command, input=LINE)
    assert (done.exit_code, done.stdout) == (2, "") and "damaged" in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"x": 503161, "y": 253161}', "--crs"),
        (b'{"lat": "33 52 10", "lon": "151 12 30"}', "--hemisphere"),
        (b'{"lat": 2.31612, "lon": 102.07041, "gps_lat": 2.5, "gps_lon": 102.5}', "--lat"),
        (b'{"lat": 102.07041, "lon": 2.31612}', "out of range"),
        (b'{"lat 2.31612": 503161, "lon 2.31612": 253161}', "coordinates"),
        (b'{"id": 1, "location": {"lat": 2.31612, "lon": 102.07041}}', "nested"),
        (LINE[:-9].encode(), "JSON"),
        (LINE.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_dropped_line_has_its_cause(line, cause):
    said = run("stream", "--radius", "1km", input=line).stderr.splitlines()[0:2]
    assert cause in " ".join(said) and "3161" not in " ".join(said)


def test_a_receiver_that_starts_with_no_fix_publishes_none():
    searching = json.dumps(FIX | {"lat": 0, "lon": 0}) + "\n"
    result = hb.stream(io.StringIO(searching + LINE + searching), io.StringIO(), radius="1km")
    assert (result.released, result.malformed) == (1, 2)


def test_an_uncertainty_that_tells_the_latitude_is_rounded_as_in_a_release():
    line = json.dumps(FIX | {"coordinateUncertaintyInMeters": 28327})
    assert json.loads(run("stream", "--radius", "1km", input=line).stdout) == json.loads(
        run("stream", "--radius", "1km", input=line.replace("28327", "28901")).stdout
    )


def test_paths_are_refused():
    with pytest.raises(hb.InputError, match="open files"):
        hb.stream("in.jsonl", "out.jsonl", radius="1km")


@pytest.mark.parametrize(
    "form",
    [lambda lat, lon: [lat, lon], lambda lat, lon: {"type": "Point", "coordinates": [lon, lat]}],
    ids=["array", "GeoJSON"],
)
def test_a_position_in_json_stays_json_in_a_stream_and_in_a_file(tmp_path, form):
    source, output, sink = tmp_path / "in.jsonl", tmp_path / "out.jsonl", io.StringIO()
    source.write_text(json.dumps({"lat_lon": form(2.3161, 102.0704)}) + "\n")
    hb.protect(source, output, radius="1km", key=KEY)
    hb.stream(io.StringIO(source.read_text()), sink, radius="1km", key=KEY)
    expected = form(*hb.perturb(2.3161, 102.0704, radius="1km", key=KEY))
    assert json.loads(output.read_text())["lat_lon"] == json.loads(sink.getvalue())["lat_lon"] == expected
