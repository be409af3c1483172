import pytest
from traces import person


@pytest.fixture(scope="session")
def life():
    """Twelve days of one person: fixes, planted stays and places."""
    return person(1, days=12)
