// The stage's input: dragging, clicking, hovering, zooming and keys.

import { ARROWS, clamp } from "../kit.js";
import { brushGesture } from "./brushes.js";
import { lassoGesture } from "./lasso.js";
import { nearestPlace } from "./measure.js";
import { OUTLIER } from "./outliers.js";
import { describePoint } from "./picture.js";

/** @import { Gesture, Pixel, Place, Plot } from "../plot.js" */
/** @import { Stage } from "../stage.js" */

export const KEYS = [
  "Space: play or pause",
  "← →: step",
  "Home, End: the start, the end",
  "+ − 0: zoom in, out, to fit",
  "Shift + arrows: pan",
  "S: pick the next site; arrows then move it, Delete or Backspace removes it, Esc lets go",
  "P: pin or unpin the picked site",
  "A: add a site in the middle",
  "L: the lasso, which leaves points out",
  "Ctrl + Z: undo",
];
export const ZOOM_STEP = 1.4;

// In pixels: how near to a site a press must be, and how far a click may slip.
const MOUSE = { reach: 17, slack: 4 };
const FINGER = { reach: 26, slack: 9 };
const LONGEST_TAP = 500; // milliseconds; a finger held longer names a point

/** @param {PointerEvent} event */
const pointerOf = (event) => (event.pointerType === "touch" ? FINGER : MOUSE);

/**
 * @param {Plot} plot
 * @param {number} factor
 * @param {Pixel} pixel The one that stays put.
 */
export function zoomBy(plot, factor, pixel = [plot.width / 2, plot.height / 2]) {
  const [x, y] = plot.toWorld(pixel);
  const [x0, y0, x1, y1] = plot.bounds;
  const span = Math.max(x1 - x0, y1 - y0) || 1;
  const scale = clamp(plot.scale * factor, 20 / span, 1e9 / span);
  const shrink = plot.scale / scale;
  plot.scale = scale;
  plot.x = x + (plot.x - x) * shrink;
  plot.y = y + (plot.y - y) * shrink;
  plot.redraw();
}

/** @type {(plot: Plot, right: number, down: number) => void} */
function panBy(plot, right, down) {
  plot.x -= right / plot.scale;
  plot.y += down / plot.scale;
  plot.redraw();
}

/** @type {(stage: Stage, place: Place, event: PointerEvent) => number} */
function siteUnder(stage, place, event) {
  if (stage.tool !== "Sites" && stage.tool !== "Pin") return -1;
  const xy = stage.frame().sites.flatMap((site) => site.slice(0, 2));
  return nearestPlace(xy, place, pointerOf(event).reach / stage.plot.scale);
}

/**
 * A press that stays put is a click: it adds a site, or removes or pins the one under it. Else it drags that site, or
 * pans.
 * @type {(stage: Stage, start: Place, pixel: Pixel, event: PointerEvent) => Gesture}
 */
function siteGesture(stage, start, pixel, event) {
  const { plot, editor } = stage;
  const j = siteUnder(stage, start, event);
  const pressed = performance.now();
  /** @type {((place: Place) => void) | undefined} */
  let carry;
  let from = pixel;
  let moved = false;
  return {
    background: j < 0 || editor.isFixed(j),
    drag(place, [u, v]) {
      moved ||= Math.hypot(u - pixel[0], v - pixel[1]) > pointerOf(event).slack;
      if (!moved) return;
      plot.tip("");
      if (j >= 0 && !editor.isFixed(j)) {
        carry ??= editor.grab(j);
        carry(place);
      } else panBy(plot, u - from[0], v - from[1]);
      from = [u, v];
    },
    release(_place, _pixel, { type }) {
      if (carry) return editor.commit();
      const held = event.pointerType === "touch" && performance.now() - pressed >= LONGEST_TAP;
      if (moved || held || type !== "pointerup") return;
      if (stage.tool === "Pin" && j >= 0) editor.togglePin(j);
      if (stage.tool !== "Sites") return;
      if (j >= 0) editor.removeSite(j);
      else editor.addSite(start);
    },
  };
}

/** @type {(stage: Stage, place: Place | null, pixel: Pixel, event: PointerEvent) => void} */
function hover(stage, place, pixel, event) {
  const { plot, points, tool } = stage;
  const j = place ? siteUnder(stage, place, event) : -1;
  const i = place && j < 0 ? nearestPlace(points.xy, place, 12 / plot.scale) : -1;
  /** @param {number} cluster */
  const nameOf = (cluster) => {
    if (cluster < 0) return cluster === OUTLIER ? "Set aside" : "";
    return stage.data.names[cluster] ?? `Cluster ${cluster + 1}`;
  };
  plot.canvas.style.cursor = j >= 0 ? "grab" : tool === "Move" && i >= 0 ? "move" : tool ? "crosshair" : "";
  const { candidates } = points;
  const c = place && candidates ? nearestPlace(candidates.xy, place, 7 / plot.scale) : -1;
  if (j >= 0) plot.tip(`${nameOf(j)}\n${siteHint(stage, j)}`, pixel);
  else if (candidates && c >= 0) plot.tip(`${candidates.names[c]}\nA candidate site`, pixel);
  else if (i >= 0) plot.tip(describePoint(points, i, nameOf(stage.frame().labels?.[i] ?? -1), stage.category), pixel);
  else plot.tip("");
}

/** @type {(stage: Stage, j: number) => string} */
function siteHint({ tool, editor }, j) {
  if (tool === "Pin") return editor.isFixed(j) ? "Click to set it free" : "Click to pin it here";
  return editor.isFixed(j) ? "It exists already. The Pin tool sets it free." : "Drag to move, click to remove";
}

/** @param {Stage} stage */
export function listenToPointer(stage) {
  const { plot, editor } = stage;
  plot.listen({
    hover: (place, pixel, event) => hover(stage, place, pixel, event),
    press(place, pixel, event) {
      if (editor.frozen) return null;
      const before = editor.history.at(-1);
      const brush = stage.tool === "Lasso" ? lassoGesture(stage, place) : brushGesture(stage, place);
      const gesture = brush ?? siteGesture(stage, place, pixel, event);
      hover(stage, event.pointerType === "touch" && !brush ? place : null, pixel, event);
      stage.pressed = true;
      return {
        ...gesture,
        release(...where) {
          gesture.release?.(...where);
          plot.tip("");
          stage.released(editor.history.at(-1) !== before);
        },
      };
    },
  });
  /** @param {WheelEvent} event */
  const wheel = (event) => {
    event.preventDefault();
    zoomBy(plot, Math.exp(-clamp(event.deltaY, -120, 120) / 400), plot.pixelOfEvent(event));
  };
  plot.canvas.addEventListener("wheel", wheel, { passive: false });
}

/**
 * Whether the stage took this key.
 * @param {Stage} stage
 * @param {KeyboardEvent} event
 */
export function takeKey(stage, event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const action = actionOf(stage, key, event);
  action?.();
  return Boolean(action);
}

/** @type {(stage: Stage, key: string, event: KeyboardEvent) => (() => void) | undefined} */
function actionOf(stage, key, { ctrlKey, metaKey, shiftKey }) {
  const { plot, player, editor } = stage;
  if (ctrlKey || metaKey) return key === "z" ? () => editor.undo() : undefined;
  if (key === " ") return () => player.toggle();
  if (stage.data.mode === "presentation" || editor.frozen) return undefined;
  if (key in ARROWS) return () => arrow(stage, ARROWS[key], shiftKey);
  /** @type {Record<string, () => void>} */
  const looking = {
    Home: () => player.jump(0),
    End: () => player.jump(player.run.beats),
    "+": () => zoomBy(plot, ZOOM_STEP),
    "=": () => zoomBy(plot, ZOOM_STEP),
    "-": () => zoomBy(plot, 1 / ZOOM_STEP),
    0: () => stage.fit(),
    l: () => stage.toolbar.takeLasso(),
  };
  const remove = () => editor.sites[stage.chosen] && editor.removeSite(stage.chosen);
  /** @type {Record<string, () => void>} */
  const editing = {
    s: () => stage.choose((stage.chosen + 1) % editor.sites.length),
    a: () => editor.addSite([plot.x, plot.y]),
    Delete: remove,
    Backspace: remove, // the key that a Mac calls "delete"
    p: () => editor.sites[stage.chosen] && editor.togglePin(stage.chosen),
    Escape: () => stage.choose(-1),
  };
  return looking[key] ?? (stage.tool ? editing[key] : undefined);
}

/** @type {(stage: Stage, way: number[], shift: boolean) => void} */
function arrow({ plot, player, editor, chosen }, [right, down], shift) {
  const site = editor.sites[chosen];
  if (site) {
    if (editor.isFixed(chosen)) return;
    const [u, v] = plot.toScreen(site);
    const length = shift ? 60 : 12;
    editor.grab(chosen)(plot.toWorld([u + length * right, v + length * down]));
    editor.commit();
  } else if (shift) panBy(plot, -40 * right, -40 * down);
  else if (right) player.step(right);
}
