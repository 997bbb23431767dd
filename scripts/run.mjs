// What the npm scripts do: install whatever is missing, then run the task.

import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

const PYTHONS = ["3.14", "3.13", "3.12", "3.11"];
const parent = process.ppid;
const windows = process.platform === "win32";
const tool = (name) => join(".venv", windows ? "Scripts" : "bin", name);
const [task, ...options] = process.argv.slice(2);

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Signals are passed on, so that stopping npm stops a server too. */
function run(command, args, shell = false) {
  const child = spawn(command, args, { stdio: "inherit", shell });
  const signals = ["SIGINT", "SIGTERM"].map((name) => [name, () => child.kill(name)]);
  for (const [name, pass] of signals) process.on(name, pass);
  // npm signals only the shell that it started, which may die without passing the signal on.
  const orphaned = setInterval(
    () => process.ppid !== parent && !child.killed && child.kill("SIGTERM"),
    500,
  );
  child.on("exit", () => clearInterval(orphaned));
  return new Promise((resolve) => {
    child.on("error", (error) => fail(`Could not run ${command}: ${error.message}`));
    child.on("exit", (status) => {
      if (status !== 0) process.exit(status ?? 1);
      for (const [name, pass] of signals) process.off(name, pass);
      resolve();
    });
  });
}

/** Install unless the stamp shows that this was done for the same list, in the same place. */
async function install(list, stamp, act) {
  const wanted = createHash("sha256")
    .update(readFileSync(list))
    .update(process.cwd())
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  await act();
  writeFileSync(stamp, wanted);
}

/** Whether the command starts a Python for which the pinned packages have wheels. */
function isSupported([command, ...args]) {
  const test = `import sys, sysconfig
sys.exit(sys.implementation.name != "cpython" or bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
  or "%d.%d" % sys.version_info[:2] not in ${JSON.stringify(PYTHONS)} or sys.maxsize < 2**32)`;
  return spawnSync(command, [...args, "-c", test]).status === 0;
}

function findPython() {
  const chosen = process.env.VARINF_PYTHON;
  const versioned = PYTHONS.flatMap((version) => [[`python${version}`], ["py", `-${version}`]]);
  const found = (chosen ? [[chosen]] : [["python3"], ["python"], ...versioned]).find(isSupported);
  return (
    found ??
    fail(
      `The site needs a 64-bit Python ${PYTHONS.at(-1)} to ${PYTHONS[0]}, and ` +
        `${chosen ? `${chosen} is not one` : "none is on PATH"}. ` +
        "Install one from python.org, or set VARINF_PYTHON to its path.",
    )
  );
}

async function setUp(extra) {
  const hasPip = existsSync(tool(windows ? "pip.exe" : "pip"));
  if (!hasPip || !isSupported([tool("python")])) {
    const [command, ...args] = findPython();
    console.error("Making .venv …");
    await run(command, [...args, "-m", "venv", "--clear", ".venv"]);
  }
  await install("package-lock.json", "node_modules/.installed", () =>
    run("npm", ["ci", "--ignore-scripts"], windows),
  );
  await install("pyproject.toml", `.venv/.installed-${extra}`, async () => {
    console.error("Installing the Python packages into .venv …");
    // Compiling these would take an hour, and most machines could not.
    const built = "--only-binary=numpy,scipy,matplotlib,scikit-learn";
    const pip = ["-m", "pip", "--disable-pip-version-check", "install", "--quiet", built];
    await run(tool("python"), [...pip, "--editable", `.[${extra}]`]);
  });
}

async function test(...selection) {
  await run(tool("ruff"), ["check"]);
  await run(tool("ruff"), ["format", "--check"]);
  await run(tool("mypy"), []);
  await run(tool("lint-imports"), []);
  await run("npx", ["biome", "ci"], windows);
  await run("npx", ["tsc"], windows);
  const cores = `--numprocesses=${Math.min(availableParallelism(), 8)}`;
  await run(tool("pytest"), [cores, "--dist=loadgroup", ...selection, ...options]);
}

const tasks = {
  start: () => run(tool("varinf"), ["serve", ...options]),
  build: () => run(tool("varinf"), ["build", ...options]),
  zip: () => run(tool("varinf"), ["build", "--zip", "site.zip", ...options]),
  bench: () => run(tool("python"), ["-m", "site_tests.bench", ...options]),
  check: () => test("-m", "not browser and not slow"),
  test: () => test(),
};

if (Number.parseInt(process.versions.node, 10) < 20) fail("varinf needs Node 20 or later.");
await setUp(["check", "test", "bench"].includes(task) ? "dev" : "site");
await tasks[task]();
