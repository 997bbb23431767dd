// The words of a text, in the one form in which the index and a query both hold them.

// Chinese has no spaces, so each character is a term, and so is each pair.
const WORD = /\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+/gu;

/** Keyboards differ in how they compose a letter, and in the invisible joiners that they add. */
export const normalised = (text: string) => text.normalize("NFKC").replace(/\p{Cf}/gu, "");

export const isHan = (term: string) => /^\p{Script=Han}/u.test(term);
export const isLatin = (term: string) => /^[\p{Script=Latin}\p{Script=Greek}\d]/u.test(term);

/** A query needs only the pairs, unless it is a single character. */
export function terms(text: string, inQuery = false): string[] {
  const words = normalised(text).toLowerCase().match(WORD) ?? [];
  return words.flatMap((word) => {
    if (!isHan(word)) return [word];
    const characters = [...word];
    const pairs = characters.slice(1).map((character, index) => characters[index] + character);
    return inQuery && pairs.length ? pairs : [...characters, ...pairs];
  });
}
