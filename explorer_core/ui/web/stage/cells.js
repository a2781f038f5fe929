// Cells whose borders are curves in the picture: on a map, and under limits on size for the median.
// Each site is scored at the corners of a grid, and a border runs where the best two scores are equal.

import { colourOf } from "../kit.js";
import { invert } from "./globe.js";
import { squaredTo } from "./measure.js";

/** @import { Pixel, Plot } from "../plot.js" */
/** @import { Points, Site } from "./types.js" */

const STEP = 8; // pixels between corners: borders are interpolated, so they are far finer than this

/** @type {WeakMap<Points, {view: string, grid: Points & {columns: number}}>} */
const grids = new WeakMap();

/**
 * Draw the cells, in which a place belongs to the site j where rᵖ + offsets[j] is least.
 * @param {Plot} plot
 * @param {Points} points
 * @param {Site[]} sites
 * @param {{power: number, offsets?: number[], tint: number}} how
 */
export function drawCurvedCells(plot, points, sites, { power, offsets, tint }) {
  const grid = gridOf(plot, points);
  const scores = sites.map((site, j) => {
    if (!offsets) return squaredTo({ ...grid, onGlobe: false }, [site], null); // chords order as arcs do
    return squaredTo(grid, [site], null).map((squared) => (power === 1 ? Math.sqrt(squared) : squared) + offsets[j]);
  });
  const { areas, borders } = traceCells(scores, grid.columns);
  if (tint) {
    for (const [j, area] of areas.entries()) plot.mark((ctx) => trace(ctx, area), { fill: colourOf(j), alpha: tint });
  }
  plot.mark((ctx) => trace(ctx, borders), { stroke: plot.theme.text, alpha: 0.6, width: 1.25 });
}

/** @type {(ctx: CanvasRenderingContext2D, lines: Pixel[][]) => void} */
function trace(ctx, lines) {
  for (const line of lines) {
    ctx.moveTo(STEP * line[0][0], STEP * line[0][1]);
    for (let i = 1; i < line.length; i++) ctx.lineTo(STEP * line[i][0], STEP * line[i][1]);
  }
}

/**
 * The corners of the grid as points to measure from, kept while the view stays.
 * @type {(plot: Plot, points: Points) => Points & {columns: number}}
 */
function gridOf(plot, points) {
  const view = String([plot.box, plot.width]);
  const kept = grids.get(points);
  if (kept?.view === view) return kept.grid;
  const { stride, map, onGlobe } = points;
  const columns = Math.ceil(plot.width / STEP) + 1;
  const n = columns * (Math.ceil(plot.height / STEP) + 1);
  const flat = new Float64Array(n * stride);
  for (let i = 0; i < n; i++) {
    const place = plot.toWorld([STEP * (i % columns), STEP * Math.floor(i / columns)]);
    flat.set(map ? invert(map, place) : [place[0], points.single ? 0 : place[1]], i * stride);
  }
  const grid = { flat, xy: [], n, stride, weight: 1, onGlobe, columns };
  grids.set(points, { view, grid });
  return grid;
}

/**
 * Polygons that tile each site's cell, and the pieces of the borders, in steps of the grid.
 * @param {Float64Array[]} scores Each site's at every corner, row after row.
 * @param {number} columns
 */
export function traceCells(scores, columns) {
  const n = scores[0].length;
  const best = new Int16Array(n);
  for (const [j, score] of scores.entries()) {
    for (let i = 0; i < n; i++) if (score[i] < scores[best[i]][i]) best[i] = j;
  }
  /** @param {number} i */
  const at = (i) => [i % columns, Math.floor(i / columns)];
  /** @type {(a: number, b: number) => Pixel} */
  const crossing = (a, b) => {
    const lead = scores[best[b]][a] - scores[best[a]][a];
    const part = lead / (lead + scores[best[a]][b] - scores[best[b]][b]) || 0;
    const to = at(b);
    return at(a).map((value, c) => value + part * (to[c] - value));
  };
  /** @type {Pixel[][][]} */
  const areas = scores.map(() => []);
  /** @type {Pixel[][]} */
  const borders = [];
  for (let first = 0; first < n - columns; first += columns) {
    let run = first; // where the squares that lie wholly in one cell began
    for (let i = first; i < first + columns; i++) {
      const last = i === first + columns - 1;
      const own = best[i];
      if (!last && own === best[i + 1] && own === best[i + columns] && own === best[i + columns + 1]) continue;
      if (i > run) areas[own].push([run, i, i + columns, run + columns].map(at));
      run = i + 1;
      if (last) continue;
      const corners = [i, i + 1, i + columns + 1, i + columns];
      const sides = corners.map((a, c) => crossing(a, corners[(c + 1) % 4]));
      const crossed = sides.filter((_, c) => best[corners[c]] !== best[corners[(c + 1) % 4]]);
      const middle = [0, 1].map((c) => crossed.reduce((sum, side) => sum + side[c], 0) / crossed.length);
      for (const side of crossed) borders.push([side, middle]);
      for (const [c, a] of corners.entries()) areas[best[a]].push([at(a), sides[c], middle, sides[(c + 3) % 4]]);
    }
  }
  return { areas, borders };
}
