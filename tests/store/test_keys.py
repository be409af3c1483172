import os
import subprocess
import sys

import pytest

import hawksbill as hb
from hawksbill.store.keys import key_paths, resolve_key

FINGERPRINT = "5ab8-c392-c2c5-4035"
VERSION_1 = """{
  "format": "hawksbill key",
  "version": 1,
  "fingerprint": "5ab8-c392-c2c5-4035",
  "secret": "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
}
"""


@pytest.fixture
def team(tmp_path):
    path = tmp_path / "team.json"
    path.write_bytes(VERSION_1.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_is_read_however_it_was_saved(team, home, encoding):
    team.write_text(VERSION_1, encoding, newline="\r\n")
    assert resolve_key(team) == resolve_key(str(team)) == resolve_key(bytes(range(32)))
    assert hb.key("show", team).fingerprint == FINGERPRINT
    assert team in key_paths(team) and not home.exists()


def test_processes_that_start_together_agree_on_one_key():
    script = """
import time
from hawksbill.store.keys import Key, key
generate = Key.generate
Key.generate = lambda: time.sleep(0.2) or generate()
print(flush=True)
input()
print(key().fingerprint)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    runs = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(4)]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        print(file=run.stdin, flush=True)
    assert {run.communicate(timeout=60)[0].strip() for run in runs} == {hb.key().fingerprint}


def test_keys_are_for_their_owner_only(home, tmp_path):
    paths = (
        home,
        hb.key("export", tmp_path / "copy").path,
        hb.key("replace", force=True).retired,
        hb.key().path,
    )
    assert os.name == "nt" or [path.stat().st_mode & 0o777 for path in paths] == [0o700, 0o600, 0o600, 0o600]


def test_export_import_and_replace(team, tmp_path):
    assert hb.key("import", team).fingerprint == FINGERPRINT
    assert hb.key("import", team).retired is None
    point = hb.perturb(1, 2, radius="1km")
    assert hb.key("export", tmp_path / "copy").path.read_bytes() == VERSION_1.encode()
    for action in (("replace",), ("export", team)):
        with pytest.raises(hb.InputError, match="--force"):
            hb.key(*action)
    replaced = hb.key("replace", force=True)
    assert hb.perturb(1, 2, radius="1km") != point
    with pytest.raises(hb.InputError, match="--force"):
        hb.key("import", team)
    hb.key("import", replaced.retired, force=True)
    assert hb.perturb(1, 2, radius="1km") == point


@pytest.mark.parametrize(
    "text",
    ["", VERSION_1[:-20], VERSION_1.replace("0a0b", "0a0c"), VERSION_1.replace("0a0b", ""), "[]", "[" * 4000],
    ids=["empty", "cut", "changed", "short", "list", "nested"],
)
def test_a_damaged_key_is_refused_and_kept(text, team):
    path = hb.key().path
    path.write_text(text, "utf-8")
    with pytest.raises(hb.InputError, match="damaged") as error:
        hb.perturb(1, 2, radius="1km")
    assert error.value.__context__ is None and "010203" not in str(error.value)
    assert hb.key("import", team, force=True).retired.read_text("utf-8") == text


def test_other_mistakes(team):
    team.write_text(VERSION_1.replace('"version": 1', '"version": 2'), "utf-8")
    for given, message in ((team, "later version"), (team.with_name("none"), "no key file"), (b"ab", "32")):
        with pytest.raises(hb.InputError, match=message):
            resolve_key(given)
    for action in (("replace", team), ("export",), ("delete",)):
        with pytest.raises(hb.InputError, match="The actions are"):
            hb.key(*action, force=True)


def test_a_key_does_not_print_its_secret():
    assert repr(hb.Key(b"s" * 32)) == "Key()"
