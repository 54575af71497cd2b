import json
import subprocess
import sys

SCRIPT = """
import json
from netsvm.study.engine.__main__ import limit_threads
limit_threads(3)
import pyarrow, sklearn.svm, threadpoolctl
from netsvm.graph import solvers
pools = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
print(json.dumps([sorted(pools | {pyarrow.cpu_count()}), solvers.THREADS]))
"""


def test_a_job_gives_its_threads_to_the_sparse_solvers_alone():
    assert json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT])) == [[1], 3]
