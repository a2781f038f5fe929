// @ts-nocheck
// Lloyd's loop for a few points in the plane, quick enough to follow a drag. solvers/ is its reference.

import { totalOf } from "../cost.js";
import { argmin, circumcircle, distance, nearestTo, squared, sum } from "./lesson.js";

export const meanOf = (points) => [0, 1].map((axis) => sum(points.map((point) => point[axis])) / points.length);

export function costOf(points, sites, objective) {
  return totalOf(points.map((point) => squared(point, sites[nearestTo(point, sites)])), objective);
}

function bestRow(points, objective) {
  return points[argmin(points.map((row) => costOf(points, [row], objective)))];
}

/**
 * The site with the least Σ rᵖ, by Weiszfeld's iteration with weights rᵖ⁻². Above p = 2 a full step would overshoot.
 * It only creeps towards a median that lies on a point, so the nearest point is tried too.
 */
function leastSum(points, objective) {
  const { power } = objective;
  const stride = 1 / Math.max(1, power - 1);
  let site = meanOf(points);
  if (power === 2) return site;
  for (let step = 0; step < 200; step++) {
    const weights = points.map((point) => distance(point, site)).map((r) => r && r ** (power - 2));
    const total = sum(weights);
    if (!total) break;
    site = site.map((value, axis) => value + (stride * sum(points.map((point, i) => (point[axis] - value) * weights[i]))) / total);
  }
  const row = points[nearestTo(site, points)];
  return costOf(points, [row], objective) <= costOf(points, [site], objective) ? row : site;
}

/** A point outside the smallest circle around the earlier ones lies on the new circle (Welzl). */
function enclosingCircle(points, rim = []) {
  let circle = rim.length === 3 ? circumcircle(...rim) : null;
  if (circle) return circle;
  circle = rim.length ? { centre: meanOf([rim[0], rim.at(-1)]), radius: distance(rim[0], rim.at(-1)) / 2 } : null;
  points.forEach((point, i) => {
    const inside = circle && distance(point, circle.centre) <= circle.radius * (1 + 1e-9);
    if (!inside && rim.length < 3) circle = enclosingCircle(points.slice(0, i), [...rim, point]);
  });
  return circle;
}

const bestSite = (points, objective) => (objective.combine === "max" ? enclosingCircle(points).centre : leastSum(points, objective));

export function lloyd(points, sites, { objective, onRows }) {
  let labels = [];
  for (let round = 0; round < 30; round++) {
    const next = points.map((point) => nearestTo(point, sites));
    if (next.every((label, i) => label === labels[i])) break;
    labels = next;
    sites = sites.map((site, j) => {
      const members = points.filter((_, i) => labels[i] === j);
      if (!members.length) return onRows ? points[nearestTo(site, points)] : site;
      return onRows ? bestRow(members, objective) : bestSite(members, objective);
    });
  }
  return sites;
}
