// Printed text as a terminal would show it: a carriage return writes over the current line.

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to interpret
const CONTROL = /(\n|\r|\x08|\x1b\[[0-9;?]*[A-Za-z])/;

export class Terminal {
  /** The line that is still being written. */
  line = "";
  private column = 0;

  /** Returns the lines that this text has finished, each with its newline. */
  write(text: string): string[] {
    const finished = [];
    for (const part of text.split(CONTROL)) {
      if (part === "\n") {
        finished.push(`${this.line}\n`);
        [this.line, this.column] = ["", 0];
      } else if (part === "\r") this.column = 0;
      else if (part === "\b") this.column = Math.max(this.column - 1, 0);
      else if (part.startsWith("\x1b[")) this.escape(part.slice(2));
      else {
        const after = this.line.slice(this.column + part.length);
        this.line = this.line.slice(0, this.column) + part + after;
        this.column += part.length;
      }
    }
    return finished;
  }

  /** Erasing the line is obeyed. Colours and other movements are dropped. */
  private escape(code: string): void {
    if (code === "K" || code === "0K") this.line = this.line.slice(0, this.column);
    if (code === "2K") this.line = " ".repeat(this.column);
  }
}
