"""Runs `hawksbill` or `pytest` from this folder's own environment, which it sets up on first use.

python run.py hawksbill protect examples/melaka-nests.csv -o public.csv --radius 1km
python run.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NEEDS = (3, 15)
EXTRAS = {"hawksbill": "all", "pytest": "test", "ruff": "lint", "mypy": "lint"}


def install(extra):
    """Install once, and again whenever the dependencies change."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    record = ENVIRONMENT / f"installed-{extra}"
    if record.exists() and record.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not PYTHON.exists() or subprocess.call(
        [PYTHON, "-c", f"import sys; sys.exit(sys.version_info < {NEEDS})"]
    ):
        if sys.version_info < NEEDS:
            sys.exit("Hawksbill needs Python {}.{} or later.".format(*NEEDS))
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    command = [PYTHON, "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", f".[{extra}]"]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed, for the reason that pip gave above.")
    record.write_bytes(wanted)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in EXTRAS:
        sys.exit(__doc__)
    install(EXTRAS[sys.argv[1]])
    sys.exit(subprocess.call([PYTHON, "-m", *sys.argv[1:]]))
