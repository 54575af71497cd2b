"""``netsvm check``: the first tasks of a run, in memory."""

from pathlib import Path

from netsvm.cli.common import ConfigFile, logbook_lines
from netsvm.logbook import Logbook


def check(config: ConfigFile) -> None:
    """Show what a run would use: samples, classes, and genes kept, renamed and lost."""
    from netsvm.config.run import load_config
    from netsvm.study.output.files import require_room
    from netsvm.study.output.folder import OutputFolder
    from netsvm.study.preparation import Preparation, fetch_inputs
    from netsvm.study.store import Store

    settings = load_config(config)
    files = fetch_inputs(settings)
    require_room(settings, OutputFolder(Path(settings.output)), files)
    preparation = Preparation(settings, files)
    store = Store()
    for task in preparation.prepared:
        _show(task.title, store.get(task).logbook)
    shown = {task.title for task in preparation.prepared}
    findings = store.get(preparation.check)
    for title, logbook in findings.logbooks.items():
        if title not in shown:
            _show(title, logbook)
    if not settings.small_jobs:
        findings.require_memory()
    print(f"Models: {', '.join(settings.variants())}\nThe config is ready to run.")


def _show(title: str, logbook: Logbook) -> None:
    if logbook.notes or logbook.warnings:
        print(title)
        print(*(f"  {line}" for line in logbook_lines(logbook)), sep="\n")
