"""Photos. Pillow must see the same picture in the bare copy, which must not hold the geotag."""

import io
import warnings
from contextlib import suppress
from functools import partial

import pillow_heif
from PIL import Image

from fuzz.target import SECRET, Target
from hawksbill.formats.photos.bare import bare

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = 10_000
warnings.filterwarnings("ignore", module="PIL")

DESCRIPTION = 0x10E
KINDS = {
    "jpeg": ("JPEG", [{}, {"progressive": True}]),
    "png": ("PNG", [{}, {"transparency": (0, 0, 0)}]),
    "tiff": ("TIFF", [{}, {"compression": "tiff_lzw"}, {"compression": "jpeg"}]),
    "heic": ("HEIF", [{}]),
}


def pixels(data: bytes) -> bytes | None:
    with suppress(Exception), Image.open(io.BytesIO(data)) as image:
        return image.tobytes()


def description(data: bytes) -> str | None:
    with suppress(Exception), Image.open(io.BytesIO(data)) as image:
        return image.getexif()[DESCRIPTION]


def check(name: str, data: bytes) -> None:
    copy = bare(data, name=name)
    assert bare(copy, name=name) == copy, "a second cleaning changes it"
    if picture := pixels(data):
        assert pixels(copy) == picture, "the picture changed"
        is_metadata = data.count(SECRET.encode()) == 1 and description(data) == SECRET
        assert not (is_metadata and SECRET.encode() in copy), "metadata was kept"


def seeds(kind: str, forms: list[dict]):
    exif = Image.Exif()
    exif[DESCRIPTION] = SECRET
    for options in forms:
        Image.radial_gradient("L").resize((8, 8)).convert("RGB").save(
            file := io.BytesIO(), kind, exif=exif.tobytes(), **options
        )
        yield file.getvalue()


TARGETS = {name: Target(partial(check, f"a.{name}"), partial(seeds, *kind)) for name, kind in KINDS.items()}
