// Connects the theme's search box to our worker, which starts when it is first needed.

import { searchAddress } from "../places.ts";

const { varinfSearchAnswers: theme } = globalThis as unknown as {
  varinfSearchAnswers: MessagePort;
};
let worker: Worker | undefined;

theme.onmessage = ({ data }) => {
  worker ??= new Worker(searchAddress(), { type: "module" });
  worker.onmessage = (answer) => theme.postMessage(answer.data);
  const links = document.querySelectorAll<HTMLAnchorElement>(".md-select__link[hreflang]");
  const translations = [...links].map((link) => link.hreflang).filter((code) => code !== "en");
  worker.postMessage({
    ...data,
    languages: { reader: document.documentElement.lang, translations },
  });
};

// The theme listens for keys, but an input method, dictation or a paste presses none.
const box = document.querySelector(".md-search__input");
box?.addEventListener("input", () => box.dispatchEvent(new Event("keyup")));
