// TeX to HTML, for the build and for steppers alike.

import katex from "katex";

let coloured: RegExp | undefined;

/** These letters get the colours that the course's pictures give them. */
export function colourLetters(letters: string): void {
  coloured = new RegExp(`<span class="(mord mathnormal[^"]*)"([^>]*)>([${letters}])<`, "g");
}

export function typeset(tex: string, displayMode: boolean, throwOnError = false): string {
  const html = katex.renderToString(tex, { displayMode, throwOnError, strict: "ignore" });
  return coloured ? html.replace(coloured, '<span class="$1 vi-$3"$2>$3<') : html;
}
