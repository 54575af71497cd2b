"""Write the figures, the methods paragraph and the page."""

from netsvm.study.output.files import Files
from netsvm.study.steps.summarize import Summarize
from netsvm.study.store import Store
from netsvm.study.task import Task


class Report(Task[Files]):
    presents = True
    spreads = True
    libraries = ("netsvm.report.page", "matplotlib.backends.backend_svg")
    summary: Summarize

    def run(self, store: Store) -> Files:
        from netsvm.report.page import write_report

        results = store.get(self.summary)
        return store.files(lambda folder: write_report(results, folder, store.map))
