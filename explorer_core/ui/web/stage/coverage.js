// The objective coverage on the stage: each site's circle, and the points that no circle holds.

import { isBeyond } from "../cost.js";
import { colourOf } from "../kit.js";
import { brokenAtCut, circleAround } from "./globe.js";
import { squaredTo } from "./measure.js";

/** @import { Plot } from "../plot.js" */
/** @import { Points, Site } from "./types.js" */

const LARGEST_TINTED = 10_000; // km: a wider circle may hold what lies outside its line on the map

/**
 * A copy of the labels with −1, which is drawn grey, for each point beyond the radius of its site.
 * @type {(points: Points, sites: Site[], labels: Int16Array, radius: number) => Int16Array}
 */
export function coveredLabels(points, sites, labels, radius) {
  const squared = squaredTo(points, sites, labels);
  return labels.map((label, i) => (label < 0 || isBeyond(squared[i], radius) ? -1 : label));
}

/**
 * The circle of this radius round each site: on a map, the true one on the globe.
 * @type {(plot: Plot, points: Points, sites: Site[], radius: number) => void}
 */
export function drawReach(plot, { map }, sites, radius) {
  for (const [j, [x, y, ...vector]] of sites.entries()) {
    const [line, tint] = [
      { stroke: colourOf(j), width: 1.5 },
      { fill: colourOf(j), alpha: 0.12 },
    ];
    if (!map) {
      for (const style of [tint, line]) plot.disc([x, y], radius * plot.scale, style);
      continue;
    }
    const pieces = brokenAtCut(map, circleAround(map, vector, radius));
    if (pieces.length === 1 && radius < LARGEST_TINTED) plot.polygon(pieces[0], tint);
    plot.lines(pieces, line);
  }
}
