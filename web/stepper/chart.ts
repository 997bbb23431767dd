// A chart on the page: it fits its box, glides between frames, and has points to drag.

import { download, make } from "../dom.ts";
import { t } from "../messages.ts";
import { drawChart, paint, type Scale, svg, swatch } from "./svg.ts";
import { tween } from "./tween.ts";
import type { Chart, Handle } from "./types.ts";

const still = matchMedia("(prefers-reduced-motion: reduce)");

/** One mark for each entry of the legend. */
const labelled = ({ marks }: Chart) => [
  ...new Map(marks.filter((mark) => mark.label).map((mark) => [mark.label, mark])).values(),
];

export class ChartView {
  private readonly legend = make("div", { className: "vi-legend" });
  private readonly canvas = make("div", { className: "vi-canvas" });
  private readonly picture = make("div", { className: "vi-picture" });
  private readonly grips: HTMLElement[] = [];
  private shown?: Chart;
  private scales?: { x: Scale; y: Scale };
  private size: [number, number] = [0, 0];
  private animation = 0;

  /** `box` has the class `vi-chart`. `onDrag` gets the new value of each control that moved. */
  constructor(
    box: HTMLElement,
    name: string,
    private readonly onDrag: (values: Record<string, number>) => void = () => {},
  ) {
    const title = t("Download this figure as SVG");
    const save = make("button", { type: "button", title, onclick: () => this.save(name) });
    this.picture.setAttribute("role", "img");
    this.canvas.append(this.picture);
    box.replaceChildren(this.legend, this.canvas, save);
    new ResizeObserver(() => {
      this.size = [this.canvas.clientWidth, this.canvas.clientHeight];
      if (this.shown) this.draw(this.shown);
    }).observe(this.canvas);
  }

  show(chart: Chart, glideMs = 0): void {
    cancelAnimationFrame(this.animation);
    this.picture.setAttribute("aria-label", chart.description);
    const entries = labelled(chart).map((mark) => make("span", {}, swatch(mark), mark.label));
    this.legend.replaceChildren(...entries);

    const [from, began] = [this.shown, performance.now()];
    const frame = () => {
      const part = from && glideMs && !still.matches ? (performance.now() - began) / glideMs : 1;
      this.draw(from && part < 1 ? tween(from, chart, part * (2 - part)) : chart);
      if (part < 1) this.animation = requestAnimationFrame(frame);
    };
    frame();
  }

  private draw(chart: Chart): void {
    this.shown = chart;
    if (!this.size[0]) return;
    const { picture, x, y } = drawChart(chart, ...this.size);
    this.scales = { x, y };
    this.picture.replaceChildren(picture);
    for (const spare of this.grips.splice(chart.handles.length)) spare.remove();
    chart.handles.forEach((handle, index) => {
      const { style } = this.grips[index] ?? this.addGrip(index);
      style.left = `${x.copy().clamp(true)(handle.x)}px`;
      style.top = `${y.copy().clamp(true)(handle.y)}px`;
      style.color = paint(handle.colour);
      style.cursor = !handle.y_control ? "ew-resize" : handle.x_control ? "move" : "ns-resize";
    });
  }

  /** The sliders do the same for the keyboard. */
  private addGrip(index: number): HTMLElement {
    const grip = this.canvas.appendChild(make("span", { className: "vi-grip" }));
    // The scales are those at the press: the chart's own may change as the point moves.
    let held: { handle: Handle; x: Scale; y: Scale } | undefined;
    grip.onpointerdown = (event) => {
      const handle = this.shown?.handles[index];
      held = handle && this.scales && { handle, ...this.scales };
      grip.setPointerCapture(event.pointerId);
      event.preventDefault();
    };
    grip.onpointermove = (event) => {
      if (!held || !grip.hasPointerCapture(event.pointerId)) return;
      const box = this.canvas.getBoundingClientRect();
      const at = { x: event.clientX - box.left, y: event.clientY - box.top };
      const values: Record<string, number> = {};
      for (const axis of ["x", "y"] as const) {
        const control = held.handle[`${axis}_control`];
        const position = held[axis].invert(at[axis]) - held.handle[`${axis}_offset`];
        if (control) values[control] = position / held.handle[`${axis}_scale`];
      }
      this.onDrag(values);
    };
    this.grips[index] = grip;
    return grip;
  }

  private save(name: string): void {
    if (!this.shown) return;
    const [width, height] = [720, 420];
    const keys = labelled(this.shown).map((mark, row) =>
      svg(
        "g",
        { transform: `translate(12 ${height + 8 + 20 * row})`, fill: paint("ink") },
        swatch(mark),
        svg("text", { x: 26, y: 11, "font-size": 14 }, mark.label),
      ),
    );
    const whole = svg(
      "svg",
      { width, height: height + 12 + 20 * keys.length, "font-family": "sans-serif" },
      svg("rect", { width: "100%", height: "100%", fill: paint("paper") }),
      drawChart(this.shown, width, height).picture,
      ...keys,
    );
    const theme = getComputedStyle(this.canvas);
    const text = new XMLSerializer().serializeToString(whole);
    const coloured = text.replace(/var\((--vi-\w+)\)/g, (_, key) => theme.getPropertyValue(key));
    download(`${name}.svg`, new Blob([coloured], { type: "image/svg+xml" }));
  }
}
