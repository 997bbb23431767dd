// Links that download a file of the site. A browser fetches those past the service worker, and so
// past the offline copy, and says nothing if it fails. So the page fetches them itself.

import { button, download, make } from "./dom.ts";
import { t } from "./messages.ts";

async function save(link: HTMLAnchorElement): Promise<void> {
  const holder = link.parentElement;
  holder?.querySelector(".vi-notice")?.remove();
  try {
    const response = await fetch(link.href);
    if (!response.ok) throw new Error(`${response.status}`);
    const file =
      "notebook" in link.dataset
        ? (await import("./work/notebook.ts")).personalised(await response.json())
        : await response.blob();
    download(link.download || (link.pathname.split("/").at(-1) as string), file);
  } catch {
    const text = t("This file could not be downloaded. Check the connection.");
    const retry = button("retry-download", t("Retry"), () => save(link));
    holder?.append(make("span", { className: "vi-notice", role: "alert" }, text, retry));
  }
}

addEventListener("click", (event) => {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a[download]");
  if (!link?.href.startsWith(`${location.origin}/`)) return;
  event.preventDefault();
  save(link);
});
