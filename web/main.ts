// Every page's entry. It starts Python first, since that takes longest, and loads only the views
// that the page has blocks for.

import { embedded, find } from "./dom.ts";
import "./download-links.ts";
import { keepPlace } from "./language-switch.ts";
import { Notices } from "./notices.ts";
import { keepVisited } from "./offline/visited.ts";
import { showPythonStatus } from "./page-status.ts";
import { workerAddress } from "./places.ts";
import { savesData } from "./runtime/downloads.ts";
import { plan, type Step } from "./runtime/plan.ts";
import { firstReady, setPageSteps, warmUp } from "./runtime/python.ts";
import { allowScrolling } from "./scrolling.ts";
import "./search/client.ts";
import { openShared } from "./work/share.ts";

const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];
const [cells, steppers] = [all("[data-cell], [data-exercise]"), all("[data-stepper]")];
const labs = all("[data-lab]");
const usesPython = cells.length + steppers.length + labs.length > 0;
const notices = new Notices(find(document, "#vi-page"));

function pageSteps(): Step[] {
  const blocks = [...steppers, ...cells].map(embedded<{ code?: string; steps: Step[] }>);
  const page = embedded<Step[]>(find(document, "#vi-page"));
  return [...blocks.flatMap(({ code, steps }) => [...plan(code ?? ""), ...steps]), ...page];
}

async function mountAll<View>(
  blocks: HTMLElement[],
  load: () => Promise<View>,
  mount: (view: View) => (block: HTMLElement) => unknown,
): Promise<void> {
  if (blocks.length) await Promise.all(blocks.map(mount(await load())));
}

async function showShared(): Promise<void> {
  const fault = await openShared();
  notices.clear("link");
  if (fault) notices.show("link", fault);
}

async function start(): Promise<void> {
  if (usesPython) {
    const steps = pageSteps();
    setPageSteps(steps);
    showPythonStatus(steps);
    if (!savesData) warmUp();
  }
  allowScrolling(document);
  await Promise.all([
    mountAll(
      cells,
      () => import("./cell/cell.ts"),
      (view) => view.mountCell,
    ),
    mountAll(
      steppers,
      () => import("./stepper/stepper.ts"),
      (view) => view.mountStepper,
    ),
    COURSE_LAB &&
      mountAll(
        labs,
        () => import("./lab/lab.ts"),
        (view) => view.mountLab,
      ),
    mountAll(
      all("[data-work]"),
      () => import("./work/overview.ts"),
      (view) => view.mountOverview,
    ),
    mountAll(
      all("[data-offline]"),
      () => import("./offline/save.ts"),
      (view) => view.mountOffline,
    ),
  ]);
  keepPlace();
  addEventListener("hashchange", showShared);
  await showShared();
  if (steppers.length && !savesData)
    await import("./stepper/player.ts").then((player) => player.loadTypesetter());
}

try {
  await start();
} catch {
  notices.offerReload("retry-page");
}
const figures = [...document.images].map((image) => image.src);
const extra = savesData ? [] : [...figures, ...(usesPython ? [workerAddress().href] : [])];
// Without an offline copy the page still works, and the course page says what is missing.
const keep = () => keepVisited(extra, usesPython ? firstReady : Promise.resolve()).catch(() => {});
// Starting Python takes every core that a small machine has, so this waits a little.
setTimeout(keep, usesPython && !savesData ? 1200 : 0);
