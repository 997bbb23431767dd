// The right side of the formula: predictors, their interactions, and groups.

import { button, make } from "../dom.ts";
import { t } from "../messages.ts";
import { box, field, named, options, tick } from "./parts.ts";
import type { Choices } from "./types.ts";

interface Predictor {
  name: string;
  row: HTMLElement;
  used: HTMLInputElement;
  categorical: HTMLInputElement;
  varies: HTMLInputElement;
}
type Terms = Pick<Choices, "predictors" | "categorical" | "interactions" | "groups">;

const show = (control: HTMLElement, shown: boolean) => {
  (control.parentElement as HTMLElement).hidden = !shown;
};

function refill(select: HTMLSelectElement, none: string, names: string[]): void {
  const chosen = select.value;
  const pairs = names.map((name): [string, string] => [name, name]);
  select.replaceChildren(...options([["", none], ...pairs]));
  select.value = names.includes(chosen) ? chosen : "";
}

export class TermControls {
  private readonly group = make("select", { name: "group" });
  private readonly pair = ["first", "second"].map((name) => make("select", { name }));
  private readonly predictorsBox = box("predictors");
  private readonly interactionsBox = box("row");
  private predictors: Predictor[] = [];
  private interactions: string[][] = [];
  private outcome = "";
  readonly elements: HTMLElement[];

  /** Its controls' change events bubble. `changed` is for its buttons. */
  constructor(
    centre: HTMLElement,
    private readonly changed: () => void,
  ) {
    const useAll = (checked: boolean) => () => {
      for (const { used } of this.predictors) used.checked = checked;
      changed();
    };
    const [first, second] = this.pair as [HTMLSelectElement, HTMLSelectElement];
    for (const select of this.pair) select.onchange = () => this.addInteraction();
    const all = [
      button("all", t("Select all"), useAll(true)),
      button("none", t("Clear"), useAll(false)),
    ];
    const set = (legend: string, ...parts: HTMLElement[]) =>
      make("fieldset", {}, make("legend", {}, legend), ...parts);
    this.elements = [
      set(t("Predictors"), this.predictorsBox, box("row", ...all), centre),
      box(
        "fields",
        field(t("Groups, each with its own intercept"), this.group),
        field(t("Add an interaction of"), first),
        field(t("with"), second),
      ),
      this.interactionsBox,
    ];
  }

  /** What was chosen among columns of the same name stays, if it is to be kept. */
  offer(names: string[], chosen: string[], keep: boolean): void {
    const before = new Map(keep ? this.predictors.map((each) => [each.name, each]) : []);
    if (!keep) [this.interactions, this.group.value] = [[], ""];
    this.predictors = names.map((name) => {
      const checkbox = (kind: string, label: string) => {
        const input = make("input", { type: "checkbox", name: kind, value: name });
        if (label) input.setAttribute("aria-label", label);
        return input;
      };
      const used = checkbox("predictor", "");
      const categorical = checkbox("categorical", t("{name} as categories", { name }));
      const varies = checkbox("varies", t("{name}: slope by group", { name }));
      used.checked = chosen.includes(name);
      const ticks = [tick(used, named(name)), tick(categorical, t("as categories"))];
      const row = box("predictor", ...ticks, tick(varies, t("slope by group")));
      return before.get(name) ?? { name, row, used, categorical, varies };
    });
    this.predictorsBox.replaceChildren(...this.predictors.map(({ row }) => row));
  }

  get terms(): Terms {
    const used = this.predictors.filter(({ row, used }) => used.checked && !row.hidden);
    const names = (kind: "used" | "categorical" | "varies") =>
      used.filter((each) => each[kind].checked).map(({ name }) => name);
    return {
      predictors: names("used"),
      categorical: names("categorical"),
      interactions: this.interactions,
      groups: this.group.value ? { [this.group.value]: names("varies") } : {},
    };
  }

  /** Offer only what goes with this outcome and with the other choices. */
  tidy(outcome = this.outcome): void {
    this.outcome = outcome;
    const others = this.predictors.map(({ name }) => name).filter((name) => name !== outcome);
    refill(this.group, t("None"), others);
    for (const { name, row, used, categorical, varies } of this.predictors) {
      row.hidden = name === outcome || name === this.group.value;
      show(categorical, used.checked);
      show(varies, used.checked && Boolean(this.group.value));
    }
    const { predictors } = this.terms;
    for (const select of this.pair) {
      refill(select, t("Choose…"), predictors);
      show(select, predictors.length > 1);
    }
    this.interactions = this.interactions.filter((pair) =>
      pair.every((n) => predictors.includes(n)),
    );
    this.interactionsBox.replaceChildren(...this.interactions.map((pair) => this.remover(pair)));
  }

  private remover(pair: string[]): HTMLElement {
    return button("remove-interaction", t("Remove {name}", { name: pair.join(" × ") }), () => {
      this.interactions = this.interactions.filter((each) => each !== pair);
      this.pair[0]?.focus();
      this.changed();
    });
  }

  private addInteraction(): void {
    const pair = this.pair.map(({ value }) => value);
    if (new Set(pair).size < 2 || pair.includes("")) return;
    const isKnown = this.interactions.some((each) => each.every((name) => pair.includes(name)));
    if (!isKnown) this.interactions.push(pair);
    for (const select of this.pair) select.value = "";
  }
}
