// The stage's marks and their key: dots sized by weight, candidate sites, and rings on points past their nearest site.

import { clamp, PALETTE } from "../kit.js";
import { drawCrosses, OUTLIER } from "./outliers.js";

/** @import { Place, Plot } from "../plot.js" */
/** @import { Points } from "./types.js" */

const MOST_SIZED = 1200; // dots drawn one by one; lighter ones all have the least size
const MOST_RINGED = 1500;
const INK = 9000; // square pixels of all dots together, if none is held at the least or the greatest size
const LEAST_OUTLINED = 4; // pixels: an outline would swamp a smaller dot
const LARGEST = 20; // pixels

/** @type {WeakMap<Points, {heaviest: number[], area: number}>} */
const sizings = new WeakMap();

/** @type {(points: Points, i: number) => Place} */
export const placeOf = ({ xy }, i) => [xy[2 * i], xy[2 * i + 1]];

/**
 * Each point's radius in pixels. A dot's area follows its weight, down to a size that can still be seen.
 * @type {(points: Points, zoom: number) => (i: number) => number}
 */
export function radiusOf(points, zoom) {
  const plain = clamp(42 / points.n ** 0.36, 1, 6); // 6 pixels up to 200 points, 1 from 30,000
  const { weights } = points;
  if (!weights) return () => zoom * plain;
  const { area } = sizingOf(points, weights);
  return (i) => zoom * Math.max(1, 0.6 * plain, Math.sqrt((area * weights[i]) / Math.PI) || 0);
}

/** @type {(points: Points, weights: ArrayLike<number>) => {heaviest: number[], area: number}} */
function sizingOf(points, weights) {
  let sizing = sizings.get(points);
  if (!sizing) {
    const order = Array.from(weights, (_, i) => i).sort((a, b) => weights[b] - weights[a]);
    const total = order.reduce((sum, i) => sum + weights[i], 0);
    const area = Math.min((INK * Math.min(3, points.n / 100)) / total, (Math.PI * LARGEST ** 2) / weights[order[0]]);
    sizing = { heaviest: order.slice(0, MOST_SIZED), area };
    sizings.set(points, sizing);
  }
  return sizing;
}

/**
 * Draw the points in their labels' colours. Heavy dots lie under light ones, so that all can be seen.
 * @param {Plot} plot
 * @param {Points} points
 * @param {ArrayLike<number> | null} labels
 * @param {{radius: (i: number) => number, colours?: string[]}} style
 */
export function drawDots(plot, points, labels, { radius, colours = PALETTE.clusters }) {
  const heaviest = points.weights ? sizingOf(points, points.weights).heaviest : [];
  if (heaviest.length < points.n) plot.points(points.xy, labels, { radius: radius(-1), colours });
  /** @type {Map<string, number[]>} */
  const small = new Map();
  for (const i of heaviest) {
    if (labels?.[i] === OUTLIER) continue;
    const fill = labels && labels[i] >= 0 ? colours[labels[i] % colours.length] : PALETTE.muted;
    if (radius(i) >= LEAST_OUTLINED) {
      plot.disc(placeOf(points, i), radius(i), { fill, stroke: plot.theme.background, width: 0.75, alpha: 0.85 });
    } else (small.get(fill) ?? small.set(fill, []).get(fill))?.push(i);
  }
  for (const [fill, own] of small) plot.mark(circles(plot, points, own, radius), { fill, alpha: 0.9 });
}

/**
 * Many circles as one path, which is much quicker to draw than each by itself.
 * @type {(plot: Plot, points: Points, which: number[], radius: (i: number) => number) => (ctx: CanvasRenderingContext2D) => void}
 */
const circles = (plot, points, which, radius) => (ctx) => {
  for (const i of which) {
    const [u, v] = plot.toScreen(placeOf(points, i));
    ctx.moveTo(u + radius(i), v);
    ctx.arc(u, v, radius(i), 0, 2 * Math.PI);
  }
};

/**
 * A ring on each point that goes past its nearest site; of very many, on an even share.
 * @type {(plot: Plot, points: Points, strays: number[], radius: (i: number) => number) => void}
 */
export function drawStrays(plot, points, strays, radius) {
  const every = Math.ceil(strays.length / MOST_RINGED);
  const ringed = strays.filter((_, at) => at % every === 0);
  plot.mark(
    circles(plot, points, ringed, (i) => radius(i) + 0.75),
    { stroke: plot.theme.text, width: 1.25 },
  );
}

/** @type {(plot: Plot, places: Place[], zoom: number) => void} */
export function drawCandidates(plot, places, zoom) {
  const reach = zoom * (places.length > 200 ? 3 : 6);
  const { background, text } = plot.theme;
  /** @param {CanvasRenderingContext2D} ctx */
  const diamonds = (ctx) => {
    for (const place of places) {
      const [u, v] = plot.toScreen(place);
      ctx.moveTo(u - reach, v);
      ctx.lineTo(u, v - reach);
      ctx.lineTo(u + reach, v);
      ctx.lineTo(u, v + reach);
      ctx.lineTo(u - reach, v);
    }
  };
  plot.mark(diamonds, { fill: places.length > 200 ? undefined : background, stroke: text, alpha: 0.75 });
}

/**
 * An existing site that the plan closes: an empty square, crossed out. `reach` is half its side, in pixels.
 * @type {(plot: Plot, at: Place, reach: number) => void}
 */
export function drawClosed(plot, at, reach) {
  const { text, background } = plot.theme;
  const [u, v] = plot.toScreen(at);
  const diagonals = [-reach, reach].map((rise) => [
    plot.toWorld([u - reach, v - rise]),
    plot.toWorld([u + reach, v + rise]),
  ]);
  plot.square(at, reach, { fill: background, stroke: text, width: 1.5 });
  plot.lines(diagonals, { stroke: text, width: 1.5 });
}

/**
 * What the marks mean, upwards from the bottom right corner.
 * @param {Plot} plot
 * @param {Record<"fixed" | "kept" | "closed" | "candidates" | "strays" | "outliers" | "uncovered", boolean>} shown
 * @param {number} size Of the type, in pixels.
 * @param {number} bottom The pixels to leave clear below.
 */
export function drawKey(plot, shown, size, bottom) {
  const style = { stroke: plot.theme.text, width: 1.5 };
  /** @type {[boolean, string, (at: Place) => void][]} */
  const entries = [
    [shown.strays, "goes past its nearest site", (at) => plot.disc(at, 0.35 * size, style)],
    [shown.uncovered, "not covered", (at) => plot.disc(at, 0.3 * size, { fill: PALETTE.muted })],
    [shown.outliers, "set aside", (at) => drawCrosses(plot, [at], () => 0.33 * size)],
    [shown.candidates, "candidate", (at) => drawCandidates(plot, [at], size / 13)],
    [shown.closed, "closed", (at) => drawClosed(plot, at, 0.4 * size)],
    [shown.kept, "kept", (at) => plot.square(at, 0.4 * size, style)],
    [shown.fixed, "exists already", (at) => plot.square(at, 0.4 * size, style)],
  ];
  for (const [line, [, words, draw]] of entries.filter(([there]) => there).entries()) {
    const v = plot.height - bottom - (1.2 + 1.4 * line) * size;
    draw(plot.toWorld([plot.width - 1.3 * size, v]));
    plot.text(words, [plot.width - 2.2 * size, v], { size, align: "right" });
  }
}
