// A browser may clear a site's storage. Ask it not to, and where it will not promise, offer a copy.

import { button, download } from "../dom.ts";
import { t } from "../messages.ts";
import type { Notices } from "../notices.ts";
import { FORMAT, writeFile } from "./format.ts";
import { readAll } from "./store.ts";

const HEARD = `${FORMAT}-notice`;
let asked = false;

/** Plain HTTP has no storage manager. */
export const isPersistent = async () => Boolean(await navigator.storage?.persisted?.());

export const riskText = () =>
  t(
    "This browser may clear your saved work: Safari does after seven days without a visit, and any browser may when space runs short. Keep a copy.",
  );

export async function exportWork(): Promise<void> {
  const file = new Blob([writeFile(await readAll())], { type: "application/json" });
  download(`${FORMAT}.json`, file);
}

/** Call this after a save. It acts once a page, and speaks until the reader has answered. */
export async function askToPersist(notices: Notices): Promise<void> {
  if (asked) return;
  asked = true;
  if (await isPersistent()) return;
  // Firefox asks the reader, who may never answer.
  const granted = navigator.storage?.persist?.();
  const soon = new Promise((resolve) => setTimeout(resolve, 300));
  if ((await Promise.race([granted, soon])) || sessionStorage.getItem(HEARD)) return;
  const close = () => {
    notices.clear("fragile");
    sessionStorage.setItem(HEARD, "yes");
  };
  notices.show(
    "fragile",
    riskText(),
    button("export", t("Export my work"), exportWork),
    button("dismiss", t("Not now"), close),
  );
  if (await granted) notices.clear("fragile");
}
