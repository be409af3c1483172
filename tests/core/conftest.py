from itertools import count

import pytest
from privacy import fixed_key

from hawksbill.core import arrays
from hawksbill.core.key import Key


@pytest.fixture
def seeded(monkeypatch):
    """Fresh keys come in a fixed order, so that per-record noise is the same in every run."""
    labels = count()
    monkeypatch.setattr(Key, "generate", lambda: fixed_key(f"fresh {next(labels)}"))
    monkeypatch.setattr(arrays, "THREADS", 1)
