"""Progress of long work, as plain lines: tasks run side by side, so bars would collide."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LINES = 15
SHARE_FOR_AN_ESTIMATE = 0.1
"""The first units also pay for what the others reuse, so they overstate the time that is left."""


class Progress:
    """Call it after each unit of work. Units of unequal size give their shares of `effort`."""

    subject = ""

    def __init__(self, total: int, unit: str, effort: float | None = None) -> None:
        self.total = total
        self.unit = unit
        self.effort = effort or total
        self.done = 0
        self.spent = 0.0
        self.started = self.shown = time.monotonic()

    def __call__(self, effort: float = 1) -> None:
        self.done += 1
        self.spent += effort
        now = time.monotonic()
        if now - self.shown >= SECONDS_BETWEEN_LINES and self.done < self.total:
            self.shown = now
            line = f"{self.done} of {self.total} {self.unit}"
            if self.spent >= SHARE_FOR_AN_ESTIMATE * self.effort:
                left = (now - self.started) * (self.effort / self.spent - 1)
                line += f", about {left:.0f} s left"
            logging.getLogger("netsvm").info("%s%s", self.subject, line)

    @classmethod
    @contextmanager
    def about(cls, label: str) -> Iterator[None]:
        """Say in each line which task it is about."""
        cls.subject = f"{label}: "
        try:
            yield
        finally:
            cls.subject = ""
