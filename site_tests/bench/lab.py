"""The lab in a warm browser: the wells, radon, VI as the rows grow, and a file to refuse."""

import json
import tempfile
from pathlib import Path

import numpy as np

from site_tests.bench.measuring import heading, profile, renderer_megabytes, row, spread
from site_tests.bench.warm_page import warmed
from site_tests.support.course import ROOT
from site_tests.support.host import Host
from site_tests.support.lab_session import as_table

# Seconds from Run until mean-field VI, full-rank VI and, if it is waited for, the verdict show.
RUN = """async (whole) => {
  const lab = document.querySelector("[data-lab]");
  const signs = ["tr[data-method=mean-field]", "tr[data-method=full-rank]", "[data-trusted]"];
  const began = performance.now();
  const times = [];
  lab.querySelector("[data-action=run]").click();
  for (const sign of signs.slice(0, whole ? 3 : 2)) {
    await new Promise((resolve, reject) => {
      const look = () => {
        if (lab.dataset.state === "error") reject(new Error(lab.textContent));
        else if (!lab.querySelector(sign)) return;
        observer.disconnect();
        resolve();
      };
      const observer = new MutationObserver(look);
      observer.observe(lab, { subtree: true, childList: true, attributes: true });
      look();
    });
    times.push((performance.now() - began) / 1000);
  }
  return times;
}"""
PLANNED = "[data-lab][data-state=idle] .vi-lab-account li"


def _to_the_verdict(bench, title, choose):
    heading(title, "from Run until", "seconds")
    times = []
    with Host(bench.site) as host, profile(bench.playwright) as context:
        for _ in range(bench.runs):
            choose(page := warmed(context, host, "lab/"))
            page.wait_for_selector(PLANNED)
            times.append(page.evaluate(RUN, True))
            page.close()
    steps = "mean-field VI", "full-rank VI", "the verdicts"
    for step, seconds in zip(steps, zip(*times, strict=True), strict=True):
        row(step, spread(seconds))


def wells(bench):
    title = "The lab on the wells, 3,020 rows"
    _to_the_verdict(bench, title, lambda page: page.click("[data-action=example-wells]"))


def _give(page, content):
    file = {"name": "table.csv", "mimeType": "text/csv", "buffer": content.encode()}
    page.set_input_files("[data-lab] [type=file]", file)


def radon(bench):
    def choose(page):
        record = json.loads((ROOT.parent / "shared/posteriors/radon.json").read_text())
        _give(page, as_table(record["data"]))
        page.select_option("select[name=outcome]", "log_radon")
        page.check("[name=predictor][value=floor_measure]")
        page.select_option("select[name=group]", "county_idx")

    _to_the_verdict(bench, "The lab on radon, with an intercept for each of 85 counties", choose)


def long_line(bench):
    heading("The lab refusing a line of 50 MB", "before, MB", "peak MB")
    with (
        tempfile.TemporaryDirectory() as folder,
        Host(bench.site) as host,
        profile(bench.playwright) as context,
    ):
        page, path = warmed(context, host, "lab/"), Path(folder, "line.csv")
        before = renderer_megabytes()
        path.write_text("1," * 25_000_000)
        page.set_input_files("[data-lab] [type=file]", path)
        page.wait_for_selector("[data-lab][data-state=error]")
        row(f"{before:.0f}", f"{renderer_megabytes():.0f}")


def growth(bench, sizes=(12_500, 25_000, 50_000, 100_000)):
    heading(
        "The lab's VI on a logistic regression with 50 coefficients, one run each",
        *("rows", "mean-field, s", "both fits, s", "both, ms a row", "peak MB"),
    )
    for rows in sizes:
        with (
            tempfile.TemporaryDirectory() as folder,
            Host(bench.site) as host,
            profile(bench.playwright) as context,
        ):
            page = warmed(context, host, "lab/")
            page.set_input_files("[data-lab] [type=file]", _table(Path(folder, "rows.csv"), rows))
            page.select_option("select[name=outcome]", "y")
            page.click("[data-action=all]")
            page.wait_for_selector(PLANNED)
            first, both = page.evaluate(RUN, False)
            each = f"{1000 * both / rows:.2f}"
            row(f"{rows:,}", f"{first:.1f}", f"{both:.1f}", each, f"{renderer_megabytes():.0f}")


def _table(path, rows):
    rng = np.random.default_rng(0)
    slopes, x = rng.normal(0, 0.2, 50), rng.normal(size=(rows, 50))
    y = x @ slopes + rng.logistic(size=rows) > 0
    header = ",".join([*(f"x{j}" for j in range(50)), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.4g", ",", header=header, comments="")
    return path
