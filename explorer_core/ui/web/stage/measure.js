// Nearest sites and distances. Points and sites have all their coordinates, so these are distances in the full space.

/** @import { Assignment, Points, Site } from "./types.js" */

/**
 * Each point's nearest site (the first, on a tie) and its squared distance to it, leaving out site `skip`.
 * @param {Points} points
 * @param {Site[]} sites
 * @returns {Assignment}
 */
export function assign({ flat, stride, n }, sites, skip = -1) {
  const labels = new Int16Array(n);
  const squared = new Float64Array(n);
  const all = Float64Array.from(sites.flat());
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
  return { labels, squared };
}

/**
 * Each point's squared distance to sites[labels[i]], or to the only site if there are no labels.
 * @param {Points} points
 * @param {Site[]} sites
 * @param {Int16Array | null} labels
 */
export function squaredTo({ flat, stride, n }, sites, labels, squared = new Float64Array(n)) {
  const all = Float64Array.from(sites.flat());
  for (let i = 0, at = 0; i < n; i++, at += stride) {
    const from = labels ? labels[i] * stride : 0;
    let sum = 0;
    for (let c = 0; c < stride; c++) {
      const t = flat[at + c] - all[from + c];
      sum += t * t;
    }
    squared[i] = sum;
  }
  return squared;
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
