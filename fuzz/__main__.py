"""python -m fuzz TARGET FOLDER [libFuzzer's options]. The folder keeps the corpus, and a case of each fault."""

import random
import re
import sys
import time
import traceback
import warnings
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for its sample packages
with atheris.instrument_imports(include=["hawksbill"]):
    from fuzz import coordinates, documents, photos
    from fuzz.target import SECRET, STRETCH, Target
    from hawksbill.errors import HawksbillError
    from hawksbill.formats.photos.parsing import Unfit

TARGETS = coordinates.TARGETS | documents.TARGETS | photos.TARGETS
SLOW_S = 0.5
TOKEN = re.compile(rb'"[^"\n]*"|<[^<>]*/>|<(\w+)[^<>]*>[^<>]*</\1>|\[[^][]*\]|\{[^{}]*\}|[-\w.]+')
VALUE = re.compile(rb'(?<=[">])[^"<>=\n]+(?=["<])')


def check(target: Target, data: bytes) -> None:
    start = time.process_time()
    try:
        target.check(data)
    except (HawksbillError, Unfit) as error:
        assert SECRET not in "".join(traceback.format_exception(error, limit=0)), "a value in a message"
    assert time.process_time() - start < SLOW_S, "slow"


def mutated(target: Target, data: bytes, size: int, seed: int) -> bytes:
    """Changing bytes mostly breaks a document's syntax, so whole tokens are changed too."""
    rng = random.Random(seed)
    tokens = list(rng.choice([TOKEN, VALUE]).finditer(data)) if target.words else []
    if not tokens or rng.random() < 0.25:
        return atheris.Mutate(data, size)
    old, word = rng.choice(tokens), rng.choice(target.words).encode()
    new = rng.choice([word, word, word + old[0], old[0] + word, old[0] * 2, rng.choice(tokens)[0], b""])
    return (data[: old.start()] + new + data[old.end() :])[:size]


def main(name: str, folder: Path, options: list[str]) -> None:
    target, corpus, seen = TARGETS[name], folder / name, set()
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        target.check(seed)  # a seed that is refused would test little
        (corpus / f"seed-{number}").write_bytes(seed)

    def run(data: bytes) -> None:
        if target.words:
            data = re.sub(STRETCH.encode() + b"(.)", lambda found: found[1] * 30_000, data, count=1)
        try:
            check(target, data)
        except BaseException as error:  # a panic of Polars is no Exception
            own = [f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename]
            what = str(error).partition(":")[0] if isinstance(error, AssertionError) else type(error).__name__
            if (kind := (what, own[-1].filename, own[-1].lineno)) not in seen:
                seen.add(kind)
                (case := folder / f"fault-{name}-{len(seen)}").write_bytes(data)
                print(f"FAULT {case}\n{traceback.format_exc(limit=-4)}", flush=True)

    warnings.simplefilter("error", RuntimeWarning)
    arguments = [name, str(corpus), "-max_len=4096", "-timeout=120", f"-artifact_prefix={folder}/", *options]
    atheris.Setup(arguments, run, custom_mutator=lambda *given: mutated(target, *given))
    atheris.Fuzz()


if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTargets: {' '.join(TARGETS)}")
main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
