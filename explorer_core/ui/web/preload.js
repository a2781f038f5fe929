// Gets Streamlit's scripts for charts and tables ready while the visitor watches the stage, so that the first page with
// a chart need not wait for them. They are fetched after the first picture, and only over a fast link. Running them
// blocks the page for a moment, so each waits until the stage stands still and the visitor does nothing.

import { component } from "./kit.js";

const FAST = 2500; // bytes a millisecond, or 20 Mbit/s: the scripts then hold the link for about two seconds
const LEAST_TIMED = 500_000; // bytes: a smaller file shows the link's delay, not its speed
const QUIET = 800; // milliseconds without input
const LOOK_EVERY = 200; // milliseconds
const INPUTS = ["pointerdown", "pointermove", "keydown", "wheel"];

let started = false;
let lastInput = 0;

export default component(() => ({
  /** @param {{scripts: string[]}} data */
  update: ({ scripts }) => {
    if (started) return;
    started = true;
    // If this fails, Streamlit asks for its scripts when it needs them.
    preload(scripts.map((path) => new URL(path, document.baseURI).href)).catch(console.warn);
  },
}));

/**
 * Whether the large files that have come over the link so far came fast. Those from the cache show nothing.
 * @param {{transferSize: number, responseStart: number, responseEnd: number}[]} fetched
 */
export function isFast(fetched) {
  return fetched.some(
    (file) => file.transferSize >= Math.max(LEAST_TIMED, FAST * (file.responseEnd - file.responseStart)),
  );
}

/** @param {string[]} scripts */
async function preload(scripts) {
  if (/** @type {{connection?: {saveData?: boolean}}} */ (navigator).connection?.saveData) return;
  await until(() => stage()?.data);
  const fetched = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  if (!isFast(fetched) && !(await Promise.all(scripts.map(isCached))).every(Boolean)) return;
  for (const type of INPUTS) document.addEventListener(type, noteInput, { capture: true, passive: true });
  await Promise.all(scripts.map(compiled));
  for (const step of [...scripts.map((address) => () => import(address)), drawUnseenChart]) {
    await until(() => stage()?.player.playing === false && performance.now() - lastInput > QUIET);
    await step();
  }
  for (const type of INPUTS) document.removeEventListener(type, noteInput, true);
}

/** @returns {{data?: object, player: {playing: boolean}} | undefined} */
function stage() {
  const roots = [...document.querySelectorAll(".st-key-stage *")].map((node) => node.shadowRoot);
  return roots.map((root) => Reflect.get(root?.querySelector(".stage") ?? {}, "stage")).find(Boolean);
}

/** @param {Event} event */
function noteInput(event) {
  const isOnlyPointing = event instanceof PointerEvent && !event.buttons;
  if (!isOnlyPointing) lastInput = performance.now();
}

/** @param {() => unknown} condition */
async function until(condition) {
  do await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY));
  while (!condition());
}

/** @param {string} address */
async function isCached(address) {
  const answer = await fetch(address, { cache: "only-if-cached", mode: "same-origin" }).catch(() => null);
  return Boolean(answer?.ok);
}

/**
 * Fetch and compile a module, which the browser does beside the page's own thread.
 * @param {string} href
 */
function compiled(href) {
  return new Promise((onload, onerror) => {
    document.head.append(
      Object.assign(document.createElement("link"), { rel: "modulepreload", href, onload, onerror }),
    );
  });
}

/** A browser compiles a function at its first call, so Plotly's first chart takes several times as long as others. */
async function drawUnseenChart() {
  const plotly = Reflect.get(window, "Plotly");
  const unseen = document.createElement("div");
  await plotly.newPlot(unseen, [{ type: "bar", y: [1], text: ["1"] }, { y: [1] }]);
  plotly.purge(unseen);
}
