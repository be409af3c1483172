"""The land, the sea and the coast, from OpenStreetMap's coastline, cut once into a cache of small tiles."""

import logging
import os
from functools import cache
from itertools import chain, islice
from pathlib import Path
from threading import Lock
from zipfile import BadZipFile

import numpy as np
import shapely

from hawksbill.core.arrays import Floats, Ints, Mask
from hawksbill.errors import InputError, require
from hawksbill.regions import shapes
from hawksbill.regions.pieces import Pieces
from hawksbill.regions.shapes import Shape, Shapes
from hawksbill.store.home import home, locked
from hawksbill.store.staging import Staging

CREDIT = "© OpenStreetMap contributors, ODbL"
VERSION = 1

_WORLD = (-180.0, -90.0, 180.0, 90.0)
_LEVELS_DEG = (0.0, 0.004, 0.04)  # the tolerance of each copy: the first is exact, and the rest are for maps
_TILES_AT_ONCE = 500
_FIRST_USE = "Preparing the coastline in %s. This happens once, and can take a minute."
_opening = Lock()


class Tiles:
    """Boxes that cover the Earth, and the land in each as WKB in one mapped file."""

    def __init__(self, folder: Path) -> None:
        with np.load(folder / "index.npz") as index:
            self.boxes: Floats = index["boxes"]
            self.land_share: Floats = index["land_share"]
            self._ends = index["ends"]
        self._bytes = np.memmap(folder / "land.wkb", np.uint8, "r")
        if len(self._bytes) != self._ends[-1]:
            raise ValueError

    def land(self, index: int, level: int = 0) -> Shape:
        at = level * len(self.boxes) + index
        return shapely.from_wkb(self._bytes[self._ends[at] : self._ends[at + 1]].tobytes())

    def valid_land(self, index: int) -> Shape:
        return shapes.joined(shapes.repaired(self.land(index)))

    def sea(self, index: int) -> Shape:
        return shapely.box(*self.boxes[index]).difference(self.valid_land(index))

    def coast(self, index: int) -> Shape:
        return shapely.clip_by_rect(self.valid_land(index).boundary, *self.boxes[index])


def pieces(kind: str) -> Pieces:
    """The polygons of the "land" or the "sea", or the lines of the "coast"."""
    world = tiles()
    some_land, some_sea = world.land_share > 0, world.land_share < 1 - 1e-12
    wanted, make, share = {
        "land": (some_land, world.valid_land, world.land_share),
        "sea": (some_sea, world.sea, 1 - world.land_share),
        "coast": (some_land & some_sea, world.coast, np.zeros_like(world.land_share)),
    }[kind]
    west, south, east, north = world.boxes.T
    middle, half = (south + north) / 2, (north - south) / 2 * share
    bands = np.stack([west, middle - half, east, middle + half], axis=1)
    chosen = np.flatnonzero(wanted)
    return Pieces(world.boxes[chosen], lambda index: make(chosen[index]), bands[chosen])


def outline(south: float, west: float, north: float, east: float, *, tolerance_deg: float) -> list[Floats]:
    """The land in a box, as closed rings of (longitude, latitude), to be filled by the even-odd rule.

    The rings are tiles that meet exactly, so draw them as one path with no stroke.

    For a box across the antimeridian, give an `east` beyond 180 or below `west`: longitudes then run on
    from `west`. Islands smaller than the tolerance are left out. Show `CREDIT` with the map.
    """
    world, east = tiles(), east + 360 * (east < west)
    level = int(np.searchsorted(_LEVELS_DEG, tolerance_deg, "right")) - 1
    left, bottom, right, top = world.boxes.T
    rings = []
    for turn in (-360, 0, 360):
        meets = (right + turn > west) & (left + turn < east) & (top > south) & (bottom < north)
        chosen = np.flatnonzero(meets & (world.land_share > 0))
        land = np.array([world.land(index, level) for index in chosen.tolist()], np.object_)
        parts, tile = shapely.get_parts(land, return_index=True)
        boxes = world.boxes[chosen[tile]]
        shown = _visible(parts, boxes, tolerance_deg)
        parts, boxes = parts[shown], boxes[shown]
        cropped = ((boxes[:, :2] < (west - turn, south)) | (boxes[:, 2:] > (east - turn, north))).any(axis=1)
        edge = shapely.clip_by_rect(shapes.repaired(parts[cropped]), west - turn, south, east - turn, north)
        whole = parts[~cropped]
        if len(whole) and tolerance_deg:
            whole = _simplified(whole, boxes[~cropped], tolerance_deg)
        xy, ring = shapely.get_coordinates(
            shapely.get_rings(shapes.simple_parts([*whole, *edge] or whole)), return_index=True
        )
        if len(xy):
            rings += np.split(xy + np.array([turn, 0]), np.flatnonzero(np.diff(ring)) + 1)
    return rings


def _visible(parts: Shapes, boxes: Floats, tolerance_deg: float) -> Mask:
    """Those that are large enough to see. Smaller ones count if they go on in the next tile."""
    bounds = shapely.bounds(parts)
    size = (bounds[:, 2:] - bounds[:, :2]).max(axis=1)
    shown: Mask = size >= tolerance_deg * np.where((bounds == boxes).any(axis=1), 0.25, 1)
    return shown


def cache_folder() -> Path:
    """In the data folder, unless `HAWKSBILL_CACHE` names a folder that several may share."""
    return Path(os.environ.get("HAWKSBILL_CACHE") or home()).expanduser() / f"coastline-{VERSION}"


def tiles() -> Tiles:
    with _opening:
        return _open()


@cache
def _open() -> Tiles:
    """It is public data and the same in any folder, so a process opens it once."""
    folder = cache_folder()
    try:
        if not (folder / "index.npz").exists():
            # With no handler set up, Python writes a warning to standard error.
            logging.getLogger(__name__).warning(_FIRST_USE, folder)
            with locked(folder):
                if not (folder / "index.npz").exists():
                    build(folder, _world_land())
        return Tiles(folder)
    except OSError as error:
        raise InputError(f"The coastline cache {folder} cannot be used: {error.strerror}.") from None
    except ValueError, KeyError, EOFError, BadZipFile:
        raise InputError(f"The coastline cache is damaged. Delete {folder}, and it is made again.") from None


def _world_land() -> Shapes:
    source = require("roaring_landmask", extra="coast")
    return shapely.get_parts(shapely.from_wkb(source.Shapes.wkb(source.LandmaskProvider.Osm)))


def build(folder: Path, land: Shapes) -> None:
    """Tiles are packed a batch at a time, since all of them at once would more than double the memory."""
    cuts = shapes.cut(land, _WORLD)
    boxes, areas = [], []
    levels: list[list[bytes]] = [[] for _ in _LEVELS_DEG]
    while batch := list(islice(cuts, _TILES_AT_ONCE)):
        boxes.append(np.array([box for box, _ in batch]))
        parts = np.concatenate([held for _, held in batch])
        tile = np.repeat(np.arange(len(batch)), [len(held) for _, held in batch])
        areas.append(np.bincount(tile, shapely.area(parts), len(batch)).astype(np.float64))
        for blobs, tolerance_deg in zip(levels, _LEVELS_DEG, strict=True):
            blobs += _packed(parts, tile, boxes[-1], tolerance_deg)
    every_box, every_blob = np.vstack(boxes), list(chain(*levels))
    with Staging(force=True) as staging:
        np.savez(
            staging.create(folder / "index.npz"),
            boxes=every_box,
            land_share=np.concatenate(areas) / (every_box[:, 2:] - every_box[:, :2]).prod(axis=1),
            ends=np.cumsum([0, *map(len, every_blob)]),
        )
        staging.create(folder / "land.wkb").writelines(every_blob)
        staging.create(folder / "CREDIT.txt").write(f"Coastline {CREDIT}\n".encode())


def _packed(parts: Shapes, tile: Ints, boxes: Floats, tolerance_deg: float) -> list[bytes]:
    """The land of each box, as WKB. `tile` says which box each part is in."""
    shown = _visible(parts, boxes[tile], tolerance_deg)
    parts, tile = parts[shown], tile[shown]
    land = np.full(len(boxes), shapely.MultiPolygon())
    if len(parts):
        simple = _simplified(parts, boxes[tile], tolerance_deg) if tolerance_deg else parts
        shapely.multipolygons(simple, indices=tile, out=land)
    return list(shapely.to_wkb(land))


def _simplified(parts: Shapes, boxes: Floats, tolerance_deg: float) -> Shapes:
    """One vertex for each square of a grid that a shore passes through, and all those on a cut, so tiles still meet."""
    rings, part = shapely.get_rings(parts, return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    box = boxes[part[ring]]
    keep = ((xy == box[:, :2]) | (xy == box[:, 2:])).any(axis=1)
    keep[1:] |= np.diff(np.floor(xy / tolerance_deg), axis=0).any(axis=1)
    starts = np.flatnonzero(np.diff(ring, prepend=-1))
    keep[np.concatenate([starts, starts + 1, starts + 2, starts - 1])] = True  # a ring needs four
    return shapely.polygons(shapely.linearrings(xy[keep], indices=ring[keep]), indices=part)
