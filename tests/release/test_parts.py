import gzip
import os
import pickle
from contextlib import nullcontext
from unittest.mock import Mock

import distributed
import geopandas
import numpy as np
import polars as pl
import pytest
import shapely
from helpers import KEY, run, scattered

import hawksbill as hb
from hawksbill.regions import program
from hawksbill.release import order
from hawksbill.release.parts import folder as directing
from hawksbill.release.parts import tasks

POLICY = '[[rule]]\ntaxon = "Aus bus"\nradius = "10km"\n[default]\npublish = "exact"\n'


def sightings(rows=1200):
    columns = {"id": range(rows), "species": "Gus hus", "locality": "Heron Gully"}
    return scattered(rows, **columns, count=lambda frame, rng: rng.permutation(rows))


def split(frame, folder, suffix="parquet", parts=6):
    folder.mkdir(parents=True)
    (folder / "_SUCCESS").touch()
    for number, part in enumerate(frame.iter_slices(len(frame) // parts)):
        getattr(part, f"write_{suffix}")(folder / f"Heron-{number}.{suffix}")
    return folder


def read(folder):
    paths = sorted(folder.iterdir())
    assert all(path.name.startswith("part-") for path in paths)
    return pl.concat((pl.read_csv if ".csv" in path.name else pl.read_parquet)(path) for path in paths)


def protect(data, output=None, **options):
    return hb.protect(
        data, output, **({"key": KEY} if "policy" in options else {"key": KEY, "radius": "1km"}) | options
    )


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_folder_gives_the_rows_of_the_whole_table(tmp_path, suffix):
    release = protect(split(sightings(), tmp_path / "in", suffix), tmp_path / "out")
    assert read(tmp_path / "out").equals(protect(sightings()).data)
    assert release.tables[0].rows == 1200
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out", "out.statement.md"]


def test_one_plan_covers_a_column_that_is_harmless_within_each_part(tmp_path):
    part = np.arange(1200) // 200
    frame = scattered(1200, q7=lambda f, rng: rng.normal(100 * part, 30)).with_columns(pl.col("lat") + part)
    assert "q7" in protect(frame[:200]).data.columns
    protect(split(frame, tmp_path / "in"), tmp_path / "out")
    assert "q7" not in read(tmp_path / "out").columns


def test_parts_that_are_regions_are_mixed(tmp_path, monkeypatch):
    monkeypatch.setattr(order, "BUCKET_BYTES", 100_000)
    strips = pl.concat(
        part.sample(fraction=1, shuffle=True, seed=0) for part in sightings().sort("lat").iter_slices(200)
    )
    protect(split(strips, tmp_path / "in"), tmp_path / "out")
    published = read(tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) > 1
    assert published.sort("count").equals(protect(strips).data.sort("count"))
    assert abs(np.corrcoef(published["lat"], np.arange(1200))[0, 1]) < 0.12


def test_folder_names_become_columns_and_are_treated_like_them(tmp_path):
    for year in (2020, 2021):
        split(scattered(seed=year), tmp_path / f"in/year={year}/county=Heron%20Gully", parts=1)
    assert run("protect", tmp_path / "in", "-o", tmp_path / "out", "--radius", "1km").exit_code == 0
    published = read(tmp_path / "out")
    assert set(published["year"]) == {"2020", "2021"}
    assert "county" not in published.columns


def test_a_rerun_finishes_the_remaining_parts_unless_the_settings_changed(tmp_path, monkeypatch):
    folder, done, publish = split(sightings(), tmp_path / "in"), [], tasks.Publication.__call__

    def crash_at(count):
        def call(self, task):
            if len(done) == count:
                raise KeyboardInterrupt
            done.append(task)
            return publish(self, task)

        done.clear()
        monkeypatch.setattr(tasks.Publication, "__call__", call)

    for radius, remaining in (("1km", 2), ("2km", 6)):
        crash_at(4)
        with pytest.raises(KeyboardInterrupt):
            protect(folder, tmp_path / radius)
        assert not (tmp_path / radius).exists()
        crash_at(None)
        assert protect(folder, tmp_path / radius, radius=radius).tables[0].rows == 1200
        assert len(done) == remaining
        assert read(tmp_path / radius).equals(protect(sightings(), radius=radius).data)


def test_a_local_cluster_reports_a_bad_row(tmp_path):
    frame = sightings()
    frame[700, "lat"] = 123.456
    result = run(
        "protect", split(frame, tmp_path / "in"), "-o", tmp_path / "out", "--radius=1km", "--scheduler=local"
    )
    assert result.exit_code == 2
    assert "Heron-3.parquet, row 101" in result.stderr


def test_a_cluster_links_rows_across_parts_and_survives_a_killed_worker(tmp_path):
    frame = sightings(4800).with_columns(animal_id=pl.col("id") % 100)
    frame[4799, "species"] = "Aus bus"
    folder = split(frame, tmp_path / "in", parts=24)
    (policy := tmp_path / "policy.toml").write_text(POLICY)
    protect(folder, tmp_path / "alone", policy=policy)

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        victim, killed = min(client.run(os.getpid).values()), []

        def kill_mid_run(stage, done, total):
            if stage == "Protecting" and not killed:
                os.kill(victim, 9)
                killed.append(done < total)

        protect(
            folder,
            tmp_path / "out",
            policy=policy,
            scheduler=cluster.scheduler_address,
            progress=kill_mid_run,
        )
    assert killed == [True]
    published = read(tmp_path / "out")
    assert published.equals(read(tmp_path / "alone"))
    assert published["coordinateUncertaintyInMeters"].count() == 48


@pytest.fixture
def pickling(monkeypatch):
    """Every task and result is copied, as for another process."""

    def copied(value):
        return pickle.loads(pickle.dumps(value))

    def run(work, items):
        return (copied(copied(work)(copied(item))) for item in items)

    monkeypatch.setattr(directing, "workers", lambda scheduler: nullcontext(run if scheduler else map))


@pytest.mark.parametrize("scheduler", [None, "elsewhere"])
def test_the_optimal_matrix_is_solved_once(tmp_path, monkeypatch, pickling, scheduler):
    solved, solve = [], program.solve
    monkeypatch.setattr(program, "solve", lambda *given: solved.append(1) or solve(*given))
    options = {"within": sightings()[:8, ["lat", "lon"]], "move": "optimal"}
    protect(split(sightings(), tmp_path / "in"), tmp_path / "out", scheduler=scheduler, **options)
    assert len(solved) == 1
    assert read(tmp_path / "out").equals(protect(sightings(), **options).data)


def test_parts_are_taken_for_a_release_together_or_not_at_all(tmp_path):
    published = protect(sightings()).data
    assert protect(split(published, tmp_path / "again"), dry_run=True).tables[0].rows_published_before == 1200
    published[1100, "lat"] = sightings()[1100, "lat"]
    assert protect(split(published, tmp_path / "not"), dry_run=True).tables[0].rows_published_before == 0


@pytest.mark.parametrize("suffix", ["parquet", "csv", "csv.gz"])
def test_an_export_with_empty_parts_and_notes_is_still_one_table(tmp_path, suffix):
    (folder := tmp_path / "in").mkdir()
    for number, part in enumerate([pl.DataFrame(), sightings(0), *sightings().iter_slices(400)]):
        path = folder / f"Heron-{number}.{suffix}"
        if suffix == "parquet":
            part.write_parquet(path.with_suffix(""))
        else:
            text = part.write_csv().encode()
            path.write_bytes(gzip.compress(text) if suffix == "csv.gz" else text)
    (folder / "rights.txt").write_text("Dataset: Heron Gully\nRights: CC0\n")
    release = protect(folder, tmp_path / "out")
    assert release.left_out == ["1 other file in the folder"]
    assert read(tmp_path / "out").equals(protect(sightings()).data)


def as_parts(folder, *frames):
    folder.mkdir()
    for number, frame in enumerate(frames):
        frame.write_parquet(folder / f"part-{number}-Heron.snappy.parquet")
    return folder


def test_parts_whose_columns_differ_come_out_with_the_same_ones(tmp_path):
    old, new = sightings().iter_slices(600)
    old = old.with_columns(pl.col("count").cast(pl.Int32))
    new = new.select(reversed(new.columns)).with_columns(sex=pl.lit("male"))
    protect(as_parts(tmp_path / "in", old, new), tmp_path / "out")
    assert read(tmp_path / "out").equals(protect(pl.concat([old, new], how="diagonal_relaxed")).data)


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (sightings().drop("lat", "lon"), "lacks the columns 'lat' and 'lon'"),
        (sightings().drop("species"), "lacks a column that the policy asks about"),
        (sightings().with_columns(count=pl.lit(["many"])), "column 'count': its type"),
    ],
)
def test_a_part_that_cannot_join_the_others_is_named(tmp_path, odd, message):
    (policy := tmp_path / "policy.toml").write_text(POLICY)
    with pytest.raises(hb.InputError, match=f"part-1-Heron.*{message}"):
        protect(as_parts(tmp_path / "in", sightings(), odd), tmp_path / "out", policy=policy)


def test_a_table_with_a_log_of_deleted_rows_is_refused(tmp_path):
    (split(sightings(), tmp_path / "in") / "_delta_log").mkdir()
    with pytest.raises(hb.InputError, match="Delta Lake"):
        protect(tmp_path / "in", tmp_path / "out")


def test_a_shuffle_of_two_encodings_keeps_every_letter(tmp_path):
    (folder := tmp_path / "in").mkdir()
    names = {"cp1252": "Tortue imbriquée à écailles", "utf-8": "玳瑁"}
    for encoding, name in names.items():
        text = sightings().sort("lat").with_columns(species=pl.lit(name)).write_csv()
        (folder / f"{encoding}.csv").write_text(text, encoding=encoding)
    protect(folder, tmp_path / "out")
    assert set(read(tmp_path / "out")["species"]) == set(names.values())


def test_a_rerun_in_another_region_starts_afresh(tmp_path, monkeypatch):
    folder, boxes = (
        split(sightings(), tmp_path / "in"),
        [shapely.box(100, 0, 104, 4), shapely.box(100, 0, 102, 4)],
    )
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(directing, "_tidy", Mock(side_effect=KeyboardInterrupt))
        protect(folder, tmp_path / "out", within=boxes[0], move="nearest")
    protect(folder, tmp_path / "out", within=boxes[1], move="nearest")
    assert read(tmp_path / "out").equals(protect(sightings(), within=boxes[1], move="nearest").data)


def test_a_cluster_refuses_a_part_whose_links_are_too_many(tmp_path, monkeypatch, pickling):
    monkeypatch.setattr(tasks, "MOST_ROWS_SENT", 199)
    (policy := tmp_path / "policy.toml").write_text(POLICY)
    folder = split(sightings(), tmp_path / "in")
    assert protect(folder, policy=policy, dry_run=True).tables[0].rows == 1200
    with pytest.raises(hb.InputError, match="over 199 rows"):
        protect(folder, policy=policy, dry_run=True, scheduler="elsewhere")


def test_parts_of_a_map_are_protected_and_shuffled(tmp_path):
    frame = sightings().sort("lat").to_pandas()
    points = geopandas.points_from_xy(frame.pop("lon"), frame.pop("lat"), crs=4326)
    whole = geopandas.GeoDataFrame(frame, geometry=points)
    (tmp_path / "in").mkdir()
    for start in (0, 600):
        whole[start : start + 600].to_parquet(tmp_path / f"in/{start}.parquet", index=False)
    assert protect(tmp_path / "in", tmp_path / "out").tables[0].reordered
    assert set(geopandas.read_parquet(tmp_path / "out").geometry) == set(protect(whole).data.geometry)
