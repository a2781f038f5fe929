// Ticks in the user's own units. An axis that shows no column (a component, the spread of a single column) gets none.

import { formatNumber, PALETTE, roundTicks } from "../kit.js";

/** @import { Plot } from "../plot.js" */
/** @import { Axis } from "./types.js" */

/**
 * @param {Plot} plot
 * @param {Axis[]} axes
 * @param {number} size Of the type, in pixels.
 */
export function drawAxes(plot, [across, up], size) {
  const [x0, y0, x1, y1] = plot.box;
  const style = { size: size - 1, colour: PALETTE.muted };
  for (const [x, words] of ticksOf(across, x0, x1, plot.width / (8.5 * size))) {
    const [u] = plot.toScreen([x, 0]);
    if (u > 4.6 * size && u < plot.width - 2 * size) plot.text(words, [u, plot.height - 2.3 * size], style);
  }
  for (const [y, words] of ticksOf(up, y0, y1, plot.height / (6 * size))) {
    const [, v] = plot.toScreen([0, y]);
    if (v > size && v < plot.height - 3.4 * size) plot.text(words, [2 * size, v], { ...style, align: "left" });
  }
  plot.axisNames([across.name, up.name], size);
}

/**
 * The coordinates and labels of about `count` round values between two coordinates.
 * @param {Axis} axis
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @returns {[number, string][]}
 */
export function ticksOf({ plane, units, curved }, low, high, count) {
  if (!plane || !units) return [];
  /** @param {number} at */
  const valueAt = (at) => interpolate(plane, units, at);
  let values = roundTicks(valueAt(low), valueAt(high), count);
  if (curved) {
    const even = roundTicks(Math.max(low, plane[0]), Math.min(high, plane[plane.length - 1]), count);
    const rough = [...new Set(even.map((at) => Number(valueAt(at).toPrecision(1))))];
    if (rough.length > 2) values = rough;
  }
  return values.map((value) => [interpolate(units, plane, value), formatNumber(value, 12)]);
}

/**
 * The broken line through (xs, ys), carried on straight past its ends.
 * @param {Float64Array} xs
 * @param {Float64Array} ys
 * @param {number} x
 */
function interpolate(xs, ys, x) {
  let i = 1;
  while (i < xs.length - 1 && xs[i] < x) i++;
  return ys[i - 1] + ((ys[i] - ys[i - 1]) * (x - xs[i - 1])) / (xs[i] - xs[i - 1]);
}
