// Draws what a run shows: text, figures, errors and a check's feedback, in order.

import { find, make } from "../dom.ts";
import { t } from "../messages.ts";
import { Terminal } from "./terminal.ts";

export type RunEvent =
  | { kind: "stdout" | "stderr" | "notice" | "feedback" | "passed"; text: string }
  | { kind: "error"; text: string; advice: string }
  | { kind: "figure"; svg: string };

export class Output {
  private readonly frame: HTMLElement;
  private readonly area: HTMLElement;
  private readonly documented: Node[];
  private readonly alts: string[];
  private open?: { kind: string; terminal: Terminal; element: HTMLElement };
  private figures = 0;
  private drawing = false;

  constructor(
    block: HTMLElement,
    private readonly id: string,
  ) {
    this.frame = find(block, ".vi-result");
    this.area = find(block, "[data-output]");
    this.documented = [...this.area.childNodes];
    this.alts = [...this.area.querySelectorAll("img")].map((image) => image.alt);
  }

  get text(): string {
    const alts = [...this.area.querySelectorAll("img")].map((image) => image.alt);
    return [this.area.textContent, ...alts].join(" ");
  }

  /** Clear for a live run. The lesson's captions describe only its own code's figures. */
  begin(asPublished: boolean): void {
    // Holding the height keeps the page from jumping while the new output arrives.
    this.area.style.minHeight = `${this.area.offsetHeight}px`;
    this.frame.dataset.source = asPublished ? "live" : "edited";
    this.area.replaceChildren();
    this.open = undefined;
    this.figures = 0;
  }

  finish(): void {
    this.draw();
    // A figure has no height until it is decoded.
    const figures = [...this.area.querySelectorAll("img")].map((image) => image.decode());
    Promise.allSettled(figures).then(() => this.area.style.removeProperty("min-height"));
  }

  showDocumented(): void {
    this.frame.dataset.source = "documented";
    this.area.replaceChildren(...this.documented);
    this.area.style.minHeight = "";
  }

  add(event: RunEvent): void {
    if (event.kind === "stdout" || event.kind === "stderr") {
      this.print(event.kind, event.text);
      return;
    }
    this.draw();
    this.open = undefined;
    if (event.kind === "figure") this.area.append(this.figure(event.svg));
    else if (event.kind === "error") {
      this.area.append(make("pre", { className: "vi-error", tabIndex: 0 }, event.text));
      if (event.advice) this.add({ kind: "notice", text: event.advice });
    } else this.area.append(make("p", { className: `vi-said vi-said--${event.kind}` }, event.text));
  }

  private print(kind: string, text: string): void {
    if (this.open?.kind !== kind) {
      this.draw();
      const element = make("pre", { className: `vi-${kind}`, tabIndex: 0 });
      this.open = { kind, terminal: new Terminal(), element: this.area.appendChild(element) };
    }
    this.open.terminal.write(text);
    if (!this.drawing) requestAnimationFrame(() => this.draw());
    this.drawing = true;
  }

  private draw(): void {
    this.drawing = false;
    if (this.open) this.open.element.textContent = this.open.terminal.text;
  }

  /** As an image, so that nothing in the SVG can act on the page. */
  private figure(svg: string): HTMLElement {
    const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    const described = this.frame.dataset.source === "live" && this.alts[this.figures];
    const number = ++this.figures;
    const alt = described || t("Figure {number}, drawn by this code", { number });
    const title = t("Download this figure as SVG");
    const save = make("a", { href: src, download: `${this.id}-${number}.svg`, title });
    const figure = make("div", { className: "vi-figure" }, make("img", { src, alt }), save);
    figure.dataset.figure = "";
    return figure;
  }
}
