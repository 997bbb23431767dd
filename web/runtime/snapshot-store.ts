// The one snapshot that this browser keeps for the site, so that later pages skip the imports.
// It is in IndexedDB because a classroom server on plain HTTP gets no Cache API.

import manifest from "varinf:manifest";
import { createStore, del, get, set } from "idb-keyval";
import { SITE, workerAddress } from "../places.ts";
import { isAtHand } from "./downloads.ts";
import type { Snapshot } from "./snapshot.ts";

export interface StoredSnapshot {
  snapshot: Snapshot;
  /** The import statements that it has run. */
  warmed: string[];
  /** The packs that it has read. Restoring it loads its shared libraries from them. */
  packs: string[];
}

const STUCK_MS = 5000;
const shelf = createStore("varinf-python", "snapshots");
let unwritten: StoredSnapshot | undefined;
let writing: Promise<unknown> | undefined;

/** Python's memory depends on the release, and on what it asked the browser when it started. */
const circumstances = () =>
  JSON.stringify([
    [workerAddress().href, manifest.wasm, manifest.loader, manifest.volumes, manifest.environment],
    [navigator.userAgent, navigator.language, new Date().getTimezoneOffset()],
  ]);

/** With storage full, blocked or stuck, Python only takes longer to start. */
async function quietly<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await Promise.race([work(), new Promise<undefined>((go) => setTimeout(go, STUCK_MS))]);
  } catch {
    return undefined;
  }
}

/** A snapshot is not worth a download, so it is passed over if a cache has dropped its packs. */
export async function readSnapshot(): Promise<StoredSnapshot | undefined> {
  if (unwritten) return unwritten;
  const found = await quietly(() => get<StoredSnapshot & { madeIn: string }>(SITE.pathname, shelf));
  if (found?.madeIn !== circumstances()) return undefined;
  return (await Promise.all(found.packs.map(isAtHand))).every(Boolean) ? found : undefined;
}

/** The write is left to `writeSnapshot`, so that it does not slow the run that the reader awaits. */
export function storeLater(kept: StoredSnapshot): void {
  unwritten = kept;
}

/** Settles once the latest snapshot is stored, even if an earlier call began the write. */
export async function writeSnapshot(): Promise<void> {
  const kept = unwritten;
  unwritten = undefined;
  if (kept)
    writing = quietly(() => set(SITE.pathname, { ...kept, madeIn: circumstances() }, shelf));
  await writing;
}

export function forgetSnapshot(): void {
  unwritten = undefined;
  quietly(() => del(SITE.pathname, shelf));
}
