// Distances from points to sites, nearest sites, and the site that a place in the picture stands for. Distances are
// the problem's own (in the full space, on the globe or from a table), wherever the points are drawn.

import { totalOf } from "../cost.js";
import { arcOf, invert, onSurface, project } from "./globe.js";
import { OUTLIER } from "./outliers.js";

/** @import { Objective } from "../cost.js" */
/** @import { Place } from "../plot.js" */
/** @import { Assignment, Points, Site } from "./types.js" */

/**
 * Each point's nearest site (the first, on a tie) and its squared distance to it, leaving out site `skip`.
 * @param {Points} points
 * @param {Site[]} sites
 * @returns {Assignment}
 */
export function assign(points, sites, skip = -1) {
  if (points.byTable) return assignByTable(points, sites, skip);
  const { flat, stride, n } = points;
  const labels = new Int16Array(n);
  const squared = new Float64Array(n);
  const all = coordinatesOf(sites, stride);
  const k = sites.length;
  for (let i = 0, at = 0; i < n; i++, at += stride) {
    const x = flat[at];
    const y = flat[at + 1];
    let least = Infinity;
    let label = -1;
    for (let j = 0, from = 0; j < k; j++, from += stride) {
      const u = x - all[from];
      const v = y - all[from + 1];
      let sum = u * u + v * v;
      if (sum >= least || j === skip) continue;
      for (let c = 2; c < stride; c++) {
        const t = flat[at + c] - all[from + c];
        sum += t * t;
      }
      if (sum < least) {
        least = sum;
        label = j;
      }
    }
    labels[i] = label;
    squared[i] = least;
  }
  return { labels, squared: alongGround(points, squared) };
}

/** @type {(points: Points, sites: Site[], skip: number) => Assignment} */
function assignByTable({ flat, stride, n }, sites, skip) {
  const labels = new Int16Array(n).fill(-1); // a point with no route to any site stays grey
  const squared = new Float64Array(n).fill(Infinity);
  for (const [j, [, , column]] of sites.entries()) {
    for (let i = 0; i < n && j !== skip; i++) {
      const offered = flat[i * stride + column] ** 2;
      if (offered >= squared[i]) continue;
      squared[i] = offered;
      labels[i] = j;
    }
  }
  return { labels, squared };
}

/** @type {(sites: Site[], stride: number) => Float64Array} */
const coordinatesOf = (sites, stride) => Float64Array.from(sites.flatMap((site) => site.slice(-stride)));

/**
 * On the globe, turn these squared chords into squared arcs.
 * @type {(points: Points, squared: Float64Array) => Float64Array}
 */
function alongGround({ onGlobe }, squared) {
  if (onGlobe) for (let i = 0; i < squared.length; i++) squared[i] = arcOf(squared[i]) ** 2;
  return squared;
}

/**
 * What all rows cost, if these points lie at these squared distances from their sites.
 * @type {(points: Points, squared: Float64Array, objective: Objective) => number}
 */
export const costOf = (points, squared, objective) => totalOf(squared, objective, points.weight, points.weights);

/**
 * Each point's squared distance to sites[labels[i]], or to the only site if there are no labels. An outlier has 0.
 * @param {Points} points
 * @param {Site[]} sites
 * @param {Int16Array | null} labels
 * @param {Float64Array} squared
 */
export function squaredTo(points, sites, labels, squared = new Float64Array(points.n)) {
  const { flat, stride, n } = points;
  if (points.byTable) {
    for (let i = 0; i < n; i++) {
      const j = labels ? labels[i] : 0;
      squared[i] = j === OUTLIER ? 0 : (flat[i * stride + sites[j]?.[2]] ?? Infinity) ** 2;
    }
    return squared;
  }
  const all = coordinatesOf(sites, stride);
  for (let i = 0, at = 0; i < n; i++, at += stride) {
    const from = labels ? labels[i] * stride : 0;
    let sum = 0;
    for (let c = 0; c < stride && from >= 0; c++) {
      const t = flat[at + c] - all[from + c];
      sum += t * t;
    }
    squared[i] = sum;
  }
  return alongGround(points, squared);
}

/**
 * A function from a new place for site j to the assignment, in one pass over the points however large k is.
 * @param {Points} points
 * @param {Site[]} sites
 * @param {number} j
 * @returns {(site: Site) => Assignment}
 */
export function assignerFor(points, sites, j) {
  const others = assign(points, sites, j);
  const labels = new Int16Array(points.n);
  const squared = new Float64Array(points.n);
  return (site) => {
    squaredTo(points, [site], null, squared);
    for (let i = 0; i < points.n; i++) {
      const mine = squared[i] < others.squared[i] || (squared[i] === others.squared[i] && j < others.labels[i]);
      labels[i] = mine ? j : others.labels[i];
      if (!mine) squared[i] = others.squared[i];
    }
    return { labels, squared };
  };
}

/**
 * The index of the place in `xy` that is nearest to [x, y] and within `reach` of it, or −1.
 * @param {ArrayLike<number>} xy Two numbers for each place.
 * @param {number[]} place
 */
export function nearestPlace(xy, [x, y], reach = Infinity) {
  let least = reach * reach;
  let found = -1;
  for (let at = 0; at < xy.length; at += 2) {
    const u = xy[at] - x;
    const v = xy[at + 1] - y;
    const squared = u * u + v * v;
    if (squared < least) {
      least = squared;
      found = at / 2;
    }
  }
  return found;
}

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
export function siteBetween({ byTable, map }, from, to, part) {
  if (part >= 1) return to;
  const site = from.map((value, c) => value * (1 - part) + to[c] * part);
  if (byTable) return [site[0], site[1], from[2]];
  if (!map) return site;
  const vector = onSurface(site.slice(2));
  return [...project(map, vector), ...vector];
}
