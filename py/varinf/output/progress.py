"""Showing how far long work has got, for a caller who asks."""

import sys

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
