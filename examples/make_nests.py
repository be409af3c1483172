"""Writes melaka-nests.csv: made-up hawksbill nests along the coast at Padang Kemunting, Melaka."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

STRETCHES = {  # the two ends of each
    "North beach": ((2.3316, 102.0649), (2.3402, 102.0579)),
    "Hatchery beach": ((2.3140, 102.0728), (2.3222, 102.0701)),
    "South beach": ((2.2956, 102.0791), (2.3050, 102.0759)),
}
NOTES = ["", "", "under sea lettuce", "20 m from the jetty", "monitor lizard tracks nearby"]


def nests(count):
    rng = random.Random(1)
    for number, day in enumerate(sorted(rng.choices(range(150), k=count)), 1):
        beach = rng.choice(list(STRETCHES))
        along = rng.random()
        lat, lon = (
            a + along * (b - a) + rng.gauss(0, 0.0001) for a, b in zip(*STRETCHES[beach], strict=True)
        )
        eggs = rng.randint(85, 170)
        yield {
            "nest_id": f"PK-{number:03}",
            "species": "Eretmochelys imbricata",
            "date": date(2026, 4, 1) + timedelta(day),
            "latitude": f"{lat:.6f}",
            "longitude": f"{lon:.6f}",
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
