"""Notices when a library reads a docstring that its bytecode has left out."""

from varinf_live.running import aftermath


class DocstringsNeeded(BaseException):
    """The run must start again, in an interpreter that imports the libraries from their source."""


def needed(docstring: str | None) -> str | None:
    """The build puts this around each read of a docstring whose purpose is to show it."""
    if docstring is None and aftermath.latest and not aftermath.latest.importing:
        raise DocstringsNeeded
    return docstring
