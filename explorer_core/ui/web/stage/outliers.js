// Rows that are set aside as outliers: choosing them as problem/trimming.py does, and drawing them as grey crosses.

import { PALETTE } from "../kit.js";

/** @import { Place, Plot } from "../plot.js" */
/** @import { Assignment, Points, RunData } from "./types.js" */

export const OUTLIER = -2; // its label. A point that has no site yet has −1
const MOST_CROSSES = 5000;

/**
 * The points to set aside, if they lie at these squared distances from their nearest sites.
 *
 * A count takes the dearest. A share of unequal weights takes the farthest that fit, which for a sum is the greedy
 * answer to a knapsack: Python may do a little better.
 * @param {Pick<Points, "weights" | "n">} points
 * @param {Float64Array} squared
 * @param {Pick<RunData, "outliers" | "objective">} run
 * @returns {number[]}
 */
export function chooseOutliers({ weights, n }, squared, { outliers, objective }) {
  if (!outliers) return [];
  const byCost = objective.combine === "sum" && !outliers.byWeight;
  const keys = weights
    ? squared.map((value, i) =>
        weights[i] && byCost ? weights[i] * value ** (objective.power / 2) : weights[i] && value,
      )
    : squared;
  const least = outliers.byWeight ? 0 : (keys.toSorted()[n - outliers.room] ?? 0);
  const order = [];
  for (let i = 0; i < n; i++) if (keys[i] > 0 && keys[i] >= least) order.push(i);
  order.sort((a, b) => keys[b] - keys[a] || b - a);
  if (!outliers.byWeight || !weights) return order.slice(0, outliers.room);
  const chosen = [];
  let room = outliers.room;
  for (const i of order) {
    if (weights[i] <= room) {
      chosen.push(i);
      room -= weights[i];
    } else if (objective.combine === "max") break;
  }
  return chosen;
}

/**
 * A copy of the assignment in which these points have the label OUTLIER and cost nothing.
 * @type {(nearest: Assignment, outliers: ArrayLike<number>) => Assignment}
 */
export function withOutliers(nearest, outliers) {
  if (!outliers.length) return nearest;
  const [labels, squared] = [nearest.labels.slice(), nearest.squared.slice()];
  for (let at = 0; at < outliers.length; at++) {
    labels[outliers[at]] = OUTLIER;
    squared[outliers[at]] = 0;
  }
  return { labels, squared };
}

/** @type {(plot: Plot, points: Points, labels: Int16Array, radius: (i: number) => number) => void} */
export function drawOutliers(plot, { xy, n }, labels, radius) {
  const found = [];
  for (let i = 0; i < n; i++) if (labels[i] === OUTLIER) found.push(i);
  const every = Math.ceil(found.length / MOST_CROSSES);
  const shown = found.filter((_, at) => at % every === 0);
  const places = shown.map((i) => [xy[2 * i], xy[2 * i + 1]]);
  drawCrosses(plot, places, (at) => Math.max(found.length > 200 ? 2.5 : 4, radius(shown[at])));
}

/** @type {(plot: Plot, places: Place[], reachOf: (at: number) => number) => void} */
export function drawCrosses(plot, places, reachOf) {
  /** @param {CanvasRenderingContext2D} ctx */
  const crosses = (ctx) => {
    for (const [at, place] of places.entries()) {
      const [[u, v], reach] = [plot.toScreen(place), reachOf(at)];
      for (const side of [reach, -reach]) {
        ctx.moveTo(u - reach, v - side);
        ctx.lineTo(u + reach, v + side);
      }
    }
  };
  plot.mark(crosses, { stroke: PALETTE.muted, width: places.length > 200 ? 1.25 : 2.25 });
}
