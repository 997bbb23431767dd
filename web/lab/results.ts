// Draws the results as they arrive: estimates first, and at the end the verdicts and the charts.

import { button, download, make } from "../dom.ts";
import { t } from "../messages.ts";
import { wheelAddress } from "../places.ts";
import { ChartView } from "../stepper/chart.ts";
import type { Chart } from "../stepper/types.ts";
import { box, caution, hint, list, named, scroller } from "./parts.ts";
import type { Estimate, Estimates, Finding, Finished, Results, Verdict } from "./types.ts";

const heading = (text: string) => make("h3", {}, text);

function of<T extends HTMLElement>(method: string, element: T): T {
  element.dataset.method = method;
  return element;
}

export function drawResults(results: Results | Finished): HTMLElement[] {
  const sofar = [...results.cautions.map(caution), ...results.estimates.map(estimates)];
  if (!("verdict" in results))
    return [...sofar, ...(results.diagnostics.length ? [diagnostics(results)] : [])];
  const recommended = estimates(results.recommended);
  recommended.dataset.recommended = "";
  return [
    recommended,
    ...(results.effects.length ? [effects(results.effects)] : []),
    modelVerdict(results),
    verdict(results.verdict),
    ...sofar,
    box("pair", heading(t("The most correlated pair")), figure(results.chart, "varinf-pair")),
    diagnostics(results),
    downloads(results),
  ];
}

function estimates({ title, note, groups }: Estimates): HTMLElement {
  const head = (text: string, className = "vi-lab-number") =>
    make("th", { scope: "col", className }, text);
  const number = (name: string, text: string) => {
    const cell = make("td", { className: "vi-lab-number" }, text);
    cell.dataset.name = name;
    return cell;
  };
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
        return of(
          row.method,
          make("tr", {}, label, interval, number(t("Mean"), row.mean), number(t("Sd"), row.sd)),
        );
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
  const cards = fits.map(({ method, label, trusted, badge, headline, findings }) => {
    const mark = make("span", { className: "vi-lab-badge" }, badge);
    const card = of(method, box("card", make("h4", {}, label, " ", mark), make("p", {}, headline)));
    card.dataset.trusted = `${trusted}`;
    const reasons = findings.map((each) => make("li", {}, ...finding(each)));
    if (reasons.length) card.append(make("ul", {}, ...reasons));
    return card;
  });
  const said = make("p", { className: "vi-lab-answer" }, answer);
  const limits = make("p", { className: "vi-lab-hint" }, ...finding(caveat));
  return box("verdict", heading(t("Verdict on the computation")), said, ...cards, limits);
}

function figure(chart: Chart, name: string): HTMLElement {
  const frame = make("div", { className: "vi-chart" });
  frame.dataset.figure = "";
  new ChartView(frame, name).show(chart);
  return box("figure", frame, hint(chart.description));
}

function effects(charts: Chart[]): HTMLElement {
  return box(
    "effects",
    heading(t("Each predictor's effect")),
    hint(t("The other predictors are at their averages, and any group is a typical one.")),
    box("figures", ...charts.map((chart, i) => figure(chart, `varinf-effect-${i + 1}`))),
  );
}

function modelVerdict({ model, predictive }: Finished): HTMLElement {
  const element = box(
    "model",
    heading(t("Verdict on the model")),
    make("p", { className: "vi-lab-answer" }, model.answer),
    ...model.findings.map(caution),
    figure(predictive, "varinf-predictive"),
    make("p", {}, model.flags),
    ...(model.rows.length ? [list(model.rows)] : []),
  );
  element.dataset.modelPassed = `${!model.fails}`;
  return element;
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
