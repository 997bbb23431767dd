"""What the browser benchmarks share: a fresh profile, a timed run, memory, and tables."""

import re
import statistics
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from site_tests.support.chromium import launch_options

# This runs in the page, so that the driver's own polling is not part of the time.
RUN = """async ({ id, code }) => {
  const until = (ready) => new Promise((resolve) => {
    const look = () => ready() && (observer.disconnect(), resolve(ready()));
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, attributes: true });
    look();
  });
  const block = await until(() => document.querySelector(`[data-cell="${id}"]`));
  const run = await until(() => block.querySelector("[data-action=run]:enabled"));
  if (code) {
    const editor = block.querySelector("[role=textbox]");
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", code);
    editor.focus();
    const all = { key: "a", keyCode: 65, bubbles: true };
    const modifier = navigator.platform.startsWith("Mac") ? "metaKey" : "ctrlKey";
    editor.dispatchEvent(new KeyboardEvent("keydown", { ...all, [modifier]: true }));
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }
  const pressedAt = performance.now();
  run.click();
  await until(() => block.dataset.state !== "busy");
  const images = [...block.querySelectorAll("[data-figure] img")];
  await Promise.all(images.map((image) => image.decode()));
  const text = block.querySelector("[data-output]").textContent;
  if (block.dataset.state !== "done") throw new Error(text);
  return { text, figures: images.length, pressedAt, shownAt: performance.now() };
}"""


@contextmanager
def profile(playwright):
    """A new browser profile on disk, with the caches that a real one has."""
    with tempfile.TemporaryDirectory() as folder:
        context = playwright.chromium.launch_persistent_context(folder, **launch_options())
        context.set_default_timeout(300_000)
        # A browser that has just opened is busy with its own windows for a while.
        context.pages[0].wait_for_timeout(1500)
        try:
            yield context
        finally:
            context.close()


def renderer_megabytes(field="VmHWM"):
    """The peak (or, with VmRSS, present) memory of the largest page process. Linux only."""
    sizes = [float("nan")]
    for process in psutil.Process().children(recursive=True):
        try:
            if "--type=renderer" in " ".join(process.cmdline()):
                status = Path(f"/proc/{process.pid}/status").read_text()
                sizes.append(int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6)
        except (psutil.Error, OSError):
            continue
    return max(sizes[1:] or sizes)


def spread(values, digits=2):
    """The median, with the least and the greatest."""
    middle, low, high = statistics.median(values), min(values), max(values)
    return f"{middle:.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
