import os
from pathlib import Path

import pytest


def pytest_collection_modifyitems(items):
    """Start the slow workflow tests first, so that no worker is left with them at the end."""
    items.sort(key=lambda item: item.path.parent.name != "workflow")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real cohorts, networks and sample files."""
    folder = os.environ.get("NETSVM_DATA")
    if not folder:
        pytest.skip("NETSVM_DATA does not name the folder of real data")
    return Path(folder).resolve()
