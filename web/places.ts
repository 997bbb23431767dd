// Where things are. Every bundle is in assets/varinf/, so the site works under any path.

declare const WORKER_FILE: string;
declare const SEARCH_FILE: string;

export const SITE = new URL("../../", import.meta.url);
export const PACKS = new URL("assets/python/", SITE);
export const workerAddress = () => new URL(WORKER_FILE, import.meta.url);
export const searchAddress = () => new URL(SEARCH_FILE, import.meta.url);
export const wheelAddress = () =>
  new URL(document.getElementById("vi-page")?.dataset.wheel ?? "", SITE).href;
