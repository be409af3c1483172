"""Runs every benchmark, each in a new process. Install the peers first: pip install ".[benchmarks]"

python benchmarks/all.py [PYTHON_THAT_HAS_MASKMYPY]
"""

import subprocess
import sys
from pathlib import Path

SCRIPTS = "perturb tables commands scale archives gis photos regions audit utility tracks queries page"


def main(*maskmypy):
    failed = []
    for name in SCRIPTS.split():
        print(f"\n== {name}", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        if subprocess.call([sys.executable, script, *(maskmypy if name == "gis" else ())]):
            failed.append(name)
    return f"Failed: {', '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
