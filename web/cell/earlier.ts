// The notice of code that has been set aside: which version is next, and what can be done with it.

import { button, make } from "../dom.ts";
import { t } from "../messages.ts";
import type { Notices } from "../notices.ts";

const LONGEST_LINE = 60;

export interface Shelf {
  undo(): void;
  drop(code: string): void;
  restore(code: string): void;
}

/** The first line that the editor does not also hold tells one version from another. */
function telling(code: string, shown: string): string {
  const [lines, others] = [code.split("\n"), new Set(shown.split("\n"))];
  const line = (lines.find((one) => one.trim() && !others.has(one)) ?? lines[0] ?? "").trim();
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
}

export class Earlier {
  private said = "";
  /** These can be put back until the page is left. */
  private readonly discarded: string[] = [];

  constructor(
    private readonly notices: Notices,
    private readonly shelf: Shelf,
  ) {}

  show(versions: string[], shown: string): void {
    const [next] = versions;
    const saying = JSON.stringify(versions);
    if (saying === this.said) return;
    this.said = saying;
    if (next === undefined) {
      this.notices.clear("earlier");
      return;
    }
    const summary = make("summary", {}, make("code", { lang: "en" }, telling(next, shown)));
    const forget = button("forget", t("Discard it"), () => {});
    // After the first click of a double click, the button is another version's.
    forget.onclick = (event) => event.detail < 2 && this.discard(next);
    this.notices.show(
      "earlier",
      t("Your earlier code is kept. Newest of {count}:", { count: versions.length }),
      make("details", { className: "vi-version" }, summary, make("pre", { tabIndex: 0 }, next)),
      button("undo", t("Undo: bring it back"), () => this.shelf.undo()),
      forget,
    );
  }

  private discard(code: string): void {
    this.discarded.push(code);
    this.shelf.drop(code);
    const putBack = button("put-back", t("Put back"), () => {});
    putBack.onclick = (event) => {
      if (event.detail > 1) return;
      for (const version of this.discarded.splice(0).reverse()) this.shelf.restore(version);
      this.notices.clear("discarded");
    };
    const count = this.discarded.length;
    this.notices.show("discarded", t("Versions discarded: {count}.", { count }), putBack);
  }
}
