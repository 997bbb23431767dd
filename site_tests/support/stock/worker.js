// Stock Pyodide, used as its manual says. It is the baseline for speed and for right answers.

import { loadPyodide } from "./pyodide.mjs";

const FIGURES = `
def figures():
    import io, sys
    pyplot = sys.modules.get("matplotlib.pyplot")
    for number in pyplot.get_fignums() if pyplot else ():
        pyplot.figure(number).savefig(svg := io.StringIO(), format="svg", bbox_inches="tight")
        pyplot.close(number)
        yield svg.getvalue()
list(figures())`;

const loading = loadPyodide({ env: { MPLBACKEND: "svg" }, stderr() {} });

self.onmessage = async ({ data: code }) => {
  const pyodide = await loading;
  await pyodide.loadPackagesFromImports(code, { messageCallback() {} });
  const lines = [];
  pyodide.setStdout({ batched: (line) => lines.push(line) });
  const began = performance.now();
  try {
    await pyodide.runPythonAsync(code);
  } catch (error) {
    lines.push(String(error));
  }
  const figures = pyodide.runPython(FIGURES).toJs();
  self.postMessage({ text: lines.join("\n"), figures, computingMs: performance.now() - began });
};
