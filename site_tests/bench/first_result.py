"""From opening the page, with Run pressed at once, until output and figure show: ours and stock."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import geometric_mean, median

from site_tests.bench.measuring import RUN, heading, profile, renderer_megabytes, row, spread
from site_tests.support.course import PROJECT
from site_tests.support.host import Host, Link
from site_tests.support.stock.site import programs
from varinf_site.lessons.course import read_page

COLUMNS = ("program", "visit", "stock, s", "varinf, s", "speed-up", "MB sent", "peak MB")


@dataclass
class Visit:
    seconds: float
    sent: float
    memory: float
    shown: tuple


def visit(context, host, job):
    page = context.new_page()
    host.log.clear()
    page.goto(host.url + job["path"], wait_until="commit" if "id" in job else "domcontentloaded")
    result = page.evaluate(RUN, job) if "id" in job else page.evaluate("c => run(c)", job["code"])
    shown = (result["text"].split(), result["figures"])
    measured = Visit(result["shownAt"] / 1000, host.bytes_sent / 1e6, renderer_megabytes(), shown)
    # A reader stays a moment, in which the browser writes its caches.
    page.wait_for_timeout(700)
    page.close()
    return measured


def compare(bench, name, ours, code, visits, megabits=None):
    """Print a row for each kind of visit, and return the speed-ups."""
    sides = [(bench.stock, {"path": "", "code": code}), (bench.site, ours)]
    found = defaultdict(list)
    for _ in range(bench.runs):
        for side, (folder, job) in enumerate(sides):
            link = megabits and Link(megabits)
            with Host(folder, link=link) as host, profile(bench.playwright) as context:
                for kind in visits:
                    found[kind, side].append(visit(context, host, job))
    ratios = {}
    for kind in visits:
        both = found[kind, 0], found[kind, 1]
        if len({repr(one.shown) for side in both for one in side}) != 1:
            raise SystemExit(f"{name}: the results differ.\n{both[0][0].shown}\n{both[1][0].shown}")
        stock, varinf = ([one.seconds for one in side] for side in both)
        ratios[kind] = median(stock) / median(varinf)
        sent = ", ".join(f"{median(one.sent for one in side):.1f}" for side in both)
        memory = ", ".join(f"{median(one.memory for one in side):.0f}" for side in both)
        row(name, kind, spread(stock), spread(varinf), f"{ratios[kind]:.1f}×", sent, memory)
    return ratios


def in_playground(bench, title, group, visits, megabits=None):
    heading(title, *COLUMNS)
    ratios = [
        compare(
            bench,
            name,
            {"path": "playground/", "id": "scratch", "code": code},
            code,
            visits,
            megabits,
        )
        for name, code in programs(group).items()
        if not bench.programs or name in bench.programs
    ]
    for kind in visits:
        mean = geometric_mean(ratio[kind] for ratio in ratios)
        row("geometric mean", kind, "", "", f"**{mean:.1f}×**", "", "")


def main_programs(bench):
    in_playground(bench, "The four main programs", "main", ["first", "return"])


def slow_link(bench):
    in_playground(bench, "At 10 Mbit/s, with a 40 ms round trip", "main", ["first"], 10)


def untuned(bench):
    in_playground(bench, "Programs outside the traced set", "untuned", ["first"])


def untuned_slow_link(bench):
    in_playground(bench, "Programs outside the traced set, at 10 Mbit/s", "untuned", ["first"], 10)


def lesson_cell(bench):
    heading("A lesson's cell with NumPy and a plot", *COLUMNS)
    cells = read_page(PROJECT, PROJECT.docs / "lessons" / "why.md").cells
    cell = next(cell for cell in cells if cell.figures and "varinf" not in cell.code)
    compare(bench, cell.id, {"path": "lessons/why/", "id": cell.id}, cell.code, ["first"])
