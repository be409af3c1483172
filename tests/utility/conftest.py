from itertools import count

import pytest
from privacy import fixed_key

from hawksbill.core import arrays
from hawksbill.core.key import Key


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    """Throw-away keys come in a fixed order."""
    labels = count()
    monkeypatch.setattr(Key, "generate", lambda: fixed_key(f"throw-away {next(labels)}"))
    monkeypatch.setattr(arrays, "THREADS", 1)
