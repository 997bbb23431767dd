// The data that py/varinf_live/frames.py sends. py/varinf_live/charts.py explains each field.

import type { Step } from "../runtime/plan.ts";

/** Null is a NaN: a gap in a curve. */
export type Column = (number | null)[];

export type Mark = { x: Column; y: Column; colour: string; label: string; opacity: number } & (
  | { kind: "line"; dashed: boolean; width: number }
  | { kind: "area"; base: Column }
  | { kind: "bars"; base: Column; width: number }
  | { kind: "dots"; radius: number; shade: Column }
  | { kind: "arrows"; to_x: Column; to_y: Column }
  | { kind: "text"; text: string }
);

export interface Axis {
  label: string;
  low: number;
  high: number;
  log: boolean;
  ticks: [number, string][];
}

export interface Handle {
  x: number;
  y: number;
  x_control: string;
  y_control: string;
  x_offset: number;
  x_scale: number;
  y_offset: number;
  y_scale: number;
  colour: string;
}

export interface Chart<M = Mark> {
  description: string;
  x: Axis;
  y: Axis;
  marks: M[];
  handles: Handle[];
  equal_scale: boolean;
}

export interface Frame {
  caption: string;
  formula: string;
  table: { header: string[]; rows: string[][]; highlight: number | null } | null;
  /** A chart names its marks by their place in `Frames.marks`. */
  charts: Chart<number>[];
}

export interface Frames {
  frames: Frame[];
  marks: Mark[];
}

export type Values = Record<string, string | string[]>;

export interface StepperData extends Frames {
  module: string;
  seconds: number;
  presets: { values: Record<string, unknown> }[];
  steps: Step[];
}
