"""Writes a made-up town: phone-trace.csv, three days of one phone, and cafes.csv."""

import csv
import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

HOME, WORK, CLINIC = (2.2210, 102.2350), (2.2530, 102.2830), (2.2050, 102.2700)
DAY = [(0, HOME), (480, HOME), (520, WORK), (1020, WORK), (1060, HOME), (1440, HOME)]  # minute, place
CLINIC_DAY = [*DAY[:4], (1050, CLINIC), (1110, CLINIC), (1140, HOME), DAY[-1]]
STEP_MINUTES = 5


def fixes(rng):
    for number, day in enumerate([DAY, CLINIC_DAY, DAY]):
        midnight = datetime(2026, 6, 1 + number, tzinfo=UTC)
        for (start, here), (end, there) in pairwise(day):
            for minute in range(start, end, STEP_MINUTES):
                share = (minute - start) / (end - start)
                lat, lon = (
                    a + share * (b - a) + rng.gauss(0, 0.00007) for a, b in zip(here, there, strict=True)
                )
                yield f"{midnight + timedelta(minutes=minute):%Y-%m-%dT%H:%M:%SZ}", f"{lat:.5f}", f"{lon:.5f}"


def cafes(rng):
    for number in range(1, 201):
        yield f"Cafe {number}", f"{HOME[0] + rng.gauss(0, 0.008):.5f}", f"{HOME[1] + rng.gauss(0, 0.008):.5f}"


def write(name, header, rows):
    with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    write("phone-trace.csv", ["time", "lat", "lon"], fixes(random.Random(1)))
    write("cafes.csv", ["name", "lat", "lon"], cafes(random.Random(2)))
