"""The attacker who does nothing."""

from collections.abc import Iterator

from hawksbill.auditing.scene import Attack, Guesses, Scene


def _direct(scene: Scene) -> Iterator[Guesses]:
    rows = scene.distinct
    yield Guesses(scene.seen[rows], scene.true[rows], scene.draw[rows], pooled=False)


DIRECT = Attack(
    "direct",
    "Going to the published point",
    "Someone takes each published point at its word and goes there.",
    "no row is masked",
    _direct,
)
