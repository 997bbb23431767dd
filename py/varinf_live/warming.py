"""Work between runs: importing ahead of need, waking from a snapshot, freeing what a run left."""

import gc
import sys
from typing import Any

from varinf_live import isolation


def warm(statement: str) -> bool:
    """Run an import statement. If it fails, the reader's own run will say why, with its line."""
    # An import makes many objects and frees few, so looking for garbage would only slow it.
    gc.disable()
    try:
        exec(statement, {})
    except Exception:
        return False
    finally:
        gc.freeze()
        gc.enable()
    return True


def resume() -> None:
    """Make an interpreter that was restored from a snapshot behave like a new one."""
    # Pyodide puts the working folder on the path each time it starts.
    sys.path[:] = dict.fromkeys(sys.path)
    isolation.reseed()


def tidy() -> dict[str, Any]:
    """A figure is a web of cycles, and memory that the interpreter takes is never given back."""
    gc.collect()
    return {}
