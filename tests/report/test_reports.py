import inspect
import json
import os
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from browser import chromium, tab  # noqa: F401
from helpers import KEY, scattered

import hawksbill as hb
from hawksbill.report import html, jobs, maps

MARKUP = "</script><img src=x onerror=alert(1)><!--"
TRUE, PUBLISHED, GUESS = (11, 79, 138), (224, 123, 0), (17, 17, 17)
COUNT_PIXELS = """colour => {
    const canvas = document.querySelector(".hb-points");
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return pixels.filter((_, i) => i % 4 == 0 && colour.every((part, j) => Math.abs(pixels[i + j] - part) < 3)).length;
}"""


@pytest.fixture(autouse=True)
def island(monkeypatch):
    """A made-up coast: the western half of any box is land."""

    def outline(south, west, north, east, *, tolerance_deg):
        middle = (west + east) / 2
        return [np.array([[west, south], [middle, south], [middle, north], [west, north], [west, south]])]

    monkeypatch.setattr("hawksbill.regions.coast.outline", outline)


@pytest.fixture
def shown(tab, tmp_path):  # noqa: F811
    """Runs a job with a report, and opens it. At the end, nothing must have been fetched or gone wrong."""
    path = tmp_path / "report.html"

    def show(job, *args, **options):
        job(*args, report=path, **options)
        tab.page.goto(path.as_uri())
        return tab.page

    yield show
    assert tab.requests == [path.as_uri()]
    assert tab.errors == []
    assert tab.page.locator("img").count() == 0


def test_the_report_of_a_release(shown):
    frame = scattered(60, spread=0.1, remarks=MARKUP, **{MARKUP: "a"})
    page = shown(jobs.protect, frame, radius="1km", key=KEY)
    text = page.inner_text("body")
    assert text.startswith("Private.")
    assert all(part in text for part in (MARKUP, "Withheld", "Attacker's best guess", "OpenStreetMap"))
    assert "ε" not in text
    assert re.fullmatch(r"\d+ km", page.inner_text(".leaflet-control-scale"))
    assert page.locator(".hb-chart > svg").count() == 4
    assert "Not found by a ranger" in text
    assert min(page.evaluate(COUNT_PIXELS, colour) for colour in (TRUE, PUBLISHED)) > 500
    page.get_by_label("True", exact=True).uncheck()
    assert page.evaluate(COUNT_PIXELS, TRUE) == 0


def test_the_report_of_a_failed_audit(shown):
    true = scattered(60, spread=0.1)
    published = hb.protect(true, radius="1km", key=KEY).data.with_columns(true["lat"].alias(MARKUP))
    page = shown(jobs.audit, true, published, radius="1km", key=KEY)
    assert all(part in page.inner_text(".verdict") for part in ("Do not publish", "Remove any column"))
    assert MARKUP in page.inner_text(".verdict")
    assert page.evaluate(COUNT_PIXELS, TRUE) > 500


def test_a_close_attack_that_no_masking_stops_is_not_called_harmless(shown):
    colony = scattered(30, spread=0.0005)
    page = shown(jobs.audit, colony, hb.protect(colony, radius="1km", key=KEY), key=KEY)
    assert "No masking hides that" in page.inner_text(".verdict")
    assert "Unavoidable" in page.locator("tr", has_text="Searching around a known record").inner_text()


def test_a_right_guess_shows_on_its_true_point(shown):
    true = scattered(20, spread=0.1)
    page = shown(jobs.audit, true, true.with_columns(pl.col("lat") + 2e-4), radius="1km", key=KEY)
    assert page.evaluate(COUNT_PIXELS, GUESS) > 300


def test_the_report_of_tune_across_the_antimeridian(shown):
    frame = scattered(60, spread=0.1).with_columns((pl.col("lon") - 102.0704) % 360 - 180)
    page = shown(
        jobs.tune, frame, conclusion={MARKUP: lambda lat, _: np.ptp(lat)}, radius=["10m", "50km"], runs=5
    )
    assert "up to a radius of 10 m" in page.inner_text(".verdict")
    assert page.locator(".hb-chart h3").all_inner_texts() == ["How far an attacker misses", MARKUP]
    assert "≥50%" in page.locator(".hb-chart").last.text_content()
    assert min(float(dot.get_attribute("cy")) for dot in page.locator(".hb-chart circle").all()) > 0
    assert page.inner_text(".leaflet-control-scale") in ("2 km", "3 km", "5 km")
    assert page.evaluate(COUNT_PIXELS, TRUE) > 100


def test_the_report_of_risk(shown):
    minutes = pl.int_range(2_000, eager=True)
    trace = pl.DataFrame(
        {
            "time": pl.from_epoch(1_700_000_000 + 60 * minutes),
            "lat": 2.3 + minutes // 100 % 3 / 50,
            "lon": 102.07,
        }
    )
    page = shown(jobs.risk, trace)
    assert "give away 100%" in page.inner_text(".verdict")
    assert "1 h" in page.locator(".hb-chart").first.text_content()


@pytest.mark.parametrize("options", [{"radius": "500km"}, {"category": 2}, {"radius": "1m", "dry_run": True}])
def test_a_single_point_has_a_report(shown, options):
    page = shown(jobs.protect, scattered(1), key=KEY, **options)
    assert page.evaluate(COUNT_PIXELS, TRUE) > 10


def test_markup_in_a_figure_cannot_end_its_data():
    page = html.page("", "", html.figure("chart", {"title": MARKUP})).decode()
    assert json.loads(re.search(r'application/json">(.*?)</script>', page)[1]) == {"title": MARKUP}
    assert "default-src 'none'" in page
    assert "unsafe" not in re.search(r'Policy" content="([^"]*)', page)[1]


def test_a_map_of_a_million_points_is_light_and_keeps_pairs_together():
    lat = np.random.default_rng(0).uniform(1, 2, 1_000_000)
    view = maps.map_view([maps.Layer("true", "", lat, lat), maps.Layer("published", "", lat + 1, lat)])
    assert len(json.dumps(view)) < 1_000_000
    assert view["layers"][0]["lon"] == view["layers"][1]["lon"]


def test_without_the_coast_extra_the_map_says_so(monkeypatch):
    monkeypatch.setattr(
        "hawksbill.regions.coast.outline", lambda *_, **__: hb.errors.require("absent", extra="coast")
    )
    view = maps.map_view([maps.Layer("true", "", np.ones(1), np.ones(1))])
    assert view["coast"] == []
    assert "[coast]" in view["note"]


def test_the_path_is_checked_before_any_work_and_the_file_is_private(tmp_path):
    source, output, report = tmp_path / "in.csv", tmp_path / "out.csv", tmp_path / "report.html"
    scattered(5).write_csv(source)
    report.touch()
    for path, said in ((report, "--force"), (source, ".html"), (output / "a.html", "true locations")):
        with pytest.raises(hb.InputError, match=said):
            jobs.protect(source, output, radius="1km", report=path)
        assert not output.exists()
    with pytest.raises(hb.InputError):
        jobs.tune(source, conclusion="nothing", report=tmp_path / "failed.html")
    jobs.tune(source, radius="1km", runs=1, report=report, force=True)
    assert sorted(tmp_path.iterdir()) == [source, report]
    assert os.name != "posix" or report.stat().st_mode & 0o777 == 0o600


def test_a_job_loads_no_other_and_shows_its_options():
    code = "import sys; from hawksbill.report.jobs import protect; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not re.search(r"scipy|hawksbill\.(auditing|utility|tracks|report\.html)", loaded)
    assert {"report", "force", "tolerance"} <= inspect.signature(jobs.tune).parameters.keys()
