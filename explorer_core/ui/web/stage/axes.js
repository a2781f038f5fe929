// @ts-nocheck
// Ticks in the user's own units. An axis is {name, plane, units, curved}: two rising lists that say which value
// stands at which coordinate. An axis without them (the spread of a single column) gets no ticks.

import { formatNumber, PALETTE, roundTicks } from "../kit.js";

export function drawAxes(plot, [across, up], size) {
  const [x0, y0, x1, y1] = plot.box, style = { size: size - 1, colour: PALETTE.muted };
  for (const [x, words] of ticksOf(across, x0, x1, plot.width / 110)) {
    const [u] = plot.toScreen([x, 0]);
    if (u > 60 && u < plot.width - 24) plot.text(words, [u, plot.height - 2.3 * size], style);
  }
  for (const [y, words] of ticksOf(up, y0, y1, plot.height / 80)) {
    const [, v] = plot.toScreen([0, y]);
    if (v > 10 && v < plot.height - 3.4 * size) plot.text(words, [2 * size, v], { ...style, align: "left" });
  }
  plot.axisNames([across.name, up.name], size);
}

/** [coordinate, label] for about `count` round values between two coordinates. */
export function ticksOf({ plane, units, curved }, low, high, count) {
  if (!plane) return [];
  const valueAt = (at) => interpolate(plane, units, at);
  let values = roundTicks(valueAt(low), valueAt(high), count);
  if (curved) {
    const even = roundTicks(Math.max(low, plane[0]), Math.min(high, plane.at(-1)), count);
    const rough = [...new Set(even.map((at) => Number(valueAt(at).toPrecision(1))))];
    if (rough.length > 2) values = rough;
  }
  return values.map((value) => [interpolate(units, plane, value), formatNumber(value, 12)]);
}

/** The broken line through (xs, ys), carried on straight past its ends. */
function interpolate(xs, ys, x) {
  let i = 1;
  while (i < xs.length - 1 && xs[i] < x) i++;
  return ys[i - 1] + ((ys[i] - ys[i - 1]) * (x - xs[i - 1])) / (xs[i] - xs[i - 1]);
}
