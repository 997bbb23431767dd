// Text, made safe to put among markup. This is for code that has no document to do it.

export const escaped = (text: string) =>
  text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
