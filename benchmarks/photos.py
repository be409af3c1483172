"""Protecting a folder of 1,000 geotagged JPEGs, beside `exiftool -all=`, which only strips them."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from timing import print_row, time_call

import hawksbill as hb


def make_photos(folder, count):
    """One megapixel each, with a geotag and a time of its own."""
    rng = np.random.default_rng(0)
    image = Image.fromarray(rng.integers(0, 256, (108, 144, 3), np.uint8)).resize((1152, 864))
    folder.mkdir()
    for number in range(count):
        exif = Image.Exif()
        lat, lon = ((whole, *rng.integers(0, 60, 2).tolist()) for whole in (2, 102))
        exif[0x8825] = {1: "N", 2: lat, 3: "E", 4: lon}
        exif[0x8769] = {0x9003: f"2024:03:09 21:{number // 60 % 60:02}:{number % 60:02}"}
        image.save(folder / f"{number:05}.jpg", exif=exif)


def main(count=1000):
    with tempfile.TemporaryDirectory() as name:
        photos, output, stripped = (Path(name, part) for part in ("photos", "output", "stripped"))
        make_photos(photos, count)
        ours = time_call(lambda: hb.protect(photos, output, radius="1km", key=bytes(range(32))), repeat=1)
        assert len(list(output.iterdir())) == count
        strip = [shutil.which("exiftool"), "-q", "-all=", "-o", f"{stripped}/", photos]
        floor = time_call(lambda: subprocess.run(strip, check=True), repeat=1)
    print_row(f"protect {count:,} photos", ours, items=count)
    print_row("exiftool -all=", floor, ours=ours, items=count)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
