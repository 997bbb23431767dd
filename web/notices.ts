// Notes that a block shows above its result, each with its own buttons.

import { button, find, make } from "./dom.ts";
import { t } from "./messages.ts";

export class Notices {
  private readonly area: HTMLElement;
  private readonly shown = new Map<string, HTMLElement>();

  constructor(private readonly block: HTMLElement) {
    this.area = find(block, "[data-notices]");
  }

  /** A second notice of one kind replaces the first. */
  show(kind: string, text: string, ...controls: HTMLElement[]): void {
    this.clear(kind);
    const notice = make("div", { className: "vi-notice" }, make("span", {}, text), ...controls);
    notice.dataset.notice = kind;
    this.shown.set(kind, notice);
    this.area.append(notice);
  }

  /** Show or clear a notice, leaving it be if it is already as wanted. */
  toggle(kind: string, wanted: boolean, text: string, ...controls: HTMLElement[]): void {
    if (!wanted) this.clear(kind);
    else if (!this.shown.has(kind)) this.show(kind, text, ...controls);
  }

  clear(...kinds: string[]): void {
    for (const kind of kinds) {
      const notice = this.shown.get(kind);
      // Keep the keyboard in the block when the button that it was on goes.
      if (notice?.contains(document.activeElement)) this.block.focus({ preventScroll: true });
      notice?.remove();
      this.shown.delete(kind);
    }
  }

  /** A browser may remember a failed import until the page is loaded again. */
  offerReload(action: string): void {
    const text = t("Part of this page could not be downloaded, so its code cannot run yet.");
    this.show(
      "failure",
      text,
      button(action, t("Retry"), () => location.reload()),
    );
  }
}
