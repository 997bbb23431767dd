// Step 2: the outcome, the terms and the priors, with Python's account of what they mean.

import { button, make } from "../dom.ts";
import { t } from "../messages.ts";
import { box, caution, field, hint, items, list, options, step, tick } from "./parts.ts";
import { TermControls } from "./terms.ts";
import type { Choices, Offered, Plan, Preview } from "./types.ts";

const width = (name: string, defaultValue: string) =>
  make("input", { type: "number", name, defaultValue, min: "0.01", max: "100", step: "any" });

export class ModelStep {
  readonly element: HTMLElement;
  private readonly outcome = make("select", { name: "outcome" });
  private readonly family = make("select", { name: "family" });
  private readonly order = make("input", { type: "text", name: "order" });
  private readonly orderField = field(
    t("Categories from the lowest, with commas between"),
    this.order,
  );
  private readonly centre = make("input", { type: "checkbox", name: "centre" });
  private readonly intercept = width("intercept_prior", "2.5");
  private readonly slope = width("slope_prior", "2.5");
  private readonly noise = width("noise_prior", "1");
  private readonly group = width("group_prior", "1");
  private readonly noiseField = field(t("Noise sd"), this.noise);
  private readonly groupField = field(t("Groups' sds"), this.group);
  private readonly terms: TermControls;
  private readonly account = box("account");
  private readonly priors = box("priors");
  private readonly cautions = box("cautions");
  private isNew = true;

  constructor(
    messages: HTMLElement,
    changed: () => void,
    private readonly keepMark: (mark: string) => void,
  ) {
    const update = () => {
      this.tidy();
      changed();
    };
    const centre = tick(
      this.centre,
      t("Centre the predictors: take the intercept at their averages"),
    );
    this.terms = new TermControls(centre, update);
    const widths = [field(t("Intercept"), this.intercept), field(t("Slopes"), this.slope)];
    this.element = step(
      t("2. The model"),
      box(
        "fields",
        field(t("Outcome"), this.outcome),
        field(t("Regression"), this.family),
        this.orderField,
      ),
      ...this.terms.elements,
      messages,
      this.account,
      make(
        "fieldset",
        {},
        make("legend", {}, t("Widths of the priors")),
        box("fields", ...widths, this.noiseField, this.groupField),
        hint(
          t("These are multiples of the data's own scale. In the table's units, the priors are:"),
        ),
        this.priors,
      ),
      this.cautions,
    );
    this.element.onchange = (event) => {
      if (event.target === this.outcome) this.family.value = this.order.value = "";
      update();
    };
  }

  /** The next table that is offered is another one, so nothing of this one's carries over. */
  forget(): void {
    this.isNew = true;
  }

  offer({ columns, choices, families }: Preview & Offered): void {
    const [names, outcome] = [columns.map(({ name }) => name), this.outcome.value];
    if (!this.family.length) this.family.append(...options([["", ""], ...families]));
    const pairs = names.map((name): [string, string] => [name, name]);
    this.outcome.replaceChildren(...options([["", t("Choose…")], ...pairs]));
    this.outcome.value = this.isNew
      ? (choices?.outcome ?? "")
      : names.includes(outcome)
        ? outcome
        : "";
    this.terms.offer(names, choices?.predictors ?? [], !this.isNew);
    if (this.isNew) {
      this.family.value = this.order.value = "";
      this.centre.checked = false;
      for (const input of [this.intercept, this.slope, this.noise, this.group])
        input.value = input.defaultValue;
    }
    this.isNew = false;
    this.tidy();
    this.show();
  }

  get choices(): Choices {
    const read = (input: HTMLInputElement) =>
      input.parentElement?.hidden ? Number(input.defaultValue) : input.valueAsNumber;
    return {
      outcome: this.outcome.value,
      ...this.terms.terms,
      family: this.family.value,
      order: items(this.order),
      centre: this.centre.checked,
      intercept_prior: read(this.intercept),
      slope_prior: read(this.slope),
      noise_prior: read(this.noise),
      group_prior: read(this.group),
    };
  }

  get isComplete(): boolean {
    const { outcome, predictors, groups } = this.choices;
    return Boolean(outcome) && predictors.length + Object.keys(groups).length > 0;
  }

  /** Without a plan, what the last one said is taken down. */
  show(plan?: Plan): void {
    const family = [...this.family.options].find(({ value }) => value === plan?.suggested)?.text;
    const label = family ? t("{family} (suggested)", { family }) : t("Suggested by the data");
    this.family.options[0]?.replaceChildren(label);
    if (plan) this.noiseField.hidden = !["linear", "student-t"].includes(plan.family);
    this.orderField.hidden = plan?.family !== "ordinal" && !this.order.value;
    this.account.replaceChildren(...(plan ? this.described(plan) : []));
    this.priors.replaceChildren(...(plan ? [list(plan.priors)] : []));
    this.cautions.replaceChildren(...(plan?.cautions.map(caution) ?? []));
  }

  private described({ formula, notes, model, marks }: Plan): HTMLElement[] {
    const keepers = marks.map((mark) =>
      button("keep-mark", t("Keep “{mark}” as a category", { mark }), () => this.keepMark(mark)),
    );
    const shown = box("formula", make("code", { dir: "ltr" }, formula));
    return [shown, list([...notes, ...model]), box("row", ...keepers)];
  }

  private tidy(): void {
    this.terms.tidy(this.outcome.value);
    this.groupField.hidden = !Object.keys(this.terms.terms.groups).length;
  }
}
