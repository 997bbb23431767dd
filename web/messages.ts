// The interface's words. A translated page has loaded its catalogue once it is parsed.

export const catalogue = (): Record<string, string> =>
  (globalThis as { varinfMessages?: Record<string, string> }).varinfMessages ?? {};

/** Translate a literal template, and fill in each `{name}`. */
export function t(template: string, values: Record<string, string | number> = {}): string {
  return (catalogue()[template] ?? template).replace(/\{(\w+)\}/g, (_, name) => `${values[name]}`);
}
