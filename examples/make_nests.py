"""Writes melaka-nests.csv: made-up hawksbill nests along the coast at Padang Kemunting, Melaka."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

BEACH = (2.3161, 102.0704)
STRETCHES = {"North beach": 0.022, "Hatchery beach": 0.0, "South beach": -0.02}  # degrees along the coast
NOTES = ["", "", "under sea lettuce", "20 m from the jetty", "monitor lizard tracks nearby"]


def nests(count):
    rng = random.Random(1)
    for number, day in enumerate(sorted(rng.choices(range(150), k=count)), 1):
        beach = rng.choice(list(STRETCHES))
        along = STRETCHES[beach] + rng.uniform(-0.006, 0.006)
        eggs = rng.randint(85, 170)
        yield {
            "nest_id": f"PK-{number:03}",
            "species": "Eretmochelys imbricata",
            "date": date(2026, 4, 1) + timedelta(day),
            "latitude": f"{BEACH[0] + 0.6 * along + rng.gauss(0, 0.0001):.6f}",
            "longitude": f"{BEACH[1] - 0.8 * along + rng.gauss(0, 0.0001):.6f}",
            "beach": beach,
            "turtle_tag": f"MY{rng.randint(4100, 4140)}",
            "eggs": eggs,
            "hatched": round(eggs * rng.uniform(0.4, 0.95)),
            "notes": rng.choice(NOTES),
        }


if __name__ == "__main__":
    rows = list(nests(120))
    with Path(__file__).with_name("melaka-nests.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
