// The one cache of offline copies, which the page and the service worker share.

export const cacheName = (site: URL | string) => `varinf ${new URL(site).pathname}`;

/** Nothing where the browser has no cache to give: on plain HTTP, or with storage blocked. */
export async function openCache(site: URL): Promise<Cache | undefined> {
  try {
    return await caches.open(cacheName(site));
  } catch {
    return undefined;
  }
}

/** A page is stored under its folder's address, whatever link led to it. */
export function keyOf(address: string): string {
  const url = new URL(address);
  return url.origin + url.pathname.replace(/index\.html$/, "");
}

/** Takes a path within the site. py/varinf_site/serving/server.py has the same list. */
export const isNamedByContent = (path: string) =>
  /^assets\/(python|varinf|figures|(stylesheets|javascripts)\/.*\.min\.\w+$)/.test(path);
