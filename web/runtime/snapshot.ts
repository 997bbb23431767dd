// Copies an idle interpreter, and makes a new one into that copy, imports and all.

import type { Emscripten, Stream } from "./emscripten.ts";
import type { Linker, Links } from "./links.ts";

export interface Snapshot {
  /** What is below the stack, then the heap above it. An idle interpreter's stack holds nothing. */
  memory: Blob;
  links: Links;
  references: object;
  /** Matplotlib keeps its fonts open. */
  files: Stream[];
}

const STANDARD_STREAMS = 3;

export function capture(module: Emscripten, linker: Linker): Snapshot {
  const { HEAPU8, ___stack_low, ___stack_high } = module;
  const open = module.FS.streams.slice(STANDARD_STREAMS).flatMap((stream) => stream ?? []);
  return {
    references: module.API.serializeHiwireState(),
    memory: new Blob([
      HEAPU8.subarray(0, ___stack_low),
      HEAPU8.subarray(___stack_high, module._sbrk(0)),
    ]),
    links: linker.record(),
    files: open.map(({ fd, path, flags, position }) => ({ fd, path, flags, position })),
  };
}

/** `module` has not started Python. Pyodide finishes the work when given `_loadSnapshot`. */
export async function restore(module: Emscripten, linker: Linker, snapshot: Snapshot) {
  const { FS, ___stack_low, ___stack_high } = module;
  const { memory } = snapshot;
  const size = memory.size + ___stack_high - ___stack_low;
  if (size > module.HEAPU8.length) module.growMemory(size);
  linker.replay(snapshot.links);
  await fill(module.HEAPU8.subarray(0, ___stack_low), memory.slice(0, ___stack_low));
  await fill(module.HEAPU8.subarray(___stack_high, size), memory.slice(___stack_low));
  for (const { fd, path, flags, position } of snapshot.files) {
    const stream = FS.open(path, flags);
    stream.position = position;
    if (stream.fd === fd) continue;
    FS.dupStream(stream, fd);
    FS.close(stream);
  }
  module.API.restoreSnapshot = () => snapshot.references;
}

/** Piece by piece, so that there is never a second whole copy. */
async function fill(target: Uint8Array, source: Blob): Promise<void> {
  const reader = source.stream().getReader();
  let filled = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    target.set(part.value, filled);
    filled += part.value.length;
  }
  if (filled !== target.length) throw new Error("the snapshot is cut short");
}
