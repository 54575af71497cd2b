import gc
import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from netsvm.evaluation import recurrence


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Start the slow tests of whole runs first, so that no worker is left with them at the end.

    One worker takes a whole file, or all of the report's tests, since these share their studies.
    """
    slow = {"report": 0, "workflow": 1, "study": 2, "steps": 3}
    items.sort(key=lambda item: slow.get(item.path.parent.name, len(slow)))
    for item in items:
        group = "report" if item.path.parent.name == "report" else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    gc.freeze()  # The libraries and the tests stay to the end, so the collector can skip them.


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Keep the workers from competing for cores. The commands that tests start are not limited."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module", autouse=True)
def one_pair_of_halves(request):
    """Save most of a small study's fits, unless a file's tests read how often the genes recur."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("all_pairs_of_halves"):
            patch.setattr(recurrence, "PAIRS", 1)
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real cohorts, networks and sample files."""
    folder = os.environ.get("NETSVM_DATA")
    if not folder:
        pytest.skip("NETSVM_DATA does not name the folder of real data")
    return Path(folder).resolve()
