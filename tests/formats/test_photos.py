import contextlib
import io
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import polars as pl
import pytest
from helpers import KEY, run
from PIL import Image, ImageCms, ImageSequence, TiffImagePlugin

import hawksbill as hb
from hawksbill.errors import HawksbillError, InputError
from hawksbill.formats.photos import SUFFIXES, bare, exiftool
from hawksbill.formats.photos.parsing import Unfit
from hawksbill.formats.photos.table import Photo, PhotoTable

pytestmark = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
pillow_heif.register_heif_opener()

NEST = (-17.420157, -149.567891)
SECRET = "Heron Gully"
FORMATS = {".jpg": "JPEG", ".tif": "TIFF", ".heic": "HEIF", ".png": "PNG"}
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def picture(seed=0, mode="RGB", size=(64, 48)):
    noise = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 4), np.uint8)
    return Image.fromarray(noise).convert(mode)


def geotag(lat, lon):
    return [f"-GPS:GPSLatitude*={lat}", f"-GPS:GPSLongitude*={lon}"]


def photo(path, *tags, mode="RGB", **options):
    path.parent.mkdir(exist_ok=True)
    picture(mode=mode).save(path, FORMATS[path.suffix.lower()], **options)
    if tags:
        subprocess.run(["exiftool", "-q", "-overwrite_original", *tags, path], check=True)
    return path


def tags_in(path):
    reply = subprocess.run(["exiftool", "-j", "-n", "-u", "-ee", path], capture_output=True, check=True)
    (tags,) = json.loads(reply.stdout)
    assert not {"Warning", "Error"} & set(tags) or path.stem == "nest"  # which has a trailer
    return tags


def point_in(path):
    tags = tags_in(path)
    return tags.get("GPSLatitude"), tags.get("GPSLongitude")


def looks(path):
    with Image.open(path) as image:
        pages = [(page.size, page.mode, page.tobytes()) for page in ImageSequence.Iterator(image)]
        return pages, image.info.get("icc_profile")


def protect(path, name="out", **options):
    output = path.with_name(name + path.suffix)
    return output, hb.protect(path, output, radius="1km", key=KEY, **options)


def published(lat, lon):
    return pytest.approx(hb.perturb(lat, lon, radius="1km", key=KEY), abs=1e-8)


def traces(path):
    """The true geotag's bytes: as text, and as the rationals of the file itself."""
    found = [f"{abs(degrees):.7f}"[:-3].encode() for degrees in point_in(path) if degrees]
    found += [f"{int(abs(d))},{abs(d) % 1 * 60:.6f}"[:-4].encode() for d in point_in(path) if d]
    with Image.open(path) as image:
        gps = image.getexif().get_ifd(0x8825)
    for _, minutes, seconds in (gps[tag] for tag in (2, 4) if tag in gps):
        parts = (minutes.numerator, minutes.denominator, seconds.numerator, seconds.denominator)
        found += [struct.pack(f"{order}4I", *parts) for order in "<>"]
    return found


def test_every_suffix_has_a_reader():
    assert sum((kind.suffixes for kind in bare.KINDS), ()) == SUFFIXES


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_photo_gets_the_point_of_a_table_row_and_loses_all_else(tmp_path, suffix):
    named = (
        "ImageDescription",
        "SerialNumber",
        "UserComment",
        "XMP:Location",
        "Artist",
        "Copyright",
        "Model",
    )
    leaks = [f"-{tag}={SECRET}" for tag in named]
    leaks += [f"-XMP:GPSLatitude={NEST[0]}", "-GPSDestLatitude=17.42", "-GPSAltitude=412"]
    kept = ["-DateTimeOriginal=2024:03:09 21:15:07", "-OffsetTimeOriginal=-10:00", "-GPSHPositioningError=12"]
    path = photo(tmp_path / f"nest{suffix}", *geotag(*NEST), *leaks, *kept, icc_profile=PROFILE)
    path.write_bytes(path.read_bytes() + b"\0\0\0\x13free" + SECRET.encode())
    assert any(trace in path.read_bytes() for trace in traces(path))

    output, _ = protect(path)

    frame = pl.DataFrame({"lat": NEST[0], "lon": NEST[1], "coordinateUncertaintyInMeters": 12})
    lat, lon, uncertainty_m = hb.protect(frame, radius="1km", key=KEY).data.row(0)
    tags = tags_in(output)
    assert (tags["GPSLatitude"], tags["GPSLongitude"]) == pytest.approx((lat, lon), abs=1e-8)
    assert tags["GPSHPositioningError"] == uncertainty_m
    assert tags["SubSecDateTimeOriginal"] == "2024:03:09 21:15:07-10:00"
    assert not {"GPSAltitude", "GPSDestLatitude", "Artist"} & set(tags)
    assert not any(trace in output.read_bytes() for trace in [*traces(path), SECRET.encode()])
    assert looks(output) == looks(path)


def test_a_jpeg_with_gps_in_xmp_only_is_cleaned_and_an_mp4_is_refused_by_name(tmp_path):
    path = photo(tmp_path / "a.jpg", f"-XMP:GPSLatitude={NEST[0]}", f"-XMP:GPSLongitude={NEST[1]}")
    output, _ = protect(path)
    assert point_in(output) == published(*NEST)
    assert b"xmpmeta" not in output.read_bytes()

    (tmp_path / "clip.mp4").write_bytes(b"\0\0\0\x10ftypmp42\0\0\0\0")
    result = run("protect", tmp_path / "clip.mp4", "-o", tmp_path / "out.mp4", "--radius", "1km")
    assert result.exit_code == 2
    assert "clip.mp4" in result.output
    assert not (tmp_path / "out.mp4").exists()


@pytest.mark.parametrize("tags", [geotag(0, 0), [*geotag(*NEST), "-GPSStatus#=V"], []])
def test_no_fix_is_no_position(tmp_path, tags):
    output, _ = protect(photo(tmp_path / "a.jpg", *tags))
    assert not any(name.startswith("GPS") for name in tags_in(output))


def test_a_geotag_without_a_hemisphere_is_refused(tmp_path):
    path = photo(tmp_path / "a.jpg", "-GPSLatitude=17.42", "-GPSLongitude=149.56")
    with pytest.raises(InputError, match=r"a\.jpg .* hemisphere"):
        protect(path)


def test_a_published_photo_is_not_moved_again(tmp_path):
    once, _ = protect(photo(tmp_path / "a.jpg", *geotag(*NEST)))
    assert protect(once, "twice")[0].read_bytes() == once.read_bytes()


def test_orientation_stays_and_text_is_the_users_choice(tmp_path):
    credit = "Zoë $HOME @a %d \\n -all="
    tags = ["-Orientation#=6", f"-Artist={credit}", "-DateTimeOriginal=2024:03:09 21:15:07"]
    output, _ = protect(photo(tmp_path / "a.jpg", *tags), keep="creator", drop="timestamp")
    tags = tags_in(output)
    assert (tags["Orientation"], tags["Artist"], tags.get("DateTimeOriginal")) == (6, credit, None)


def test_a_jpeg_keeps_its_colour_space_and_a_point_that_rounds_up(tmp_path):
    tags = ["-ColorSpace#=65535", "-InteropIndex#=R03"]
    table = PhotoTable("a", [Photo("a.jpg", photo(tmp_path / "a.jpg", *tags).read_bytes)])
    rows = next(table.batches()).with_columns(latitude=-1.9999999999, longitude=180.0)
    (cleaned,) = table.cleaned([rows])
    (tmp_path / "b.jpg").write_bytes(cleaned.data)
    found = tags_in(tmp_path / "b.jpg")
    assert (found["ColorSpace"], found["InteropIndex"]) == (65535, "R03")
    assert point_in(tmp_path / "b.jpg") == (-2, 180)


def test_hidden_parts_of_a_jpeg_go(tmp_path):
    inner = photo(tmp_path / "inner.jpg", comment=SECRET)
    path = photo(tmp_path / "a.jpg", f"-ThumbnailImage<={inner}", progressive=True, restart_marker_rows=1)
    data, private = path.read_bytes(), b"\xff\xe9\0\x0d" + SECRET.encode()
    last_scan = data.rindex(b"\xff\xda")
    path.write_bytes(data[:last_scan] + private + data[last_scan:] + inner.read_bytes())
    output, _ = protect(path)
    assert SECRET.encode() not in output.read_bytes()
    assert looks(output) == looks(path)


def test_unknown_png_chunks_go(tmp_path):
    path = photo(tmp_path / "a.png", f"-PNG:Comment={SECRET}", mode="P", transparency=3)
    data, chunk = path.read_bytes(), b"prVt" + SECRET.encode()
    path.write_bytes(data[:-12] + b"\0\0\0\x0b" + chunk + zlib.crc32(chunk).to_bytes(4) + data[-12:])
    output, _ = protect(path)
    assert SECRET.encode() not in output.read_bytes()
    assert looks(output) == looks(path)


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "jpeg"])
def test_every_tiff_page_keeps_its_pixels_and_loses_its_tags(tmp_path, compression):
    options = {"save_all": True, "append_images": [picture(1)], "compression": compression}
    path = photo(tmp_path / "a.tif", tiffinfo={285: SECRET, 65001: SECRET}, **options)
    output, _ = protect(path)
    assert path.read_bytes().count(SECRET.encode()) == 4
    assert SECRET.encode() not in output.read_bytes()
    assert looks(output) == looks(path)


def test_a_geotiff_is_refused(tmp_path):
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags[33922] = (0.0, 0.0, 0.0, NEST[1], NEST[0], 0.0)
    with pytest.raises(InputError, match="GeoTIFF"):
        protect(photo(tmp_path / "a.tif", tiffinfo=tags))


def test_a_heic_keeps_its_transparency_and_loses_its_side_items(tmp_path):
    options = {"save_all": True, "append_images": [picture(1)], "thumbnails": [32]}
    path = photo(tmp_path / "a.heic", *geotag(*NEST), mode="RGBA", **options)
    output, _ = protect(path)
    assert looks(output)[0] == looks(path)[0][:1]
    assert pillow_heif.open_heif(path).info["thumbnails"]
    assert not pillow_heif.open_heif(output).info["thumbnails"]


def test_damage_that_would_lose_part_of_the_picture_is_refused(tmp_path):
    data = photo(tmp_path / "a.jpg", progressive=True).read_bytes()
    last_scan = data.rindex(b"\xff\xda")
    with pytest.raises(Unfit):
        bare.bare(data[:last_scan] + b"\xff\x01\x00\x06" + data[last_scan:], name="a.jpg")
    path = photo(tmp_path / "a.tif", compression="tiff_lzw")
    with Image.open(path) as image:
        (size,) = image.tag_v2[279]
    entry = b"\x17\x01\x04\x00\x01\x00\x00\x00"
    with pytest.raises(Unfit):
        bare.bare(
            path.read_bytes().replace(entry + size.to_bytes(4, "little"), entry + bytes(4)), name="a.tif"
        )


@pytest.mark.parametrize("suffix", FORMATS)
def test_damage_is_refused_and_never_crashes(tmp_path, suffix):
    path = photo(tmp_path / f"a{suffix}")
    data, rng = path.read_bytes(), np.random.default_rng(0)
    for size in range(0, len(data) - 1, 37):
        with pytest.raises(Unfit):
            bare.bare(data[:size], name=path.name)
    for at, byte in rng.integers(0, (500, 256), (1000, 2)):
        with contextlib.suppress(Unfit):
            bare.bare(data[:at] + bytes([byte]) + data[at + 1 :], name=path.name)
    path.write_bytes(data[:-100])
    with pytest.raises(InputError, match=f"a{suffix} is damaged or cut short"):
        protect(path)


def test_a_jpeg_never_carries_metadata_as_part_of_its_coding(tmp_path):
    data, note = photo(tmp_path / "a.jpg").read_bytes(), b"\0\x0d" + SECRET.encode()
    tables = data.index(b"\xff\xdb")
    mislabelled = [data[:2] + bytes([0xFF, marker]) + note + data[2:] for marker in b"\xc1\xc4\xda\xdb\xdd"]
    overlong = data[: tables + 3] + b"\x52" + data[tables + 4 : tables + 69] + b"\xff\xfe" + note
    for damaged in (*mislabelled, overlong + data[tables + 69 :], data[:-50] + data + bytes(70_000) + data):
        with pytest.raises(Unfit, match="damaged"):
            bare.bare(damaged, name="a.jpg")


@pytest.mark.parametrize(("compression", "change"), [("tiff_lzw", 200), ("raw", -200)])
def test_a_tiff_strip_of_the_wrong_size_neither_takes_in_tags_nor_loses_pixels(tmp_path, compression, change):
    path = photo(tmp_path / "a.tif", compression=compression, description=SECRET)
    with Image.open(path) as image:
        (size,) = image.tag_v2[279]
    right, wrong = (struct.pack("<HHII", 279, 4, 1, each) for each in (size, size + change))
    with pytest.raises(Unfit, match="damaged"):
        bare.bare(path.read_bytes().replace(right, wrong) + bytes(200), name="a.tif")


def test_a_tiff_that_contradicts_itself_is_refused(tmp_path):
    data = photo(tmp_path / "a.tif").read_bytes()
    with pytest.raises(Unfit, match="damaged"):
        bare.bare(data.replace(struct.pack("<HHI", 284, 3, 1), struct.pack("<HHI", 262, 3, 1)), name="a.tif")


def test_a_jfif_header_that_is_cut_short_goes(tmp_path):
    data = photo(tmp_path / "a.jpg").read_bytes()
    assert bare.bare(data[:4] + b"\0\7JFIF\0" + data[20:], name="a.jpg") == data[:2] + data[20:]


def test_wrong_suffixes_are_explained(tmp_path):
    path = photo(tmp_path / "a.png")
    with pytest.raises(InputError, match="PNG photo"):
        hb.protect(path, tmp_path / "b.jpg", radius="1km")
    with pytest.raises(InputError, match=r"end its name in \.png"):
        protect(path.rename(tmp_path / "a.jpg"))


@pytest.mark.skipif(os.name != "posix", reason="Windows forbids these names")
def test_a_folder_is_renamed_and_the_rest_is_named(tmp_path):
    folder = tmp_path / "in"
    data = photo(folder / "a.JPG", *geotag(*NEST)).read_bytes()
    (folder / SECRET).mkdir()
    names = ["-all=.jpg", "%d$x@y.jpg", "a\n-execute\n.jpg", "巢 é*.jpg", f"{SECRET}/a.jpg"]
    for name in [*names, "a.xmp", "clip.mp4"]:
        (folder / name).write_bytes(data)
    (folder / "short.jpg").write_bytes(data[:-9])

    output, release = protect(folder)

    copies = list(output.iterdir())
    assert len(copies) == 6
    assert all(copy.name.startswith("p_") and copy.suffix == ".jpg" for copy in copies)
    assert len({copy.read_bytes() for copy in copies}) == 1
    assert point_in(copies[0]) == published(*NEST)
    assert [phrase.split(",")[0] for phrase in release.left_out] == ["a.xmp", "clip.mp4", "short.jpg"]
    kept, _ = protect(folder, "kept", keep="photoID")
    assert all((kept / name).is_file() for name in names)


def test_what_fails_the_check_is_not_published(tmp_path, monkeypatch):
    path = photo(tmp_path / "a.jpg", *geotag(*NEST), "-GPSAltitude=412")
    monkeypatch.setattr("hawksbill.formats.photos.table.bare", lambda data, name: data)
    with pytest.raises(InputError, match=r"a\.jpg could not be verified"):
        protect(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("can_share_files", {False, os.name == "posix"})
def test_photos_from_memory_follow_their_rows_and_never_get_a_name(tmp_path, monkeypatch, can_share_files):
    data = photo(tmp_path / "a.jpg", *geotag(*NEST), comment=SECRET).read_bytes()
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(exiftool, "_CAN_SHARE_FILES", can_share_files)
    drafts, write = [], Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", lambda path, data: (drafts.append(data), write(path, data)))
    table = PhotoTable("media", [Photo(f"{number}.jpg", lambda: data) for number in range(3)])
    rows = next(table.batches())
    assert rows["latitude"].to_list() == [NEST[0]] * 3

    names = []
    for cleaned in table.cleaned([rows[[2, 0]].select(table.handle)]):
        names.append(cleaned.photo.name)
        assert not Image.open(io.BytesIO(cleaned.data)).getexif()
    assert names == ["2.jpg", "0.jpg"]
    assert len(drafts) == 2
    assert not any(SECRET.encode() in draft for draft in drafts)
    assert not list(scratch.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs a process group")
def test_exiftool_does_not_outlive_a_kill():
    script = "from hawksbill.formats.photos.exiftool import *; e = ExifTool(); e.read(b'', []); os._exit(0)"
    hold = "import os, subprocess as s; P = s.Popen; "  # each child holds our pipe, so its end shows theirs
    hold += "s.Popen = lambda *a, **k: P(*a, **k | {'stderr': None}); "
    assert (
        subprocess.run([sys.executable, "-c", hold + script], capture_output=True, timeout=60).returncode == 0
    )


def test_a_missing_exiftool_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HawksbillError, match="brew install exiftool"):
        protect(photo(tmp_path / "a.jpg"))


def test_real_photos(tmp_path, real_data):
    folder = tmp_path / "in"
    folder.mkdir()
    for path in [*real_data.glob("photos/*"), *real_data.glob("archives/camtrap-dp/media/*")]:
        shutil.copyfile(path, folder / path.name)
    output, release = protect(folder, keep="photoID")
    assert not release.left_out
    for path in folder.iterdir():
        copy, true = output / path.name, point_in(path)
        assert point_in(copy) == (published(*true) if true[0] else true)
        assert looks(copy) == looks(path)
        assert not true[0] or not any(trace in copy.read_bytes() for trace in traces(path))
