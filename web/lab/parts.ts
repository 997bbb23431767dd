// The pieces that the lab's three steps are made of.

import { make } from "../dom.ts";

type Child = Node | string;

export const box = (name: string, ...children: Child[]) =>
  make("div", { className: `vi-lab-${name}` }, ...children);

export const step = (title: string, ...children: Child[]) =>
  make("section", { className: "vi-lab-step" }, make("h2", {}, title), ...children);

export const hint = (text: string) => make("p", { className: "vi-lab-hint" }, text);

export const caution = (text: string) => make("p", { className: "vi-lab-caution" }, text);

export const list = (items: string[]) => make("ul", {}, ...items.map((i) => make("li", {}, i)));

export const field = (label: string, control: HTMLElement) =>
  make("label", { className: "vi-lab-field" }, make("span", {}, label), control);

/** What a text box lists, with commas between. */
export const items = (input: HTMLInputElement) =>
  input.value
    .split(/[,，]/)
    .map((item) => item.trim())
    .filter(Boolean);

export const options = (pairs: [string, string][]) =>
  pairs.map(([value, label]) => make("option", { value }, label));

export const tick = (input: HTMLInputElement, ...label: Child[]) =>
  make("label", { className: "vi-lab-tick" }, input, make("span", {}, ...label));

/** A name from the reader's table, which may run right to left. */
export const named = (name: string) => make("bdi", {}, name);

export function withRole<T extends HTMLElement>(role: string, element: T): T {
  element.setAttribute("role", role);
  return element;
}

/** Lets a wide table scroll, by keyboard too. */
export function scroller(label: string, table: HTMLTableElement): HTMLElement {
  const region = withRole("region", box("scroll", table));
  region.tabIndex = 0;
  region.setAttribute("aria-label", label);
  return region;
}
