import os
from pathlib import Path

import pytest


def pytest_collection_modifyitems(items):
    """Start the slow tests of whole runs first, so that no worker is left with them at the end."""
    slow = {"workflow": 0, "study": 1, "steps": 2}
    items.sort(key=lambda item: slow.get(item.path.parent.name, len(slow)))


@pytest.fixture(scope="session")
def real_data():
    """The folder of real cohorts, networks and sample files."""
    folder = os.environ.get("NETSVM_DATA")
    if not folder:
        pytest.skip("NETSVM_DATA does not name the folder of real data")
    return Path(folder).resolve()
