// Draws the results as they arrive: estimates first, and at the end the verdict and the chart.

import { button, download, make } from "../dom.ts";
import { t } from "../messages.ts";
import { wheelAddress } from "../places.ts";
import { ChartView } from "../stepper/chart.ts";
import { box, caution, hint, named, scroller } from "./parts.ts";
import type { Estimate, Estimates, Finding, Finished, Results, Verdict } from "./types.ts";

const heading = (text: string) => make("h3", {}, text);

function of<T extends HTMLElement>(method: string, element: T): T {
  element.dataset.method = method;
  return element;
}

export function drawResults(results: Results | Finished): HTMLElement[] {
  const finished = "verdict" in results ? results : undefined;
  return [
    ...results.cautions.map(caution),
    ...results.estimates.map(estimates),
    ...(finished ? [verdict(finished.verdict), pair(finished)] : []),
    ...(results.diagnostics.length ? [diagnostics(results)] : []),
    ...(finished ? [downloads(finished)] : []),
  ];
}

function estimates({ title, note, groups }: Estimates): HTMLElement {
  const head = (text: string, className = "vi-lab-number") =>
    make("th", { scope: "col", className }, text);
  const number = (text: string) => make("td", { className: "vi-lab-number" }, text);
  const heads = [
    head(t("Method"), ""),
    head(t("95% interval"), "vi-lab-wide"),
    head(t("Mean")),
    head(t("Sd")),
  ];
  const bodies = groups.map(({ name, zero, rows }) =>
    make(
      "tbody",
      {},
      make("tr", {}, make("th", { scope: "rowgroup", colSpan: 4 }, named(name))),
      ...rows.map((row) => {
        const label = make("th", { scope: "row" }, row.label);
        const interval = make(
          "td",
          {},
          box("interval", bar(row, zero), make("span", {}, row.interval)),
        );
        return of(row.method, make("tr", {}, label, interval, number(row.mean), number(row.sd)));
      }),
    ),
  );
  const table = make(
    "table",
    { className: "vi-lab-table" },
    make("thead", {}, make("tr", {}, ...heads)),
    ...bodies,
  );
  // One width for the numbers, or the bars beside them would be on different scales.
  const longest = Math.max(...groups.flatMap(({ rows }) => rows.map((row) => row.interval.length)));
  table.style.setProperty("--longest", `${longest}ch`);
  const key = hint(
    t("Each parameter has its own scale. The dot is the mean, and a dotted line marks 0."),
  );
  return box(
    "estimates",
    heading(title),
    ...(note ? [make("p", {}, note)] : []),
    scroller(title, table),
    key,
  );
}

function bar({ bar: [low, mean, high] }: Estimate, zero: number | null): HTMLElement {
  const track = box("track");
  for (const [name, share] of Object.entries({ low, mean, high, zero })) {
    if (share !== null) track.style.setProperty(`--${name}`, `${100 * share}%`);
  }
  if (zero !== null) track.append(box("zero"));
  return track;
}

/** A lesson opens in a new tab, since leaving this page would lose the table. */
function finding({ text, lesson, link }: Finding): (Node | string)[] {
  return [text, " ", make("a", { href: `../lessons/${lesson}/`, target: "_blank" }, link)];
}

function verdict({ answer, fits, caveat }: Verdict): HTMLElement {
  const cards = fits.map(({ method, label, trusted, headline, findings }) => {
    const badge = make(
      "span",
      { className: "vi-lab-badge" },
      trusted ? t("Trusted") : t("Not trusted"),
    );
    const card = of(
      method,
      box("card", make("h4", {}, label, " ", badge), make("p", {}, headline)),
    );
    card.dataset.trusted = `${trusted}`;
    const reasons = findings.map((each) => make("li", {}, ...finding(each)));
    if (reasons.length) card.append(make("ul", {}, ...reasons));
    return card;
  });
  const said = make("p", { className: "vi-lab-answer" }, answer);
  const limits = make("p", { className: "vi-lab-hint" }, ...finding(caveat));
  return box("verdict", heading(t("Verdict")), said, ...cards, limits);
}

function pair({ chart }: Finished): HTMLElement {
  const frame = make("div", { className: "vi-chart" });
  frame.dataset.figure = "";
  new ChartView(frame, "varinf-pair").show(chart);
  return box("pair", heading(t("The most correlated pair")), frame, hint(chart.description));
}

function diagnostics(results: Results): HTMLElement {
  const cards = results.diagnostics.map(({ method, label, facts }) => {
    const terms = facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
    return of(method, box("card", make("h4", {}, label), make("dl", {}, ...terms)));
  });
  return box("diagnostics", heading(t("Diagnostics")), box("cards", ...cards));
}

function downloads({ csv, script }: Finished): HTMLElement {
  const buttons = box(
    "row",
    button("download-csv", t("Download the results (CSV)"), () =>
      download("varinf-results.csv", new Blob([csv], { type: "text/csv" })),
    ),
    button("download-script", t("Download the script (Python)"), () =>
      download("varinf_lab.py", new Blob([script], { type: "text/x-python" })),
    ),
    make("a", { href: wheelAddress(), download: "" }, t("The package that it needs, as a file")),
  );
  const code = make("pre", { tabIndex: 0 }, script);
  const shown = make(
    "details",
    { className: "note" },
    make("summary", {}, t("The script that repeats this analysis")),
    code,
  );
  return box("downloads", heading(t("Take it with you")), buttons, shown);
}
