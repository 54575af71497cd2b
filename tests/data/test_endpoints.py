import numpy as np
import pandas as pd
import pytest

from netsvm.data.dataset import Dataset
from netsvm.data.endpoints import endpoint_warnings
from netsvm.outcomes.follow_up import FollowUp
from netsvm.outcomes.responses import Endpoint


def cohort(unit, longest, horizons, name="relapse"):
    time = np.linspace(0, longest, 50)
    outcome = FollowUp(endpoint=Endpoint(name, unit, horizons))
    return Dataset.build({"expression": pd.DataFrame(index=range(50))}, outcome, time=time, event=1)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (cohort("rfs_years", 6, (5,), "Relapse"), None),
        (cohort("OS_MONTHS", 180, (60,)), None),
        (cohort("days_to_event", 5000, (1825,)), None),
        (cohort("OS_MONTHS", 40, (5,)), "5 years in a but 5 months in b.*b would need 60"),
        (cohort("time", 180, (5,)), "different units"),
        (cohort("years", 180, (5,)), "different units"),
        (cohort("time", 15, (60,)), "different units"),
        (cohort("years", 15, (10,)), "5 years in a but 10 years in b"),
        (cohort("years", 15, (5,), "death"), "endpoints differ: relapse in a; death in b"),
    ],
)
def test_cohorts_that_ask_different_questions_get_one_warning(other, expected):
    found = pd.Series(endpoint_warnings({"a": cohort("years", 15, (5,)), "b": other}), dtype=str)
    assert found.str.contains(expected or "").tolist() == ([True] if expected else [])
