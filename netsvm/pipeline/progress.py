"""Progress of a long step, as plain lines: jobs run side by side, so bars would collide."""

import logging
import time

SECONDS_BETWEEN_LINES = 15


class Progress:
    """Call it after each unit of work."""

    def __init__(self, total: int, unit: str) -> None:
        self.total, self.unit, self.done = total, unit, 0
        self.started = self.shown = time.monotonic()

    def __call__(self) -> None:
        self.done += 1
        now = time.monotonic()
        if now - self.shown >= SECONDS_BETWEEN_LINES and self.done < self.total:
            self.shown, left = now, (now - self.started) * (self.total / self.done - 1)
            line = f"{self.done} of {self.total} {self.unit}, about {left:.0f} s left"
            logging.getLogger("netsvm").info(line)
