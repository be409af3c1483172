import json
import math

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import shapely
from helpers import KEY, run, scattered
from privacy import WGS84, fixed_key, moved, offsets, proven_loss
from scipy import stats
from scipy.optimize import least_squares

import hawksbill as hb
from hawksbill.queries.groi import NoGuarantee
from hawksbill.queries.providers import PlaceIndex, ProviderError

HERE = (2.3161, 102.0704)
PAPER = {"interest": "300m", "radius": "200m", "level": math.log(4)}
CLAMPING = {"interest": "800m", "epsilon": "1.25/km"}  # the paper's example


def nothing(lat, lon, radius_m):
    return []


@pytest.fixture(scope="module")
def town():
    return scattered(3000, spread=0.02, id=range(3000), kind=["cafe", "bank", None] * 1000)


def exact(frame, at, metres):
    return set(frame["id"].filter(offsets(*at, frame["lat"], frame["lon"])[1] <= metres))


def ids(answer):
    return {int(place["id"]) for place in answer.results}


def test_the_published_retrieval_radius():
    sized = hb.retrieval_radius(**PAPER, per="record")
    assert round(sized.plane_radius_m) == 984
    assert 984 < sized.retrieval_radius_m <= 1005
    assert hb.nearby(HERE, nothing, **PAPER, per="record").retrieval_radius_m == sized.retrieval_radius_m


@pytest.mark.parametrize("confidence", [0.05, 0.5, 0.95])
def test_the_radius_is_the_quantile_at_the_corner_of_a_place(confidence):
    rng = np.random.default_rng(0)
    noise = rng.gamma(2, 200, 200_000) * np.exp(2j * np.pi * rng.random(200_000))
    sized = hb.retrieval_radius(interest="300m", radius="200m", confidence=confidence)
    assert np.mean(abs(noise + 300) <= sized.plane_radius_m - 300) == pytest.approx(confidence, abs=0.004)


@pytest.mark.parametrize("per", ["place", "record"])
@pytest.mark.parametrize("radius", ["200m", None])
@pytest.mark.parametrize("download", ["1200m", "16x", "452.4 places"])
def test_the_calculator_runs_backwards(per, radius, download):
    found = hb.epsilon_for_download(
        interest="300m", download=download, places_per_km2=100, radius=radius, per=per
    )

    def needed(factor):
        guarantee = found.guarantee
        by_level = {"radius": radius, "level": guarantee.level * factor}
        privacy = by_level if radius else {"epsilon": f"{guarantee.epsilon_per_m * factor}/m"}
        return hb.retrieval_radius(interest="300m", per=per, **privacy).retrieval_radius_m

    assert found.retrieval_radius_m == 1200
    assert needed(1.0001) <= 1200 < needed(0.999)


def test_the_calculator_on_the_command_line():
    options = "nearby", "--interest", "300m", "--radius", "200m", "--per", "record", "--json"
    forward = json.loads(run(*options, "--plan", "--level", math.log(4)).stdout)
    back = json.loads(run(*options, "--download", f"{forward['retrieval_radius_m']}m").stdout)
    assert back["level"] == pytest.approx(math.log(4), rel=0.002)
    assert "No epsilon fits" in run(*options, "--download", "300m").stderr


@pytest.mark.parametrize(("per", "most"), [("place", 0.995), ("record", 0.965)])
def test_real_places_are_found_at_the_stated_confidence(real_data, per, most):
    places = pl.read_ndjson(real_data / "places" / "vancouver-amenities.jsonl.gz").select("lat", "lon")
    places = places.with_row_index("id")
    index, trials, complete = PlaceIndex(places), 1000, 0
    for at in places.sample(20, seed=1).select("lat", "lon").rows():
        truth = exact(places, at, 300)
        for trial in range(trials // 20):
            answer = hb.nearby(at, index, **PAPER, per=per, key=fixed_key((at, trial)))
            assert ids(answer) == truth if answer.complete else ids(answer) <= truth
            complete += answer.complete
    assert stats.binom.ppf(1e-6, trials, 0.95) <= complete <= stats.binom.isf(1e-6, trials, most)
    assert complete < trials


@pytest.mark.parametrize("at", [HERE, (0, 180), (-89.999, 10), (90, 0), (64, -179.999)])
def test_complete_means_exact_even_at_the_rim(at):
    lon, lat, _ = WGS84.fwd([at[1]] * 720, [at[0]] * 720, np.arange(720) / 2, [299.99, 300.01] * 360)
    index = PlaceIndex(pl.DataFrame({"lat": lat, "lon": lon, "id": range(720)}))
    answers = [hb.nearby(at, index, **PAPER, confidence="40%", key=fixed_key(n)) for n in range(40)]
    rim = set(range(0, 720, 2))
    assert all(ids(answer) == rim for answer in answers if answer.complete)
    assert any(answer.complete for answer in answers)
    assert any(ids(answer) < rim and "INCOMPLETE" in answer.summary() for answer in answers)


def test_the_provider_is_asked_once_for_one_radius():
    asked = []
    for n in range(60):
        hb.nearby((n, n), lambda *seen: asked.append(seen) or [], **PAPER, confidence=0.2, key=KEY)
    assert len(asked) == 60
    assert len({radius_m for *_, radius_m in asked}) == 1
    assert [seen[:2] for seen in asked] == [
        hb.perturb(n, n, radius="200m", level=math.log(4), key=KEY) for n in range(60)
    ]


def test_repeated_questions_reuse_one_draw():
    def reports(**options):
        return {
            hb.nearby(HERE, nothing, interest=f"{n}00m", radius="1km", **options).reported
            for n in range(1, 9)
        }

    assert len(reports()) == 1
    assert len(reports(per="record")) > 4


@pytest.mark.parametrize(("method", "sound"), [("laplace", True), ("groi", False)])
def test_only_the_default_keeps_its_promise(method, sound):
    def sample(lat, lon, n):
        options = {"interest": "200m", "radius": "200m", "per": "record", "method": method}
        return np.array([hb.nearby((lat, lon), nothing, **options).reported for _ in range(n)]).T

    assert (proven_loss(sample, HERE, moved(HERE, 90, 200), n=1000) <= 1) == sound


def trilaterated_miss_m(reports):
    """How far from the truth is the centre of an 800 m circle through these reports."""
    lat, lon = np.array(reports).T
    fits = (
        least_squares(lambda at: offsets(*at, lat, lon)[1] - 800, moved(reports[0], start, 800), x_scale=1e-5)
        for start in (0, 90, 180, 270)
    )
    return offsets(*HERE, *min(fits, key=lambda fit: fit.cost).x)[1]


def test_three_clamped_groi_reports_give_the_true_point():
    reports = [hb.nearby(HERE, nothing, **CLAMPING, method="groi").reported for _ in range(400)]
    clamped = [report for report in reports if abs(offsets(*HERE, *report)[1] - 800) < 1e-4]
    assert len(clamped) / 400 == pytest.approx(0.736, abs=0.11)
    assert np.median([trilaterated_miss_m(clamped[n : n + 3]) for n in range(0, 27, 3)]) < 0.01


@pytest.mark.parametrize("per", ["place", "record"])
def test_three_default_reports_do_not(per):
    def reports(key):
        return [hb.nearby(HERE, nothing, **CLAMPING, per=per, key=key).reported for _ in range(3)]

    assert np.median([trilaterated_miss_m(reports(fixed_key(n))) for n in range(15)]) > 250


def test_groi_is_labelled_and_follows_its_steps(town):
    answer = hb.nearby(HERE, town, interest="100m", radius="100km", method="groi", r0="50m")
    assert isinstance(answer.guarantee, NoGuarantee)
    assert answer.as_dict()["guarantee"] is None
    assert "NO PRIVACY GUARANTEE" in answer.summary()
    assert offsets(*HERE, *answer.reported)[1] == pytest.approx(150)
    assert answer.complete
    assert ids(answer) == exact(town, HERE, 100) != set()


def test_every_kind_of_provider_gives_the_same_places(town, tmp_path):
    town.write_csv(tmp_path / "places.csv")
    town.write_parquet(tmp_path / "places.parquet")
    index = PlaceIndex(town)
    functions = index, lambda *area: iter(index(*area)), lambda *area: pd.DataFrame(index(*area))
    truth = exact(town.filter(kind="cafe"), HERE, 300)
    for places in (town, town.to_pandas(), *tmp_path.iterdir(), *functions):
        answer = hb.nearby(HERE, places, **PAPER, filter="kind=cafe", key=KEY)
        assert ids(answer) == truth != set()
        assert list(answer.results[0]) == town.columns
        assert answer.distances_m == pytest.approx(
            sorted(offsets(*HERE, p["lat"], p["lon"])[1] for p in answer.results)
        )


def broken(*_):
    yield {"lat": 2.3161, "lon": 102.0704}
    raise ConnectionError


@pytest.mark.parametrize(
    "provider",
    [
        broken,
        lambda *_: None,
        lambda *_: {},
        lambda *_: "",
        lambda *_: [{"lat": 1, "lon": 1.5}, {"name": "x"}],
    ],
)
def test_a_failing_provider_is_an_error(provider):
    with pytest.raises(ProviderError):
        hb.nearby(HERE, provider, **PAPER)


def test_the_command(tmp_path):
    place = {"lat": -33.9, "lon": 18.4, "name": "Caf\u00e9\x1b[2J", "tags": {"a": [1]}}
    lines = [place, {"lat": None, "lon": None}, {"lat": -33.91, "lon": 18.4}]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    options = (
        "--places",
        tmp_path / "p.jsonl",
        "--interest",
        "300m",
        "--radius",
        "200m",
        "--confidence",
        "99.9999%",
    )
    for at in ("-33.90012,18.40034", "33°54'0.4\"S 18°24'1.2\"E"):
        result = run("nearby", f"--at={at}", *options, "--json")
        answer = json.loads(result.stdout)
        assert (answer["results"], answer["complete"]) == ([place], True)
        assert set(answer["reported"]) == {"lat", "lon"}
        assert "\x1b" not in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--at=120.4321,14.4321"], "swapped"),
        (["--at=nan,14.4321"], "--at"),
        (["--at=14.4321"], "--at"),
        (["--at", "12.4321,", "14.4321"], "no space"),
        (["--at", "12.4321", "-14.4321"], "no space"),
        (["--at=1,1", "--confidence", "95"], "--confidence"),
        (["--at=1,1", "--interest", "300"], "unit"),
        (["--at=1,1", "--r0", "5m"], "groi"),
        (["--at=1,1", "--radios=5m"], "no option --radios"),
        (["--at=1,1"], "--places"),
    ],
)
def test_bad_options_are_named_without_the_position(options, cause):
    result = run("nearby", "--interest", "300m", "--radius", "200m", *options)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert "4321" not in result.output


@pytest.mark.parametrize("method", ["laplace", "groi"])
def test_clamping_to_a_public_region_keeps_the_guarantee(town, method):
    strip = shapely.box(102.0700, 2.2, 102.0710, 2.4)
    index, truth = PlaceIndex(town), exact(town, HERE, 300)
    answers = [
        hb.nearby(HERE, index, **PAPER, within=strip, method=method, key=fixed_key(n)) for n in range(30)
    ]
    assert len({answer.retrieval_radius_m for answer in answers}) == 1
    for n, answer in enumerate(answers):
        lat, lon = hb.perturb(*HERE, radius="200m", level=math.log(4), key=fixed_key(n))
        assert answer.reported == pytest.approx((lat, np.clip(lon, 102.0700, 102.0710)), abs=2e-5)
        assert isinstance(answer.guarantee, hb.Guarantee)
        assert answer.complete and ids(answer) == truth


def test_groi_truncates_to_its_area():
    area = shapely.box(102.0700, 2.3160, 102.0710, 2.3170)
    answer = hb.nearby(HERE, nothing, interest="300m", radius="50km", method="groi", area=area)
    assert area.buffer(1e-6).contains(shapely.Point(answer.reported.lon, answer.reported.lat))
    assert isinstance(answer.guarantee, NoGuarantee)


def test_places_in_a_map_file(town, tmp_path):
    points = gpd.GeoDataFrame(
        {"id": town["id"]}, geometry=gpd.points_from_xy(town["lon"], town["lat"]), crs=4326
    )
    projected = points.to_crs(32648)
    projected[::2].to_file(tmp_path / "places.gpkg", layer="points")
    projected.set_geometry(projected.buffer(5))[1::2].to_file(tmp_path / "places.gpkg", layer="buildings")
    for places in (points, tmp_path / "places.gpkg"):
        answer = hb.nearby(HERE, places, **PAPER, key=KEY)
        assert ids(answer) == exact(town, HERE, 300)
        assert "\\u0000" not in json.dumps(answer.as_dict())
