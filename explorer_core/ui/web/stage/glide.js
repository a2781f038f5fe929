// The animated transition of the points from one view of the same rows to another.

import { clamp } from "../kit.js";

/** @import { Plot } from "../plot.js" */
/** @import { Points } from "./types.js" */

const DURATION = 1400; // milliseconds

export class Glide {
  /** @type {Map<number, number[]>} */
  #pixels = new Map();
  #began = 0;

  /**
   * Made before the plot is fitted to the new picture, to note where each row is on the screen.
   * @param {Plot} plot
   * @param {Points} points
   */
  constructor(plot, { about, xy }) {
    for (const [i, row] of about?.rows.entries() ?? [])
      this.#pixels.set(row, plot.toScreen([xy[2 * i], xy[2 * i + 1]]));
  }

  /**
   * The new picture's points as far as they have come, or null once they are there.
   * @param {Plot} plot
   * @param {Points} points
   * @returns {Points | null}
   */
  underWay(plot, points) {
    const now = performance.now();
    this.#began ||= now;
    const part = clamp((now - this.#began) / DURATION, 0, 1);
    if (part === 1) return null;
    const eased = part * part * (3 - 2 * part);
    const xy = Float64Array.from(points.xy);
    for (const [i, row] of points.about?.rows.entries() ?? []) {
      const pixel = this.#pixels.get(row);
      if (!pixel) continue;
      for (const [c, from] of plot.toWorld(pixel).entries()) xy[2 * i + c] = from + eased * (xy[2 * i + c] - from);
    }
    return { ...points, xy };
  }
}
