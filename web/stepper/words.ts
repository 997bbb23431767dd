// A frame's caption, formula and table. The build also uses this, for the first frame.

import { escaped } from "../html.ts";
import { typeset } from "../typeset.ts";
import type { Frame } from "./types.ts";

/** Text with TeX between dollar signs. */
export function richText(text: string, strict = false): string {
  const parts = `${text}`.split(/\$([^$]+)\$/);
  return parts.map((part, i) => (i % 2 ? typeset(part, false, strict) : escaped(part))).join("");
}

export function frameWords({ caption, formula, table }: Frame, strict = false): string {
  const cells = (row: string[], tag: string) =>
    row
      .map((cell) => `<${cell ? tag : "td"}>${richText(cell, strict)}</${cell ? tag : "td"}>`)
      .join("");
  const rows = table?.rows.map(
    (row, i) =>
      `<tr${i === table.highlight ? ' class="vi-stressed"' : ""}>${cells(row, "td")}</tr>`,
  );
  const head = table && `<thead><tr>${cells(table.header, "th")}</tr></thead>`;
  return [
    `<p class="vi-caption"><span>${richText(caption, strict)}</span></p>`,
    `<div class="vi-formula">${formula && typeset(formula, true, strict)}</div>`,
    table
      ? `<div class="vi-table"><table class="vi-numbers">${head}<tbody>${rows?.join("")}</tbody></table></div>`
      : "",
  ].join("");
}

export { colourLetters } from "../typeset.ts";
