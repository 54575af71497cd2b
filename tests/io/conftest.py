import pytest

from netsvm.logbook import Logbook


@pytest.fixture
def write(tmp_path):
    """Save text exactly as given, line ends included."""

    def save(text, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save


@pytest.fixture
def logbook():
    return Logbook()
