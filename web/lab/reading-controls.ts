// The reader's last word on how a file is read.

import { make } from "../dom.ts";
import { t } from "../messages.ts";
import { box, field, items, options } from "./parts.ts";
import type { Offered, Options, Row } from "./types.ts";

const select = (name: string, ...pairs: [string, string][]) =>
  make("select", { name }, ...options([["", t("Automatic")], ...pairs]));
const text = (name: string) => make("input", { type: "text", name, spellcheck: false });
const lines = (input: HTMLInputElement) => (input.value.match(/\d+/g) ?? []).map(Number);

export class ReadingControls {
  private readonly sheet = select("sheet");
  private readonly encoding = select("encoding");
  private readonly separator = select(
    "separator",
    [",", t("Comma")],
    [";", t("Semicolon")],
    ["\t", t("Tab")],
    ["|", t("Bar")],
    [" ", t("Space")],
  );
  private readonly header = make("input", { type: "number", name: "header", min: "1" });
  private readonly missing = text("missing");
  private readonly notMissing = text("not_missing");
  private readonly leaveOut = text("leave_out");
  private readonly decimal = select(
    "decimal",
    ["point", t("Point: 1,234.5")],
    ["comma", t("Comma: 1.234,5")],
  );
  private readonly letterCase = select(
    "letter_case",
    ["same", t("Ignore it")],
    ["different", t("It tells categories apart")],
  );
  private readonly kept = new Set<number>();
  readonly element = box(
    "fields",
    field(t("Sheet"), this.sheet),
    field(t("Encoding"), this.encoding),
    field(t("Separator"), this.separator),
    field(t("Line of the header row"), this.header),
    field(t("Further missing marks, with commas between"), this.missing),
    field(t("Marks that are not missing"), this.notMissing),
    field(t("Lines to leave out"), this.leaveOut),
    field(t("Decimal mark"), this.decimal),
    field(t("Letter case"), this.letterCase),
  );

  constructor(private readonly changed: () => void) {
    this.header.placeholder = t("Automatic");
    this.element.onchange = ({ target }) => {
      if (target === this.sheet) this.forgetLines();
      changed();
    };
  }

  get options(): Options {
    return {
      sheet: this.sheet.value,
      encoding: this.encoding.value,
      separator: this.separator.value,
      header: Math.max(Math.trunc(this.header.valueAsNumber) || 0, 0),
      missing: items(this.missing),
      not_missing: items(this.notMissing),
      leave_out: lines(this.leaveOut),
      keep: [...this.kept],
    };
  }

  /** These two belong to the columns that are chosen, and not to the file. */
  get spelling() {
    return { decimal: this.decimal.value, letter_case: this.letterCase.value };
  }

  clear(): void {
    for (const control of this.element.querySelectorAll("input, select"))
      (control as HTMLInputElement).value = "";
    this.kept.clear();
    this.element.hidden = true;
  }

  offer({ encodings, sheets }: Offered): void {
    if (this.encoding.length === 1) this.encoding.append(...options(encodings));
    const chosen = this.sheet.value;
    this.sheet.length = 1;
    this.sheet.append(...options(sheets.map((name) => [name, name])));
    this.sheet.value = chosen;
    for (const control of [this.sheet, this.encoding, this.separator])
      (control.parentElement as HTMLElement).hidden = !sheets.length === (control === this.sheet);
    this.element.hidden = false;
  }

  /** Leave a row of the preview out, or bring it back. */
  toggle({ line, why }: Row): void {
    const others = lines(this.leaveOut).filter((each) => each !== line);
    const wasKept = this.kept.delete(line);
    if (why && why !== "asked") this.kept.add(line);
    this.leaveOut.value = (why || wasKept ? others : [...others, line]).join(", ");
    this.changed();
  }

  keepMark(mark: string): void {
    this.notMissing.value = [...items(this.notMissing), mark].join(", ");
    this.changed();
  }

  private forgetLines(): void {
    this.header.value = this.leaveOut.value = "";
    this.kept.clear();
  }
}
