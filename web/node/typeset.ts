// Typesets formulas and steppers' frames for the build, and prints each one's HTML or its error.

import { json } from "node:stream/consumers";
import katex from "katex";
import type { Frame } from "../stepper/types.ts";
import { frameWords, richText } from "../stepper/words.ts";
import { colourLetters, typeset } from "../typeset.ts";

type Item = ["inline" | "display" | "mathml" | "text", string] | ["frame", Frame];

function render([kind, content]: Item): string {
  if (kind === "frame") return frameWords(content, true);
  if (kind === "mathml")
    return katex.renderToString(content, {
      output: "mathml",
      throwOnError: false,
      strict: "ignore",
    });
  return kind === "text" ? richText(content, true) : typeset(content, kind === "display", true);
}

const { items, letters } = (await json(process.stdin)) as { items: Item[]; letters: string };
colourLetters(letters);
const results = items.map((item) => {
  try {
    return { html: render(item) };
  } catch (error) {
    return { error: (error as Error).message };
  }
});
console.log(JSON.stringify(results));
