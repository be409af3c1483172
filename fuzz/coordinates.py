"""Known points, typed in many ways. Each must be read as that point, or refused.

Polars' patterns give no coverage signal, so the input only seeds a generator of tables.
"""

import random
import re

import polars as pl

from fuzz.target import Target
from hawksbill.formats.frames import FrameTable
from hawksbill.formats.locate import Layout, find_position

ROWS = 200
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
MARKS = [
    *("°|'|\"", "° |' |\"", "º|’|”", "°|′|″", "°|'|''", "˚|´|´´", "*|'|", "o|'|\"", " | |", ":|:|", "-|-|", "_|_|"),
    *("d|m|s", "d |m |s", " d | m | s", "D|M|S", "D |M |S", " deg | min | sec", " deg | min | s", "度|分|秒"),
]  # fmt: skip
SIDES = [
    "{sign}{0}",
    "{sign} {0}",
    "{0}{letter}",
    "{0} {letter}",
    "{letter}{0}",
    "{letter} {0}",
    "{0} {word}",
]
WORDS = {"N": ["north", "Norte"], "S": ["South", "sur"], "E": ["East", "Este"], "W": ["west", "Oeste"]}
PAIRS = [
    *("{y}, {x}", "{y},{x}", "{y} {x}", "{y}; {x}", "{y}/{x}", "({y}, {x})", "geo:{y},{x}", "{y}\t{x}"),
    *("lat: {y}, lon: {x}", "lon={x} lat={y}", "x: {x}; y: {y}", "(Long: {x}, Lat: {y})", "{x}, lat: {y}"),
]  # fmt: skip
GEOMETRIES = ["POINT ({x} {y})", "SRID=4326;POINT({x} {y})", '{{"type": "Point", "coordinates": [{x}, {y}]}}']


def angle(rng: random.Random, letters: str, mark: str) -> tuple[str, float]:
    """An angle as text, and its value. Small and whole numbers are the easiest to mistake."""
    parts = [rng.randrange(rng.choice([3, 10, 60])) for _ in range(rng.randint(1, 3))]
    texts = [f"{part:0{rng.choice([1, 2])}}" for part in parts]
    texts[-1] += rng.choice(["", ".5", f".{rng.randrange(10**5)}"])
    size = sum(float(text) / 60**at for at, text in enumerate(texts))
    letter, marks = rng.choice(letters), rng.choice(MARKS).split("|")
    negative, side = letter == letters[1], rng.choice(SIDES)
    if len(texts) > 1 and rng.random() < 0.1:
        marks, side = [letter, "'", ""], "{0}"
    if marks[len(texts) - 1] in " :-_" or (rng.random() < 0.3 and "S" not in marks):
        marks[len(texts) - 1] = ""
    body = "".join(text.replace(".", mark) + after for text, after in zip(texts, marks, strict=False))
    sign = rng.choice("-−–") if negative else rng.choice(["", "+"])
    text = side.format(body, sign=sign, letter=letter, word=rng.choice(WORDS[letter]))
    return text, -size if negative else size


def length(rng: random.Random, letter: str, mark: str) -> tuple[str, float]:
    size = rng.randrange(10 ** rng.randint(4, 7)) + rng.choice([0, 0, 0.25])
    group = rng.choice(["", " ", "'", "\u202f", "," if mark == "." else "."])
    text = f"{size:,.2f}".removesuffix(".00").translate({ord(","): group, ord("."): mark})
    return rng.choice(["{0}", "{0} m", "{0}m{1}", "{1} {0}"]).format(text, letter), size


def pair(rng: random.Random, y: str, x: str) -> str:
    """Not "1,5 30" for 1 and 5°30', nor any other cell that a person would misread too."""
    shape = rng.choice(PAIRS if re.search("[^-0-9.]", y + x) else PAIRS + GEOMETRIES)
    unclear = "{y},{x}" in shape and (len((y + x).split()) == 2 or bool(re.search(r",\d{3}", y + x)))
    unclear |= bool(re.match("[NS]", y) and re.search("[0-9][EW][0-9]", x))
    return (PAIRS[0] if unclear else shape).format(y=y, x=x)


def readings(cells: dict[str, list[str]], *, mark: str, crs: str | None) -> list[tuple[float, float] | None]:
    """None for a row that is refused. The layout is settled by the first row, which is plain."""
    table = FrameTable("cells", pl.DataFrame(cells))
    table.decimal_comma = mark == ","
    position = find_position(table, table.frame.head(1), Layout(crs=crs, hemisphere=None if crs else "NE"))
    y, x = position.readings(table.frame)
    refused = y.no_side | x.no_side | ~(abs(y.values) + abs(x.values) < (1e8 if crs else 270))
    return [None if bad else point for bad, *point in zip(refused, y.values, x.values, strict=True)][1:]


def check(data: bytes) -> None:
    rng = random.Random(data)
    mark, crs, in_one = rng.choice(".,"), rng.choice([None, None, "EPSG:28992"]), rng.random() < 0.5
    typed, axes, plain = (length, "NE", "463000") if crs else (angle, ("NS", "EW"), "+1°30'")
    rows = [[typed(rng, axis, mark) for axis in axes] for _ in range(ROWS)]
    ys, xs = ([plain, *(row[axis][0] for row in rows)] for axis in (0, 1))
    cells = {"y": ys, "x": xs}
    if in_one:
        first = rng.choice(PAIRS[:5]).format(y=plain, x=plain)
        cells = {"lat_lon": [first, *(pair(rng, y, x) for (y, _), (x, _) in rows)]}
    found = readings(cells, mark=mark, crs=crs)
    wide = {name: [cell.translate(WIDE) for cell in column] for name, column in cells.items()}
    for at, (point, ((_, y), (_, x))) in enumerate(zip(found, rows, strict=True), 1):
        right = not point or abs(point[0] - y) + abs(point[1] - x) < 1e-9
        assert right, f"misread: {[column[at] for column in cells.values()]} as {point}, not {y, x}"
    for at, (point, other) in enumerate(zip(found, readings(wide, mark=mark, crs=crs), strict=True), 1):
        assert point == other, f"full width differs: {[column[at] for column in cells.values()]}"


TARGETS = {"coordinates": Target(check, lambda: [b"0"])}
