// Step 1: take a file or an example, and show how it was read.

import { button, make } from "../dom.ts";
import { t } from "../messages.ts";
import { box, hint, named, scroller, step, tick } from "./parts.ts";
import { ReadingControls } from "./reading-controls.ts";
import type { Preview, Reading, Row, Source } from "./types.ts";

/** Python has the same limit. It is repeated here so that such a file is never read. */
const MAX_MEGABYTES = 100;

export const tooLarge = (file: File) =>
  file.size > MAX_MEGABYTES * 1e6 &&
  t("The file is over the limit of {limit} MB. Save fewer rows or columns.", {
    limit: MAX_MEGABYTES,
  });

let loaded = 0;

/** A copy, since the file itself may be changed or removed while the page is open. */
export async function load(file: File): Promise<Source> {
  const content = new Blob([await file.arrayBuffer()]);
  return { name: file.name, file: { path: `/table-${++loaded}`, content } };
}

export class TableStep {
  readonly element: HTMLElement;
  readonly controls: ReadingControls;
  private readonly preview = box("preview");

  /** `messages` goes just below the place where the file is chosen. */
  constructor(messages: HTMLElement, choose: (source: File | Source) => void, reread: () => void) {
    this.controls = new ReadingControls(reread);
    const input = make("input", { type: "file", name: "file" });
    input.onchange = () => {
      if (input.files?.[0]) choose(input.files[0]);
      input.value = ""; // So that the same file can be chosen again once it is mended.
    };
    const picker = make(
      "label",
      { className: "vi-button vi-button--primary vi-lab-picker" },
      input,
      t("Choose a CSV, TSV or .xlsx file"),
    );
    const drop = box("drop", picker, hint(t("Or drop it here. It never leaves your device.")));
    drop.ondragover = (event) => {
      event.preventDefault();
      drop.classList.add("vi-lab-over");
    };
    drop.ondragleave = () => drop.classList.remove("vi-lab-over");
    drop.ondrop = (event) => {
      event.preventDefault();
      drop.classList.remove("vi-lab-over");
      if (event.dataTransfer?.files[0]) choose(event.dataTransfer.files[0]);
    };
    const examples = box(
      "row",
      make("span", {}, t("Or try an example:")),
      button("example-wells", t("Wells"), () => choose({ name: "wells.csv" })),
      button("example-penguins", t("Penguins"), () => choose({ name: "penguins.csv" })),
    );
    const parts = [drop, examples, messages, this.preview, this.controls.element];
    this.element = step(t("1. Your table"), ...parts);
    this.clear();
  }

  clear(): void {
    this.preview.replaceChildren();
    this.controls.clear();
  }

  show(name: string, reading: Reading): void {
    const focused = this.preview.querySelector<HTMLInputElement>("input:focus")?.value;
    this.controls.offer(reading);
    this.preview.replaceChildren(make("h3", {}, named(name)));
    if ("problem" in reading) return;
    const table = rows(reading, (row) => this.controls.toggle(row));
    this.preview.append(
      scroller(t("The first and last rows, and those left out"), table),
      hint(reading.reading.join(" ")),
    );
    if (focused) table.querySelector<HTMLElement>(`input[value="${focused}"]`)?.focus();
  }
}

function rows({ columns, rows }: Preview, toggle: (row: Row) => void): HTMLTableElement {
  const style = (j: number) => (columns[j]?.numbers ? "vi-lab-number" : "");
  const heads = columns.map(({ name }, j) =>
    make("th", { scope: "col", className: style(j) }, named(name)),
  );
  const drawn = rows.map((row) => {
    const { line, why, reason, cells } = row;
    const used = make("input", { type: "checkbox", name: "row", value: `${line}`, checked: !why });
    used.disabled = why === "above";
    used.onchange = () => toggle(row);
    used.setAttribute("aria-label", t("Use line {line}", { line }));
    const label = make("th", { scope: "row" }, tick(used, `${line}${reason && `: ${reason}`}`));
    const values = cells.map((cell, j) => make("td", { className: style(j) }, cell));
    const element = make("tr", {}, label, ...values);
    element.toggleAttribute("data-left-out", Boolean(why));
    element.toggleAttribute("data-after-gap", row.afterGap);
    return element;
  });
  const head = make("tr", {}, make("th", { scope: "col" }, t("Line")), ...heads);
  const parts = [make("thead", {}, head), make("tbody", {}, ...drawn)];
  return make("table", { className: "vi-lab-table" }, ...parts);
}
