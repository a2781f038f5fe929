// The map projection and great circles, as in geometry/map_projection.py. A vector is a place's three coordinates in km.

/** @import { Place } from "../plot.js" */
/** @import { Projection } from "./types.js" */

export const RADIUS = 6371.0088;
const CIRCLE_CORNERS = 120;

/** @type {(a: ArrayLike<number>, b: ArrayLike<number>) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: number[], b: number[]) => number[]} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @param {number} latitude */
const parallel = (latitude) => 1.5 * Math.sqrt(1 / 3 - (latitude / Math.PI) ** 2);

/** @param {number} squaredChord */
export const arcOf = (squaredChord) => 2 * RADIUS * Math.asin(Math.min(1, Math.sqrt(squaredChord) / (2 * RADIUS)));

/** @param {number[]} vector */
export function onSurface(vector) {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => (value * RADIUS) / length);
}

/** @type {(projection: Projection, vector: number[]) => Place} */
export function project({ axes, wholeWorld }, vector) {
  const [east, north, up] = axes.map((axis) => dot(axis, vector) / RADIUS);
  if (wholeWorld) {
    const latitude = Math.atan2(north, Math.hypot(east, up));
    return [RADIUS * Math.atan2(east, up) * parallel(latitude), RADIUS * latitude];
  }
  const radius = RADIUS * Math.hypot(east, north, up - 1);
  const bearing = Math.atan2(north, east);
  return [radius * Math.cos(bearing), radius * Math.sin(bearing)];
}

/**
 * Return the vector at a point of the map. A point beyond the rim gives one on it.
 * @type {(projection: Projection, place: Place) => number[]}
 */
export function invert({ axes, wholeWorld }, place) {
  const x = place[0] / RADIUS;
  const y = place[1] / RADIUS;
  const [east, north, up] = wholeWorld ? fromWorld(x, y) : fromRegion(x, y);
  return [0, 1, 2].map((c) => RADIUS * (east * axes[0][c] + north * axes[1][c] + up * axes[2][c]));
}

/** @type {(x: number, y: number) => number[]} */
function fromWorld(x, y) {
  const latitude = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, y));
  const longitude = Math.max(-Math.PI, Math.min(Math.PI, x / parallel(latitude)));
  return [Math.cos(latitude) * Math.sin(longitude), Math.sin(latitude), Math.cos(latitude) * Math.cos(longitude)];
}

/** @type {(x: number, y: number) => number[]} */
function fromRegion(x, y) {
  const squared = Math.min(4, x * x + y * y);
  const shrink = Math.sqrt(1 - squared / 4);
  return [x * shrink, y * shrink, 1 - squared / 2];
}

/**
 * The km along the ground between two points of the map.
 * @type {(projection: Projection, a: Place, b: Place) => number}
 */
export function kmBetween(projection, a, b) {
  const to = invert(projection, b);
  return arcOf(invert(projection, a).reduce((sum, value, c) => sum + (value - to[c]) ** 2, 0));
}

/**
 * The line on the map of the places `km` from this vector.
 * @type {(projection: Projection, centre: number[], km: number) => Place[]}
 */
export function circleAround(projection, centre, km) {
  const across = onSurface(cross(centre, Math.abs(centre[2]) < RADIUS / 2 ? [0, 0, 1] : [1, 0, 0]));
  const along = onSurface(cross(centre, across));
  const angle = km / RADIUS;
  return Array.from({ length: CIRCLE_CORNERS + 1 }, (_, i) => {
    const turn = (2 * Math.PI * i) / CIRCLE_CORNERS;
    const outwards = across.map((value, c) => value * Math.cos(turn) + along[c] * Math.sin(turn));
    const vector = centre.map((value, c) => value * Math.cos(angle) + outwards[c] * Math.sin(angle));
    return project(projection, vector);
  });
}

/**
 * A line in pieces, broken wherever the short way leaves the world's map on one side and returns on the other.
 * @type {(projection: Projection | null | undefined, line: Place[]) => Place[][]}
 */
export function brokenAtCut(projection, line) {
  if (!projection?.wholeWorld) return [line];
  /** @param {Place} place */
  const longitudeOf = ([x, y]) => x / RADIUS / parallel(y / RADIUS);
  /** @type {Place[][]} */
  const pieces = [];
  for (const [i, place] of line.entries()) {
    if (!i || Math.abs(longitudeOf(place) - longitudeOf(line[i - 1])) > Math.PI) pieces.push([]);
    pieces[pieces.length - 1].push(place);
  }
  return pieces;
}
