// Saved work, in IndexedDB: one entry a block, so tabs that edit different blocks never collide.

import { createStore, entries, get, promisifyRequest, update } from "idb-keyval";
import { FORMAT, merge, VERSION, type Work } from "./format.ts";

const store = createStore(`${FORMAT}-${VERSION}`, "blocks");
const tabs = new BroadcastChannel(FORMAT);

/** With storage blocked there is no saved work, and the first edit says so. */
export async function read(id: string): Promise<Work> {
  try {
    return (await get<Work>(id, store)) ?? {};
  } catch {
    return {};
  }
}

export const readAll = async () => entries<string, Work>(store);

/** Returns whether it was saved. */
export async function change(id: string, revise: (stored: Work) => Work): Promise<boolean> {
  try {
    await update<Work>(id, (stored) => revise(stored ?? {}), store);
    tabs.postMessage(id);
    return true;
  } catch {
    return false;
  }
}

/** All of it or none of it: this is one transaction. */
export async function importAll(blocks: [string, Work][]): Promise<void> {
  await store("readwrite", (table) => {
    for (const [id, work] of blocks) {
      const mine = table.get(id);
      mine.onsuccess = () => table.put(merge(mine.result ?? {}, work), id);
    }
    return promisifyRequest(table.transaction);
  });
  for (const [id] of blocks) tabs.postMessage(id);
}

export function onChangeElsewhere(id: string, hear: (work: Work) => void): void {
  tabs.addEventListener("message", async ({ data }) => data === id && hear(await read(id)));
}
