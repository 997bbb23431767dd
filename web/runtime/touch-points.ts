// An iPad calls itself a Mac, so Pyodide counts touch points to know when to avoid what crashes
// there. A worker's navigator has no such count, and Pyodide looks as soon as it is imported,
// before any message can arrive. So the page passes its own count as the worker's name.

if (!("maxTouchPoints" in navigator)) {
  Object.defineProperty(navigator, "maxTouchPoints", { value: Number(self.name) });
}
