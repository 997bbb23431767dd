// A stepper's controls, which the build has already put in the page. Python judges their values.

import { find } from "../dom.ts";
import type { Values } from "./types.ts";

type Field = HTMLInputElement | HTMLSelectElement;

export class Controls {
  private readonly groups = new Map<string, HTMLElement>();
  readonly defaults: Values;

  constructor(block: HTMLElement, onChange: () => void) {
    for (const group of block.querySelectorAll<HTMLElement>("[data-control]")) {
      this.groups.set(group.dataset.control as string, group);
      const slider = sliderOf(group);
      const [box] = fieldsOf(group);
      for (const field of group.querySelectorAll<Field>("input, select")) field.disabled = false;
      group.addEventListener("input", ({ target }) => {
        if (slider && box && target === slider) box.value = slider.value;
        else if (slider && box?.value) slider.value = box.value;
        onChange();
      });
    }
    this.defaults = this.values;
  }

  get values(): Values {
    const entries = [...this.groups].map(([name, group]) => {
      const typed = fieldsOf(group).map((field) => field.value);
      return [name, group.dataset.kind === "numbers" ? typed : typed[0]];
    });
    return Object.fromEntries(entries);
  }

  set(values: Record<string, unknown>): void {
    for (const [name, value] of Object.entries(values)) {
      const group = this.groups.get(name);
      if (!group) continue;
      const parts = [value].flat().map(String);
      fieldsOf(group).forEach((field, index) => {
        field.value = parts[index] ?? "";
      });
      const slider = sliderOf(group);
      if (slider) slider.value = `${value}`;
    }
  }

  /** Move sliders to the nearest values that they can take. Returns whether any moved. */
  slide(values: Record<string, number>): boolean {
    const before = JSON.stringify(this.values);
    for (const [name, value] of Object.entries(values)) {
      const group = this.groups.get(name);
      const slider = group && sliderOf(group);
      if (!slider) continue;
      slider.value = `${value}`;
      this.set({ [name]: slider.value });
    }
    return JSON.stringify(this.values) !== before;
  }

  /** Put a message at one control and clear the others'. */
  complain(control = "", message = ""): void {
    for (const [name, group] of this.groups) {
      const fault = find(group, "[role=alert]");
      fault.textContent = name === control ? message : "";
      if (name === control) fault.scrollIntoView({ block: "nearest" });
      for (const field of fieldsOf(group))
        field.setAttribute("aria-invalid", `${name === control}`);
    }
  }
}

const sliderOf = (group: HTMLElement) => group.querySelector<HTMLInputElement>("[type=range]");
const fieldsOf = (group: HTMLElement) => [
  ...group.querySelectorAll<Field>("input:not([type=range]), select"),
];
