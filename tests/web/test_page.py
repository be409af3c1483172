"""The page in a browser, against the real server."""

import base64
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import shapely
from browser import chromium, tab  # noqa: F401
from helpers import read_rows, run, scattered
from playwright.sync_api import expect

import hawksbill as hb
from hawksbill.regions import coast

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, base64]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
  document.getElementById("drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def ui(start, tab, tmp_path_factory, monkeypatch):  # noqa: F811
    """The page. In no test may it ask another host for anything, or log an error."""
    monkeypatch.setenv("HAWKSBILL_CACHE", str(tmp_path_factory.mktemp("cache")))
    coast.build(
        coast.cache_folder(), np.array([shapely.box(102.07, 1, 104, 4)])
    )  # the real one is slow to cut
    expect.set_options(timeout=30_000)
    server = start()
    tab.page.goto(server.address)
    yield tab.page
    assert not tab.errors
    assert all(address.startswith((f"{server.origin}/", "data:")) for address in tab.requests)


def drop(page, name, content):
    page.evaluate(DROP, [name, base64.b64encode(content).decode()])


def save(page, folder, control):
    with page.expect_download() as saving:
        page.get_by_text(control).click()
    saving.value.save_as(path := folder / saving.value.suggested_filename)
    return path


def draw(page, *corners):
    """Each corner is a share of the map's width and height."""
    frame = page.locator(".hb-map-frame")
    box = frame.bounding_box()
    for x, y in corners:
        frame.click(position={"x": x * box["width"], "y": y * box["height"]})
    page.get_by_role("button", name="Finish").click()


def test_upload_radius_region_and_download_equal_the_command_line(ui, tmp_path, monkeypatch):
    table = scattered(80, spread=0.05, species=MARKUP, **{MARKUP: "x", "eggs": range(80)})
    table.write_csv(nests := tmp_path / f"{MARKUP}.csv")
    ui.set_input_files("#files", nests)
    expect(ui.locator("#map")).to_have_attribute("data-radius", "1km")
    pixels = "document.querySelector('.hb-points').toDataURL()"
    before = ui.evaluate(pixels)
    ui.get_by_role("slider").press("ArrowLeft")
    expect(ui.locator("#map")).to_have_attribute("data-radius", "750m")
    assert ui.evaluate(pixels) != before

    ui.get_by_label("In a region that I draw").check()
    draw(ui, (0.49, 0.49), (0.51, 0.49), (0.5, 0.52))
    expect(ui.locator("#region-problem")).to_contain_text("would give the true locations away")
    ui.get_by_text("Draw it again").click()
    draw(ui, (0.1, 0.2), (0.95, 0.2), (0.95, 0.92), (0.1, 0.88))
    expect(ui.locator("#region-note")).to_contain_text("to search")
    ui.get_by_label(MARKUP, exact=True).select_option("Keep")
    ui.get_by_label("eggs", exact=True).select_option("Withhold")

    downloads = tmp_path / "downloads"
    files = [
        save(ui, downloads, control) for control in ("Protect, check and download", "Save its statement")
    ]
    expect(ui.locator("#verdict")).to_contain_text("Passed")
    assert {MARKUP, "eggs"} & set(read_rows(files[0])[0]) == {MARKUP}
    save(ui, tmp_path, "Save the drawn region")
    monkeypatch.chdir(tmp_path)
    command = shlex.split(ui.inner_text("#command"))
    assert "--within" in command
    assert run(*command[1:]).exit_code == 0
    assert [file.read_bytes() for file in files] == [Path(file.name).read_bytes() for file in files]
    assert ui.inner_text("#data-name") == nests.name
    expect(ui.locator("main img")).to_have_count(0)

    ui.get_by_role("slider").press("ArrowLeft")
    expect(ui.locator("#result")).to_be_hidden()


def test_a_picker_a_failing_audit_and_quitting(ui):
    table = scattered(80, spread=0.1).select(
        start_lat="lat", start_lon="lon", end_lat=pl.col("lat") + 0.2, end_lon=pl.col("lon") - 0.1
    )
    downloads = []
    ui.on("download", lambda download: downloads.append(download))
    drop(ui, "trips.csv", table.write_csv().encode())
    ui.get_by_role("button", name="start_lat and start_lon").click()
    for column in ("end_lat", "end_lon"):
        ui.get_by_label(column, exact=True).select_option("Keep")
    ui.get_by_text("Protect, check and download").click()
    expect(ui.locator("#verdict")).to_contain_text("Do not publish this")
    expect(ui.locator("#verdict")).to_contain_text("end_lat")
    expect(ui.locator("#verdict")).to_be_in_viewport()
    ui.get_by_role("button", name="Quit").click()
    expect(ui.get_by_text("Hawksbill has stopped")).to_be_visible()
    assert not downloads


def test_each_message_has_the_field_that_settles_it(ui, tmp_path):
    with (big := tmp_path / "big.csv").open("wb") as file:
        file.truncate(201 * 10**6)
    ui.set_input_files("#files", big)
    expect(ui.locator("#data-problem")).to_contain_text("up to 200 MB")

    drop(ui, "utm.csv", b"easting,northing\n681200,3535287\n681900,3535900\n")
    ui.get_by_label("Coordinate system").fill("UTM 12N")
    expect(ui.get_by_label("Hemisphere")).to_be_hidden()
    ui.keyboard.press("Enter")
    expect(ui.locator("#data-facts")).to_contain_text("2 records")

    drop(ui, "minutes.csv", "lat,lon\n48°51.2',123°29.1'\n48°52.2',123°28.1'\n48°52.2',\n".encode())
    ui.get_by_label("Hemisphere").select_option("North and west")
    ui.get_by_text("Read it this way").click()
    ui.get_by_label("Leave unreadable rows").check()
    ui.get_by_text("Read it this way").click()
    expect(ui.locator("#data-facts")).to_contain_text("3 records, 1 with no position")

    ui.get_by_label("Radius", exact=True).fill("500")
    ui.keyboard.press("Enter")
    expect(ui.locator("#radius-problem")).to_contain_text("The radius must be a number")


def test_a_typed_coordinate_and_the_example_by_keyboard(ui):
    ui.get_by_label("Or type one coordinate").fill("102.0704, 2.3161")
    ui.keyboard.press("Enter")
    expect(ui.locator("#typed-problem")).to_contain_text("latitude is out of range")
    ui.get_by_label("Or type one coordinate").fill("2.3161, 102.0704")
    ui.keyboard.press("Enter")
    ui.get_by_text("Protect, check and download").click()
    expect(ui.locator("#point")).to_have_text("{}, {}".format(*hb.perturb(2.3161, 102.0704, radius="1km")))

    ui.get_by_text("Use other data").press("Enter")
    ui.get_by_text("Load the example").press("Enter")
    expect(ui.locator("#data-facts")).to_contain_text("120 records")
    expect(ui.locator("#miss")).to_contain_text("higher is safer")
    ui.get_by_text("Protect, check and download").press("Enter")
    expect(ui.locator("#verdict")).to_contain_text("typically missed by only")  # nests in a colony
    ui.get_by_label("In a region that I draw").press("Space")
    ui.locator(".hb-map-frame").focus()
    for arrow in ("Shift+ArrowUp", "Shift+ArrowLeft", "Shift+ArrowDown"):
        ui.keyboard.press(arrow)
        ui.wait_for_timeout(100)
        expect(ui.locator(".leaflet-pan-anim")).to_have_count(0)
        ui.keyboard.press("Space")
    expect(ui.get_by_role("button", name="Finish")).to_be_enabled()
    ui.keyboard.press("Enter")
    expect(ui.get_by_text("Draw it again")).to_be_focused()


def test_the_real_hawksbill_file_needs_no_typing(ui, real_data, tmp_path):
    source = real_data / "tables" / "gbif-hawksbill.csv"
    drop(ui, source.name, source.read_bytes())
    saved = save(ui, tmp_path, "Protect, check and download")
    assert run("protect", source, "-o", tmp_path / "same.csv", "--radius", "1km").exit_code == 0
    assert saved.read_bytes() == (tmp_path / "same.csv").read_bytes()
