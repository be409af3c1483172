"""python -m fuzz TARGET FOLDER [SECONDS]. The folder keeps the corpus, and a case of each fault."""

import hashlib
import random
import re
import sys
import time
import traceback
import warnings
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for its sample packages

import hawksbill
from fuzz import coordinates, documents, photos
from fuzz.target import SECRET, STRETCH, Target
from hawksbill.errors import HawksbillError
from hawksbill.formats.photos.parsing import Unfit

TARGETS = coordinates.TARGETS | documents.TARGETS | photos.TARGETS
SLOW_S = 0.5
MOST_BYTES = 1 << 16
TOKEN = re.compile(rb'"[^"\n]*"|<[^<>]*/>|<(\w+)[^<>]*>[^<>]*</\1>|\[[^][]*\]|\{[^{}]*\}|[-\w.]+')
VALUE = re.compile(rb'(?<=[">])[^"<>=\n]+(?=["<])')


def check(target: Target, data: bytes) -> None:
    start = time.process_time()
    try:
        target.check(data)
    except (HawksbillError, Unfit) as error:
        assert SECRET not in "".join(traceback.format_exception(error, limit=0)), "a value in a message"
    assert time.process_time() - start < SLOW_S, "slow"


class Branches(list):
    """Our branches that have been taken. Each is reported once, so one that is seen again costs nothing."""

    def __init__(self) -> None:
        monitoring, source = sys.monitoring, str(Path(hawksbill.__file__).parent)

        def taken(code, *offsets):
            if code.co_filename.startswith(source):
                self.append((code, offsets))
            return monitoring.DISABLE

        monitoring.use_tool_id(tool := monitoring.COVERAGE_ID, "fuzz")
        sides = monitoring.events.BRANCH_LEFT, monitoring.events.BRANCH_RIGHT
        for side in sides:
            monitoring.register_callback(tool, side, taken)
        monitoring.set_events(tool, sum(sides))


def mutated(target: Target, data: bytes, rng: random.Random) -> bytes:
    """Changing bytes mostly breaks a document's syntax, so whole tokens are changed too."""
    tokens = list(rng.choice([TOKEN, VALUE]).finditer(data)) if target.words else []
    if tokens and rng.random() < 0.75:
        token, word = rng.choice(tokens), rng.choice(target.words).encode()
        (start, end), old = token.span(), token[0]
        new = rng.choice([word, word, word + old, old + word, old * 2, rng.choice(tokens)[0], b""])
    else:
        start, other, size = (
            rng.randint(0, len(data)),
            rng.randint(0, len(data)),
            rng.choice([1, 1, 2, 4, 16]),
        )
        end = start + rng.choice([size, size, size, 0])
        new = rng.choice([rng.randbytes(size), bytes(size), b"\xff" * size, data[other : other + size], b""])
    return (data[:start] + new + data[end:])[:MOST_BYTES]


def fault_in(target: Target, data: bytes) -> BaseException | None:
    if target.words:
        data = re.sub(STRETCH.encode() + b"(.)", lambda found: found[1] * 30_000, data, count=1)
    try:
        check(target, data)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic of Polars is no Exception
        return error
    return None


def kind_of(error: BaseException) -> tuple:
    own = [
        frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename
    ]
    what = str(error).partition(":")[0] if isinstance(error, AssertionError) else type(error).__name__
    return what, own[-1].filename, own[-1].lineno


def main(name: str, folder: Path, seconds: float) -> None:
    target, saved, branches, rng = TARGETS[name], folder / name, Branches(), random.Random()
    saved.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("error", RuntimeWarning)
    corpus, kinds, runs = list(target.seeds()), set(), 0
    for seed in corpus:
        target.check(seed)  # a seed that is refused would test little
    waiting, end = [path.read_bytes() for path in saved.iterdir()], time.monotonic() + seconds
    while time.monotonic() < end:
        data = waiting.pop() if waiting else mutated(target, rng.choice(corpus), rng)
        while rng.random() < 0.3 and not waiting:
            data = mutated(target, data, rng)
        known, error, runs = len(branches), fault_in(target, data), runs + 1
        if error and kind_of(error) not in kinds:
            kinds.add(kind_of(error))
            (case := folder / f"fault-{name}-{len(kinds)}").write_bytes(data)
            print(f"FAULT {case}", "".join(traceback.format_exception(error, limit=-4)), sep="\n", flush=True)
        elif len(branches) > known:
            corpus.append(data)
            (saved / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)
    print(f"{name}: {runs:,} runs, {len(branches):,} branches, {len(kinds)} kinds of fault")


if len(sys.argv) not in (3, 4) or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTargets: {' '.join(TARGETS)}")
main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]) if sys.argv[3:] else 60)
