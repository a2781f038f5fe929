// @ts-nocheck
// Voronoi cells and Delaunay edges, quick enough for every frame. geometry/voronoi_diagram.py is their reference.
// Sites are [x, y, …]. Site j scores |p − site|² + offsets[j]; offsets of 0 give the plain diagram.

/** Per site, the corners of its cell within box = [x0, y0, x1, y1]. */
export function powerCells(sites, box, offsets = sites.map(() => 0)) {
  const [x0, y0, x1, y1] = box;
  return sites.map(([x, y], i) => {
    // Everything is measured from the site, so that far-away coordinates do not cancel.
    let cell = [[x0 - x, y0 - y], [x1 - x, y0 - y], [x1 - x, y1 - y], [x0 - x, y1 - y]];
    for (let j = 0; j < sites.length && cell.length; j++) {
      if (j === i) continue;
      const [a, b, c] = halfPlane(sites, offsets, i, j);
      cell = a === 0 && b === 0 && c === 0 && j < i ? [] : clipPolygon(cell, a, b, c);
    }
    return cell.map(([u, v]) => [u + x, v + y]);
  });
}

/** The pairs of sites whose cells share a border of some length, in view or not. */
export function delaunayEdges(sites, offsets = sites.map(() => 0)) {
  const edges = [];
  for (let i = 0; i < sites.length; i++) {
    const planes = sites.map((_, j) => halfPlane(sites, offsets, i, j));
    if (planes.some(([a, b, c], j) => j < i && a === 0 && b === 0 && c === 0)) continue;
    for (let j = i + 1; j < sites.length; j++) if (bordersOn(planes, i, j)) edges.push([i, j]);
  }
  return edges;
}

/** Site i beats site j where a·u + b·v ≤ c, with (u, v) measured from site i. */
function halfPlane(sites, offsets, i, j) {
  const a = sites[j][0] - sites[i][0], b = sites[j][1] - sites[i][1];
  return [a, b, (a * a + b * b + offsets[j] - offsets[i]) / 2];
}

/** Whether a stretch of line j is left when all the other half-planes have cut it. */
function bordersOn(planes, i, j) {
  const [a, b, c] = planes[j], norm = a * a + b * b;
  if (norm === 0) return false;
  let low = -Infinity, high = Infinity; // along (a, b)·c/norm + t·(−b, a)
  for (let h = 0; h < planes.length && high - low > 1e-9; h++) {
    if (h === i || h === j) continue;
    const [p, q, r] = planes[h];
    const slope = q * a - p * b, room = r - ((p * a + q * b) * c) / norm;
    if (p === a && q === b && r === c) {
      if (h < j) return false;
    } else if (slope * slope <= 1e-24 * norm * (p * p + q * q)) {
      if (room < 0) return false;
    } else if (slope > 0) high = Math.min(high, room / slope);
    else low = Math.max(low, room / slope);
  }
  return high - low > 1e-9;
}

/** The part of a convex polygon where a·x + b·y ≤ c. */
export function clipPolygon(polygon, a, b, c) {
  if (polygon.every(([x, y]) => a * x + b * y <= c)) return polygon;
  const kept = [];
  polygon.forEach((from, i) => {
    const to = polygon[(i + 1) % polygon.length];
    const s = a * from[0] + b * from[1] - c, t = a * to[0] + b * to[1] - c;
    if (s <= 0) kept.push(from);
    if (s * t < 0) kept.push([from[0] + ((to[0] - from[0]) * s) / (s - t), from[1] + ((to[1] - from[1]) * s) / (s - t)]);
  });
  return kept;
}
