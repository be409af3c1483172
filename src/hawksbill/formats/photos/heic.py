"""The main image of a HEIC, with its tiles and transparency, and without the items beside it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from hawksbill.formats.photos.parsing import Budget, Cursor, Unfit

_BRANDS = (b"heic", b"heix", b"mif1")
_CODED, _DERIVED = (b"hvc1",), (b"grid", b"iden", b"iovl")
_PROPERTIES = b"hvcC ispe colr pixi irot imir clap pasp auxC clli mdcv".split()
_ALPHA = (b"urn:mpeg:hevc:2015:auxid:1\0", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0")
_UNUSUAL = "is an unusual kind of HEIC (export it as a JPEG)"

_Box = tuple[bytes, bytes]  # type and body


@dataclass(repr=False)
class _Item:
    type: bytes
    hidden: int
    data: bytes = b""
    properties: list[tuple[_Box, int]] = field(default_factory=list)  # each with whether it is essential
    references: dict[bytes, list[int]] = field(default_factory=dict)


def is_one(data: bytes) -> bool:
    return data[4:8] == b"ftyp" and data[8:12] in _BRANDS


def bare(data: bytes) -> bytes:
    meta = dict(_boxes(next((body for kind, body in _boxes(data) if kind == b"meta"), b"")[4:]))
    items = dict(_items(meta[b"iinf"]))
    _read_data(meta[b"iloc"], items, stores=(data, meta.get(b"idat", b"")))
    _read_properties(meta[b"iprp"], items)
    _read_references(meta.get(b"iref", bytes(4)), items)
    main = int.from_bytes(meta[b"pitm"][4:])
    kept = _needed(main, items)
    head = _box(b"ftyp", data[8:12], bytes(4), b"mif1", b"heix" if data[8:12] == b"heix" else b"heic")
    start = len(head) + len(_meta(main, kept, 0)) + 8
    pixels = (item.data for item in kept.values() if item.type in _CODED)
    return head + _meta(main, kept, start) + _box(b"mdat", *pixels)


def _boxes(data: bytes) -> Iterator[_Box]:
    cursor = Cursor(data)
    while cursor.left:
        size, kind = cursor.number(4), cursor.take(4)
        yield kind, cursor.take(cursor.number(8) - 16 if size == 1 else size - 8 if size else cursor.left)


def _items(iinf: bytes) -> Iterator[tuple[int, _Item]]:
    for _, body in _boxes(iinf[8 if iinf[0] else 6 :]):
        cursor = Cursor(body, 4)
        number, _protection = cursor.number(4 if body[0] > 2 else 2), cursor.number(2)
        yield number, _Item(cursor.take(4), hidden=body[3] & 1)


def _read_data(iloc: bytes, items: dict[int, _Item], *, stores: tuple[bytes, bytes]) -> None:
    version, cursor, budget = iloc[0], Cursor(iloc, 6), Budget(stores[0])
    (offset_size, length_size), (base_size, index_size) = divmod(iloc[4], 16), divmod(iloc[5], 16)
    id_size = 4 if version > 1 else 2
    for _ in range(cursor.number(id_size)):
        item, store = items[cursor.number(id_size)], stores[cursor.number(2) if version else 0]
        _file, base, pieces = cursor.number(2), cursor.number(base_size), []
        for _ in range(cursor.number(2)):
            cursor.take(index_size if version else 0)
            pieces.append(budget.cut(store, base + cursor.number(offset_size), cursor.number(length_size)))
        item.data = b"".join(pieces)


def _read_properties(iprp: bytes, items: dict[int, _Item]) -> None:
    properties = list(_boxes(dict(_boxes(iprp))[b"ipco"]))
    for ipma in (body for kind, body in _boxes(iprp) if kind == b"ipma"):
        cursor, size = Cursor(ipma, 4), 1 + (ipma[3] & 1)
        for _ in range(cursor.number(4)):
            item = items.get(cursor.number(4 if ipma[0] else 2))  # a group of items has properties too
            for _ in range(cursor.number(1)):
                essential, index = divmod(cursor.number(size), 1 << (8 * size - 1))
                if item and index:
                    item.properties.append((properties[index - 1], essential))


def _read_references(iref: bytes, items: dict[int, _Item]) -> None:
    size = 4 if iref[0] else 2
    for kind, body in _boxes(iref[4:]):
        if kind in (b"dimg", b"auxl", b"prem"):
            cursor = Cursor(body)
            targets = items[cursor.number(size)].references.setdefault(kind, [])
            targets += [cursor.number(size) for _ in range(cursor.number(2))]


def _needed(main: int, items: dict[int, _Item]) -> dict[int, _Item]:
    waiting, kept = [main], {}
    for number, item in items.items():
        is_alpha = any(kind == b"auxC" and body[4:].startswith(_ALPHA) for (kind, body), _ in item.properties)
        if is_alpha and main in item.references.get(b"auxl", ()):
            waiting.append(number)
    while waiting:
        if (number := waiting.pop()) not in kept:
            kept[number] = items[number]
            waiting += items[number].references.get(b"dimg", ())
    for item in kept.values():
        unknown = any(essential and box[0] not in _PROPERTIES for box, essential in item.properties)
        if unknown or item.type not in _CODED + _DERIVED or (item.type in _CODED and not item.data):
            raise Unfit(_UNUSUAL)
        item.properties = [(box, essential) for box, essential in item.properties if box[0] in _PROPERTIES]
    return dict(sorted(kept.items()))


def _box(kind: bytes, *parts: bytes) -> bytes:
    return b"".join([(8 + sum(map(len, parts))).to_bytes(4), kind, *parts])


def _shorts(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}H", *numbers)


def _meta(main: int, items: dict[int, _Item], pixels_start: int) -> bytes:
    entries = [
        _box(b"infe", _shorts(0x200, item.hidden, n, 0), item.type, b"\0") for n, item in items.items()
    ]
    references = [
        _box(kind, _shorts(number, len(targets), *targets))
        for number, item in items.items()
        for kind, named in item.references.items()
        if (targets := [target for target in named if target in items])
    ]
    recipes = b"".join(item.data for item in items.values() if item.type in _DERIVED)
    return _box(
        b"meta",
        bytes(4),
        _box(b"hdlr", bytes(8), b"pict", bytes(13)),
        _box(b"pitm", _shorts(0, 0, main)),
        _box(b"iinf", _shorts(0, 0, len(items)), *entries),
        _box(b"iref", bytes(4), *references),
        _iprp(items),
        _box(b"idat", recipes) if recipes else b"",
        _iloc(items, pixels_start),
    )


def _iprp(items: dict[int, _Item]) -> bytes:
    indexes: dict[_Box, int] = {}
    links = []
    for number, item in items.items():
        own = [indexes.setdefault(box, len(indexes) + 1) | vital << 15 for box, vital in item.properties]
        links.append(struct.pack(">HB", number, len(own)) + _shorts(*own))
    ipco = _box(b"ipco", *(_box(*box) for box in indexes))
    return _box(b"iprp", ipco, _box(b"ipma", _shorts(0, 1, 0, len(items)), *links))


def _iloc(items: dict[int, _Item], pixels_start: int) -> bytes:
    ends, entries = [pixels_start, 0], []  # in the file, and in `idat`
    for number, item in items.items():
        if item.data:
            store = int(item.type in _DERIVED)
            entries.append(struct.pack(">4H2I", number, store, 0, 1, ends[store], len(item.data)))
            ends[store] += len(item.data)
    return _box(b"iloc", _shorts(0x100, 0, 0x4400, len(entries)), *entries)
