// The data that py/varinf_live/lab/session.py takes and sends. Every text arrives translated.

import type { Attached } from "../runtime/protocol.ts";
import type { Chart } from "../stepper/types.ts";

/** The reader's file or, without one, a bundled example. */
export interface Source {
  name: string;
  file?: Attached;
}

export interface Options {
  sheet: string;
  encoding: string;
  separator: string;
  header: number;
  missing: string[];
  not_missing: string[];
  leave_out: number[];
  keep: number[];
}

export interface Choices {
  outcome: string;
  predictors: string[];
  categorical: string[];
  interactions: string[][];
  groups: Record<string, string[]>;
  family: string;
  order: string[];
  centre: boolean;
  intercept_prior: number;
  slope_prior: number;
  noise_prior: number;
  group_prior: number;
}

export interface Problem {
  problem: string;
  /** The name of the control at fault, or "". */
  field: string;
}

export interface Column {
  name: string;
  numbers: boolean;
}

export interface Row {
  line: number;
  why: "" | "above" | "note" | "summary" | "asked";
  reason: string;
  afterGap: boolean;
  cells: string[];
}

export interface Preview {
  reading: string[];
  columns: Column[];
  rows: Row[];
  choices: Pick<Choices, "outcome" | "predictors"> | null;
}

export interface Offered {
  encodings: [string, string][];
  families: [string, string][];
  sheets: string[];
}

export type Reading = (Preview | Problem) & Offered;

export interface Plan {
  family: string;
  suggested: string;
  formula: string;
  /** Marks for a missing value that may be categories. */
  marks: string[];
  notes: string[];
  model: string[];
  priors: string[];
  cautions: string[];
}

export interface Estimate {
  method: string;
  label: string;
  mean: string;
  sd: string;
  interval: string;
  /** The interval's start, the mean and the interval's end, as shares of the row's width. */
  bar: [number, number, number];
}

export interface Estimates {
  title: string;
  note: string;
  groups: { name: string; zero: number | null; rows: Estimate[] }[];
}

export interface Results {
  estimates: Estimates[];
  diagnostics: { method: string; label: string; facts: [string, string][] }[];
  cautions: string[];
}

export interface Finding {
  text: string;
  lesson: string;
  link: string;
}

export interface Verdict {
  answer: string;
  fits: {
    method: string;
    label: string;
    trusted: boolean;
    badge: string;
    headline: string;
    findings: Finding[];
  }[];
  caveat: Finding;
}

export interface Finished extends Results {
  headline: string;
  recommended: Estimates;
  verdict: Verdict;
  model: { answer: string; fails: boolean; findings: string[]; flags: string; rows: string[] };
  chart: Chart;
  predictive: Chart;
  effects: Chart[];
  csv: string;
  script: string;
}

export type RunEvent =
  { kind: "progress"; stage: string; done: number } | ({ kind: "results" } & Results);
