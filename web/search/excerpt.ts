// A passage as HTML, with the words that matched marked.

import { escaped } from "../html.ts";
import { isHan } from "./terms.ts";

const BEFORE = 70;
const LENGTH = 260;

/** Terms hold only letters and digits, so they need no escaping here. */
function pattern(terms: string[]): RegExp {
  const whole = (term: string) => (isHan(term) ? term : `(?<![a-z\\p{M}])${term}(?![a-z\\p{M}])`);
  const choices = [...terms].sort((a, b) => b.length - a.length).map(whole);
  return new RegExp(`(${choices.join("|") || "(?!)"})`, "iu");
}

export function marked(text: string, terms: string[]): string {
  const parts = text.split(pattern(terms)).map(escaped);
  return parts.map((part, index) => (index % 2 ? `<mark>${part}</mark>` : part)).join("");
}

export function excerpt(text: string, terms: string[]): string {
  const at = Math.max(text.search(pattern(terms)), 0);
  const space = text.indexOf(" ", at - BEFORE);
  const start = at <= BEFORE ? 0 : space >= 0 && space < at ? space + 1 : at - BEFORE / 3;
  const passage = text.slice(start, start + LENGTH);
  const whole = start + LENGTH >= text.length ? passage : `${passage.replace(/ \S{0,20}$/, "")} …`;
  return text && `<p>${start ? "… " : ""}${marked(whole, terms)}</p>`;
}
