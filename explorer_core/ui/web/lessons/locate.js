// @ts-nocheck
// Two searches for a query's nearest site. Each returns {site, probes}, with one probe for each comparison made.

import { squared } from "./lesson.js";

/** The position in 0…last for which `isAbove(i)` first fails. Each question is one comparison. */
function bisect(last, isAbove) {
  let low = 0, high = last;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isAbove(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Which of the strips between sorted `walls` holds x. The first and last wall only close the picture. */
function findStrip(walls, x, probes) {
  return bisect(walls.length - 2, (i) => {
    probes.push({ wall: walls[i + 1], right: x > walls[i + 1] });
    return x > walls[i + 1];
  });
}

/** The slab by its walls, then the cell by the borders that cross the slab. lessons/point_location.py builds them. */
export function locate(query, sites, { walls, stacks }) {
  const probes = [], slab = findStrip(walls, query[0], probes), stack = stacks[slab];
  const level = bisect(stack.length - 1, (i) => {
    const above = squared(query, sites[stack[i + 1]]) < squared(query, sites[stack[i]]);
    probes.push({ slab, winner: stack[i + above], loser: stack[i + !above] });
    return above;
  });
  return { site: stack[level], probes };
}

/** Every site in turn against the best so far. `offsets` are the sites' squared distances from the plane. */
export function scan(query, sites, offsets) {
  const distances = sites.map((site, j) => Math.sqrt(squared(query, site) + offsets[j])), probes = [];
  let site = 0;
  for (let j = 1; j < sites.length; j++) {
    if (distances[j] < distances[site]) site = j;
    probes.push({ tried: j, best: site });
  }
  return { site, probes, distances };
}
