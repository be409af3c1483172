"""How soon the page's map is redrawn after a change of radius, with 100,000 points."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from samples import sightings
from timing import Timing, print_row

ROWS = 100_000
# From the slider's event to the frame after the one that shows the new points.
REDRAW = """(step) => new Promise((done) => {
  const slider = document.getElementById("slider"), start = performance.now();
  const painted = () => requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));
  new MutationObserver(painted).observe(document.getElementById("map"), { attributeFilter: ["data-radius"] });
  slider.value = step;
  slider.dispatchEvent(new Event("input"));
})"""


def settle(page):
    page.wait_for_selector("#work:has(#figures[aria-busy=false]):has(#columns[aria-busy=false])")


def redraws(page, name, pause):
    seconds = []
    for step in range(6, 12):
        pause(page)
        seconds.append(page.evaluate(REDRAW, step))
    print_row(f"redraw, {name}: median", Timing(statistics.median(seconds)))
    print_row(f"redraw, {name}: slowest", Timing(max(seconds)))


def measure(page, table):
    start = time.perf_counter()
    page.set_input_files("#files", table)
    page.wait_for_selector("#map[data-radius]")
    print_row("from drop to map", Timing(time.perf_counter() - start))
    page.get_by_text("Loading the coastline").wait_for(state="detached")
    redraws(page, "at rest", settle)
    redraws(page, "every 0.6 s", lambda page: page.wait_for_timeout(600))
    page.get_by_label("At sea").check()
    redraws(page, "a sample at sea", settle)
    page.get_by_label("Anywhere").check()
    settle(page)
    start = time.perf_counter()
    page.click("#make")
    page.wait_for_selector("#verdict")
    print_row("protect and audit", Timing(time.perf_counter() - start))


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        sightings(ROWS).write_csv(table := Path(folder, "sightings.csv"))
        command = [sys.executable, "-m", "hawksbill", "ui", "--no-browser"]
        environment = os.environ | {"HAWKSBILL_HOME": folder}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1440, "height": 900})
                page.set_default_timeout(120_000)
                page.goto(server.stdout.readline().strip())
                print(f"{ROWS:,} points")
                measure(page, table)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
