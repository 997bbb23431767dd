// Pyodide for the build: answers one JSON request a line, on unpacked trees of files. Each result
// also lists the files opened so far, from which the build learns what a page must fetch.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { boot } from "../runtime/boot.ts";
import type { Folder, Volume } from "../runtime/volume.ts";

const settings: {
  pyodide: string;
  loader: string;
  trees: string[];
  fromSource: boolean;
  environment: Record<string, string>;
} = JSON.parse(process.argv[2] as string);
const opened: string[] = [];

function list(folder: string): Folder {
  const entries = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    return [entry.name, entry.isDirectory() ? list(path) : [0, 0, statSync(path).size]];
  });
  return Object.fromEntries(entries);
}

const volumes = settings.trees.map(
  (tree): Volume => ({
    files: list(tree),
    read(_, path) {
      opened.push(path);
      return new Uint8Array(readFileSync(join(tree, path)));
    },
  }),
);

const reply = (line: string) => process.stdout.write(`${line}\n`);
const { loadPyodide } = await import(pathToFileURL(join(settings.pyodide, "pyodide.mjs")).href);
const { handle } = await boot({
  load: loadPyodide,
  create: (await import(pathToFileURL(settings.loader).href)).default,
  options: {
    indexURL: settings.pyodide,
    stdLibURL: devNull,
    stdout: console.error,
    env: settings.environment,
  },
  volumes: async () => volumes,
  fromSource: settings.fromSource,
});

for await (const request of createInterface({ input: process.stdin })) {
  try {
    const result = JSON.parse(handle(request, (event) => reply(`{"event": ${event}}`)));
    reply(JSON.stringify({ result: { ...result, opened } }));
  } catch (error) {
    reply(JSON.stringify({ failure: String(error) }));
  }
}
