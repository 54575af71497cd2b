"""Write the figures, the methods paragraph and the page."""

from netsvm.pipeline.files import Files
from netsvm.pipeline.steps.summarize import Summarize
from netsvm.pipeline.store import Store
from netsvm.pipeline.task import Task


class Report(Task[Files]):
    presents = True
    spreads = True
    libraries = ("netsvm.report.page", "matplotlib.backends.backend_svg")
    summary: Summarize

    def run(self, store: Store) -> Files:
        from netsvm.report.page import write_report

        results = store.get(self.summary)
        return store.files(lambda folder: write_report(results, folder, store.map))
