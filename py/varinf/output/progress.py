"""Showing how far long work has got."""

import sys
import time

from varinf.arrays import Progress


def reporter(progress: Progress | bool | None) -> Progress:
    """Turn the `progress` argument of a long function into something that it can always call.

    Args:
        progress: `None` or `False` for silence, `True` for a line on stderr for each stage, or a
            function of the stage's name and the fraction done, which is returned as it is.
    """
    if callable(progress):
        return progress
    if progress is True:
        return _Line()
    if progress is None or progress is False:
        return lambda stage, fraction: None
    raise TypeError(f"progress must be None, True or a function, but is {progress!r}.")


class Pace:
    """Progress through work of unknown length. Each `tick` goes a part of the way that is left."""

    def __init__(self, report: Progress) -> None:
        self._report = report
        self._stage, self._done, self._span, self._ticks = "", 0.0, (0.0, 0.0), 0

    def expect(self, stage: str, until: float, done: float = 0.0) -> None:
        """At least `done` of this stage is done, and the next piece of work will end at `until`."""
        self._done = max(done, self._done if stage == self._stage else 0.0)
        self._stage, self._span, self._ticks = stage, (self._done, max(until, self._done)), 0
        self._report(stage, self._done)

    def tick(self) -> None:
        low, high = self._span
        self._ticks += 1
        done = low + (high - low) * self._ticks / (self._ticks + 40)
        if done > self._done + 0.002:
            self._done = done
            self._report(self._stage, done)

    def __call__(self, stage: str, fraction: float) -> None:
        """For work that knows how far it has got."""
        self._stage = ""
        self.expect(stage, fraction, fraction)


class _Line:
    """Rewrites a stage's line whenever its percentage changes, and ends it at 100%."""

    def __init__(self) -> None:
        self.stage, self.percent = "", 100

    def __call__(self, stage: str, fraction: float) -> None:
        percent = int(100 * min(max(fraction, 0), 1))
        if (stage, percent) == (self.stage, self.percent):
            return
        start = "\n" if stage != self.stage and self.percent < 100 else "\r"
        end = "\n" if percent == 100 else ""
        print(f"{start}{stage}: {percent:3d}%", end=end, file=sys.stderr, flush=True)
        self.stage, self.percent = stage, percent


class FleetingLine:
    """One line on stderr, which appears only if the work is slow, and leaves nothing behind."""

    def __init__(self) -> None:
        self._due, self._width = time.monotonic() + 0.5, 0

    def __call__(self, stage: str, fraction: float) -> None:
        if time.monotonic() >= self._due:
            self._write(f"{stage}: {fraction:4.0%}")
            self._due = time.monotonic() + 0.2

    def erase(self) -> None:
        if self._width:
            self._write("", end="\r")

    def _write(self, text: str, end: str = "") -> None:
        self._width = max(self._width, len(text))
        print(f"\r{text:{self._width}}", end=end, file=sys.stderr, flush=True)
