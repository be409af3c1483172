"""Takes page.png: the page with the example loaded. Its preview is random, so each picture differs."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright


def photograph(page):
    page.get_by_role("button", name="Load the example").click()
    page.get_by_label("On land").check()
    page.get_by_text("OpenStreetMap").wait_for(timeout=180_000)
    page.wait_for_selector("#figures[aria-busy=false]")
    page.get_by_text("Show all").click()
    page.wait_for_timeout(1500)  # for the coast of the final view
    page.evaluate("scrollTo(0, 0)")
    page.screenshot(path=Path(__file__).with_suffix(".png"))


def main():
    command = [sys.executable, "-m", "hawksbill", "ui", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server,
        sync_playwright() as tools,
    ):
        try:
            browser = tools.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 752}, device_scale_factor=1.5)
            page.goto(server.stdout.readline().strip())
            photograph(page)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
