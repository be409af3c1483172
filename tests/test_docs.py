"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import KEY, run

import hawksbill as hb
from hawksbill.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALKTHROUGHS = [
    page for page in PAGES if "```console" in page.read_text("utf-8") or page.parent.name == "guides"
]


@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:  # the audit fails about one key in a thousand by chance
        patch.setattr(hb.Key, "generate", lambda: hb.Key(KEY))
        hb.key()
    blocks = re.findall(r"```(console|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert blocks
    names = {"hb": hb}
    for kind, code in blocks:
        if kind == "python":
            exec(code, names)
        for command in re.findall(r"^\$ hawksbill (.*)", code, re.MULTILINE):
            result = run(*shlex.split(command))
            assert result.exit_code == 0, f"{command}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not heading or re.search(rf"(?im)^#+ {heading.replace('-', '.')}$", linked.read_text("utf-8"))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_a_function_and_a_reference(command):
    assert run(command, "--help").exit_code == 0
    assert callable(getattr(hb, command))
    assert f"`{command}`" in (ROOT / "docs/reference.md").read_text("utf-8")
