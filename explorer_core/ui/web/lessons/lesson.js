// @ts-nocheck
// Helpers for the lessons' pictures: titled panels, handles for mouse, touch and keyboard, and small plane geometry.

import { ARROWS, clamp, el, write } from "../kit.js";
import { Plot } from "../plot.js";
import { offerSaving } from "../saving.js";

export const squared = (a, b) => (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2;
export const distance = (a, b) => Math.sqrt(squared(a, b));
export const sum = (terms) => terms.reduce((a, b) => a + b, 0);
export const argmin = (values) => values.reduce((best, value, i) => (value < values[best] ? i : best), 0);
export const nearestTo = (at, places) => argmin(places.map((place) => squared(at, place)));
export const plural = (n, one) => `${n} ${one}${n === 1 ? "" : "s"}`;

/** A plot with a title and a readout. `draw(plot)` returns the readout's text, so the two never disagree. */
export function panel(label, draw) {
  const title = el("div", { class: "title" }), readout = el("div", { class: "readout", role: "status" });
  const plot = new Plot(() => write(readout, draw(plot) ?? ""), label);
  plot.panel = el("div", { class: "panel" }, title, plot.node, readout);
  plot.title = (name, aside = "") => title.replaceChildren(name, el("span", {}, aside));
  offerSaving(plot, () => ({ title: title.firstChild?.textContent || label, caption: readout.textContent.replaceAll("\n", " · ") }));
  return plot;
}

export function layOut(root, plots, kind = "", ...below) {
  root.replaceChildren(el("div", { class: "lesson" }, el("div", { class: `panels ${kind}` }, ...plots.map((plot) => plot.panel)), ...below));
}

export const REACH = 26; // pixels, for a fingertip

/**
 * Let the user move `places()`: `move(at, i)` at every step and `release()` at the end. A press on none of them takes
 * the one last held. Arrow keys move that one, faster with Shift, and Enter takes the next. `plot.held` is its index.
 */
export function handles(plot, { places, move, release, hover, anywhere = true }) {
  plot.held = 0;
  const under = (at) => {
    const i = nearestTo(at, places());
    return distance(at, places()[i]) * plot.scale <= REACH ? i : -1;
  };
  const moveTo = ([u, v]) => move(plot.toWorld([clamp(u, 8, plot.width - 8), clamp(v, 8, plot.height - 8)]), plot.held);
  plot.listen({
    press(at, pixel, { pointerType }) {
      hover?.(at);
      if (under(at) < 0 && !anywhere) return null;
      if (under(at) >= 0) plot.held = under(at);
      // A finger on the background may be scrolling the page, so nothing moves until it drags or lifts.
      const background = pointerType === "touch" && under(at) < 0;
      if (!background) moveTo(pixel);
      return {
        background,
        drag: (_, to) => moveTo(to),
        release(_, to, { type }) {
          if (background && type !== "pointerup") return;
          if (background) moveTo(to);
          release?.();
        },
      };
    },
    hover(at) {
      plot.canvas.style.cursor = at && under(at) >= 0 ? "grab" : "crosshair";
      hover?.(at);
    },
  });
  keys(plot, (key, shift) => {
    plot.held = (plot.held + (key === "Enter")) % places().length;
    if (key === "Enter") return move(places()[plot.held], plot.held);
    moveTo(plot.toScreen(places()[plot.held]).map((value, axis) => value + ARROWS[key][axis] * (shift ? 30 : 6)));
  });
  plot.canvas.onkeyup = (event) => (event.key in ARROWS || event.key === "Enter") && release?.();
}

/** Make a plot focusable, and hand its arrow keys and Enter to `pressed(key, shift)`. */
export function keys(plot, pressed) {
  Object.assign(plot.canvas, { tabIndex: 0, role: "application" });
  plot.canvas.onkeydown = (event) => {
    if (!(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    pressed(event.key, event.shiftKey);
  };
}

/** The mark of something to drag: a ringed dot, named if there are words. */
export function drawHandle(plot, at, words = "", fill = plot.theme.text) {
  plot.disc(at, 14, { fill: plot.theme.background, alpha: 0.6 });
  plot.disc(at, 14, { stroke: plot.theme.text, width: 2, dash: [4, 3] });
  plot.disc(at, 5.5, { fill });
  const [u, v] = plot.toScreen(at);
  plot.text(words, [clamp(u, 30, plot.width - 30), v < 40 ? v + 26 : v - 25], { weight: 600 });
}

/** A line through pixels, for charts that have their own scales. */
export function pixelLine(plot, pixels, style) {
  plot.lines([pixels.map((pixel) => plot.toWorld(pixel))], style);
}

export function pixelBox(plot, [u, v, width, height], style) {
  plot.mark((ctx) => ctx.rect(u, v, width, height), style);
}

/** Lay `ink(column, row)`, a pixel as `pixelOf` makes it, on a small canvas that can be drawn at any size. */
export function picture(columns, rows, ink) {
  const image = new ImageData(columns, rows), pixels = new Uint32Array(image.data.buffer);
  for (let row = 0; row < rows; row++) for (let column = 0; column < columns; column++) pixels[row * columns + column] = ink(column, row);
  const layer = Object.assign(el("canvas"), { width: columns, height: rows });
  layer.getContext("2d").putImageData(image, 0, 0);
  return layer;
}

/** The circle through three places as {centre, radius}, or null if they are in line. */
export function circumcircle(a, b, c) {
  const [bx, by, cx, cy] = [b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]];
  const twice = 2 * (bx * cy - by * cx), bb = squared(a, b), cc = squared(a, c);
  if (Math.abs(twice) <= 1e-12 * Math.max(bb, cc)) return null;
  const centre = [a[0] + (cy * bb - by * cc) / twice, a[1] + (bx * cc - cx * bb) / twice];
  return { centre, radius: distance(centre, a) };
}
