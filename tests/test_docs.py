"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import polars as pl
import pytest
from helpers import KEY, run
from manual import NESTS, TRACE, supply

import hawksbill as hb
from hawksbill.cli import COMMANDS, commands

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
REFERENCE = PAGES["docs/reference.md"]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
SHELL = ("", "sh", "console")
# Installing, testing, timing, and whatever names another host.
NOT_RUN = re.compile(r"pip install|pytest|-m fuzz|\.ci/run|benchmarks/|://")


def examples(page):
    """Each block of code, and each line of shell, with its language."""
    for kind, code in BLOCK.findall(PAGES[page]):
        if kind == "console":
            pieces = re.findall(r"^\$ (.*)", code, re.MULTILINE)
        else:
            pieces = code.replace("\\\n", "").splitlines() if kind in SHELL else [code]
        if kind not in ("text", "json"):
            yield from ((kind, piece) for piece in pieces if piece and not NOT_RUN.search(piece))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    with monkeypatch.context() as patch:  # the audit fails about one key in a thousand by chance
        patch.setattr(hb.Key, "generate", lambda: hb.Key(KEY))
        hb.key()


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))])
def test_the_examples_run(page, folder):
    sightings = pl.read_csv(NESTS).rename({"turtle_tag": "animal_id"})
    names = {"hb": hb, "frame": sightings, "lat": 2.221, "lon": 102.235, "time": "2026-06-04T07:00:00Z"}
    for kind, code in examples(page):
        if kind in SHELL:
            run_shell(code, afresh=kind != "console")
        elif kind == "python":
            supply(code)
            exec(code, names)
        elif kind == "toml":
            Path("shown.toml").write_text(code, "utf-8")
            hb.protect(NESTS, policy="shown.toml")
        else:
            assert kind == "r", f"nothing runs {kind}"


def run_shell(line, *, afresh):
    """A console session builds on its earlier outputs. Other lines are alternatives, and each writes afresh."""
    pipeline = re.fullmatch(r"receiver \| (.*) \| publisher", line)
    program, *args = shlex.split(
        pipeline[1] if pipeline else line.removeprefix("python run.py "), comments=True
    )
    assert program == "hawksbill", line
    output = args[args.index("-o") + 1] if "-o" in args else None
    if output and afresh:
        for old in Path().glob(f"{Path(output)}*"):
            old.rename(f"earlier-{len(list(Path().iterdir()))}-{old}")
    supply(" ".join(arg for arg in args if arg != output))
    if args[0] == "ui":
        open_page(args)
        return
    if "--delay" in args:
        args[args.index("--delay") + 1] = "0.01s"
    result = run(*args, input=pl.read_csv(TRACE).head(3).write_ndjson() if pipeline else None)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    assert not output or Path(output).exists(), line
    assert not pipeline or len(result.stdout.splitlines()) == 3


def open_page(args):
    command = [sys.executable, "-m", "hawksbill", *args, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            with build_opener(ProxyHandler({})).open(server.stdout.readline().strip(), timeout=30) as reply:
                assert b"Hawksbill" in reply.read()
        finally:
            server.terminate()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize(
    "code", [code for page in PAGES for kind, code in examples(page) if kind == "r"], ids=lambda _: "r"
)
def test_the_r_examples_run(code, folder):
    Path("example.R").write_text(code, "utf-8")
    result = subprocess.run(["Rscript", "example.R"], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        linked = (ROOT / page).parent / target if target else ROOT / page
        assert linked.exists(), target
        assert not anchor or anchor in sections(linked.read_text("utf-8")), f"{target}#{anchor}"


def sections(text):
    """The text under each heading, without its code, by the heading's anchor."""
    _, *parts = re.split(r"(?m)^#+ (.*)$", BLOCK.sub("", text))
    anchors = (re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in parts[::2])
    return dict(zip(anchors, parts[1::2], strict=True))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_gives_each_commands_options_and_no_others(command):
    assert run(command, "--help").exit_code == 0
    assert callable(getattr(hb, command))
    rows = re.findall(r"(?m)^\| (.*?) \| (.*?) \|", sections(REFERENCE)["shared-options"])
    shared = [options for options, users in rows if command in re.findall(r"\w+", users) or users == "All"]
    own = re.findall(r"(?m)^\| (.*?) \|", sections(REFERENCE)[command])
    given = set(re.findall(r"`(--?[\w-]+)", " ".join(shared + own)))
    real = {name for p in commands.get_command(None, command).params for name in p.opts + p.secondary_opts}
    assert given == {name for name in real if name.startswith("-")}


def test_the_reference_gives_every_public_name():
    assert set(re.findall(r"`hb\.(\w+)", REFERENCE)) == set(hb.__all__)
