"""`asyncio.run` for the browser, where Pyodide's own needs stack switching, which Safari lacks."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any


class _Loop(asyncio.BaseEventLoop):
    """There are no sockets to watch, so between events it only sleeps."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> list[object]:
        time.sleep(timeout or 0)
        return []

    def _process_events(self, events: object) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def run(main: Coroutine[Any, Any, Any], *, debug: bool | None = None) -> Any:
    pages_loop = asyncio.events._get_running_loop()
    asyncio.events._set_running_loop(None)
    try:
        with asyncio.Runner(debug=debug, loop_factory=_Loop) as runner:
            return runner.run(main)
    finally:
        asyncio.events._set_running_loop(pages_loop)
