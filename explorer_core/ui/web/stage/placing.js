// Where sites are in the picture, and which site a place in the picture stands for. Distances are in measure.js.

import { invert, onSurface, project } from "./globe.js";
import { nearestPlace } from "./measure.js";

/** @import { Place } from "../plot.js" */
/** @import { Points, Site } from "./types.js" */

/**
 * The site for this place in the picture: on the nearest candidate or row if it must be, and else as far off the
 * plane as `like`.
 * @param {Points} points
 * @param {Place} place
 * @param {boolean} onRows
 * @param {Site} [like]
 * @returns {Site}
 */
export function siteAt(points, [x, y], onRows, like) {
  const { candidates, map } = points;
  if (candidates) return candidates.sites[nearestPlace(candidates.xy, [x, y])];
  const row = nearestPlace(points.xy, [x, y]);
  const nearest =
    row < 0 ? [x, y] : Array.from({ length: points.stride }, (_, c) => points.flat[row * points.stride + c]);
  if (points.warped) return [points.xy[2 * row], points.xy[2 * row + 1], ...nearest];
  if (map) {
    const vector = onRows ? nearest : invert(map, [x, y]);
    return [...project(map, vector), ...vector];
  }
  return onRows ? nearest : [x, points.single ? 0 : y, ...(like ?? nearest).slice(2)];
}

/**
 * A site that has come this `part` of its way. On the globe it follows the great circle; on a table it only seems to
 * move, and keeps its column until it arrives.
 * @type {(points: Points, from: Site, to: Site, part: number) => Site}
 */
export function siteBetween({ distance, map }, from, to, part) {
  if (part >= 1) return to;
  const site = from.map((value, c) => value * (1 - part) + to[c] * part);
  if (distance === "precomputed") return [site[0], site[1], from[2]];
  if (!map) return site;
  const vector = onSurface(site.slice(2));
  return [...project(map, vector), ...vector];
}
