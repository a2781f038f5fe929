// Draws one frame of the stage: cells, lines, points and sites, from back to front.

import { delaunayEdges, powerCells } from "../diagram.js";
import { colourOf, formatNumber, PALETTE, rowsOf } from "../kit.js";
import { drawAxes } from "./axes.js";
import { drawBasemap, drawScaleBar } from "./basemap.js";
import { drawCurvedCells } from "./cells.js";
import { coveredLabels, drawReach } from "./coverage.js";
import { brokenAtCut, circleAround } from "./globe.js";
import { drawCandidates, drawClosed, drawDots, drawKey, drawStrays, placeOf, radiusOf } from "./marks.js";
import { squaredTo } from "./measure.js";
import { drawSiteNames } from "./names.js";
import { drawOutliers } from "./outliers.js";

/** @import { Plot } from "../plot.js" */
/** @import { Axis, Category, Frame, Points, RunData, Site } from "./types.js" */

/** @typedef {{Voronoi: boolean, Delaunay: boolean, Residuals: boolean, Circles: boolean}} Overlays */
/**
 * @typedef {object} FrameOptions
 * @property {Overlays} overlays
 * @property {Category | null} category
 * @property {Axis[]} axes
 * @property {RunData} run
 * @property {string[] | null} names To write beside the sites.
 * @property {number} chosen The site that the keyboard holds, or −1.
 * @property {number} zoom Enlarges marks and type.
 */

export const MOST_LINES = 600; // more residuals would hide the points and cost frames
const MOST_RINGS = 150;
const TYPE_SIZE = 13;

/** @type {(site: Site, places: Site[]) => boolean} */
const standsAt = (site, places) =>
  places.some((place) => place.every((value, axis) => Math.abs(value - site[axis]) <= 1e-6 * (1 + Math.abs(value))));

/**
 * Each site's squared distance from the picture's plane.
 * @param {Site[]} sites
 */
const heightsOf = (sites) => sites.map((site) => site.slice(2).reduce((sum, value) => sum + value * value, 0));

/**
 * @param {Plot} plot
 * @param {Points} points
 * @param {Frame} frame
 * @param {FrameOptions} options
 */
export function drawFrame(plot, points, frame, options) {
  const { sites, changed, trails, strays = [] } = frame;
  const { overlays, category, axes, run, names, chosen, zoom } = options;
  const { map, candidates } = points;
  const { text, primary } = plot.theme;
  const radius = radiusOf(points, zoom);
  const type = TYPE_SIZE * zoom;
  const reach = run.objective.radius;
  const labels = reach && frame.labels ? coveredLabels(points, sites, frame.labels, reach) : frame.labels;

  if (overlays.Voronoi) drawCells(plot, points, frame, run.objective.power, category ? 0 : map ? 0.13 : 0.09);
  if (map) drawBasemap(plot, map);
  if (overlays.Circles && reach) drawReach(plot, points, sites, reach);
  else if (overlays.Circles && labels) drawCircles(plot, points, sites, labels);
  if (overlays.Residuals && labels) drawResiduals(plot, points, sites, labels);
  drawDots(plot, points, category?.codes ?? labels, { radius, colours: category?.colours });
  if (run.outliers && labels) drawOutliers(plot, points, labels, radius);
  drawStrays(plot, points, run.moved ? Array.from(run.moved) : strays, radius);
  if (changed.length <= MOST_RINGS) {
    for (const i of changed) plot.disc(placeOf(points, i), radius(i) + 3, { stroke: text, width: 1.5, alpha: 0.8 });
  }
  if (overlays.Delaunay) {
    const edges = delaunayEdges(sites, heightsOf(sites)).map((pair) => pair.map((j) => sites[j]));
    plot.lines(edges, { stroke: text, width: 1.5 * zoom, alpha: 0.7, dash: [6, 5] });
  }
  if (candidates?.marked) drawCandidates(plot, candidates.sites, zoom);
  drawTrails(plot, points, trails, zoom);
  const size = zoom * (sites.length > 30 || reach ? 9 : 13);
  const closable = run.closable ? rowsOf(run.closable) : [];
  const closed = closable.filter((site) => !standsAt(site, sites));
  for (const place of closed) drawClosed(plot, place, 0.55 * size);
  for (const [j, site] of sites.entries()) plot.site(site, j, size, j < run.fixed || standsAt(site, closable));
  if (sites[chosen]) plot.disc(sites[chosen], size + 6, { stroke: primary, width: 2.5 });
  if (map) drawScaleBar(plot, map, type);
  else if (axes.length) drawAxes(plot, axes, type);
  const marks = {
    fixed: run.fixed > 0,
    kept: closed.length < closable.length,
    closed: closed.length > 0,
    outliers: Boolean(run.outliers),
    uncovered: Boolean(reach && !category),
    candidates: Boolean(candidates?.marked),
    strays: Boolean(run.moves && !run.moved),
  };
  drawKey(plot, marks, type, axes.length ? 2.8 * type : 0);
  if (category) drawLegend(plot, category, type);
  if (names) drawSiteNames(plot, sites, names, size, type + zoom); // last, to keep clear of all other text
}

/**
 * In a plane the borders are straight: always without limits on size, and with them for squared distances.
 * @type {(plot: Plot, points: Points, frame: Frame, power: number, tint: number) => void}
 */
function drawCells(plot, points, { sites, offsets }, power, tint) {
  if (points.map || (offsets && power !== 2)) return drawCurvedCells(plot, points, sites, { power, offsets, tint });
  const shifts = heightsOf(sites).map((height, j) => height + (offsets?.[j] ?? 0));
  plot.cells(powerCells(sites, plot.box, shifts), tint);
}

/** @type {(plot: Plot, points: Points, sites: Site[], labels: Int16Array) => void} */
function drawResiduals(plot, points, sites, labels) {
  /** @type {number[][][][]} */
  const lines = sites.map(() => []);
  const gap = Math.max(1, points.n / MOST_LINES);
  for (let at = 0; at < points.n; at += gap) {
    const i = Math.floor(at);
    const place = placeOf(points, i);
    const site = sites[labels[i]];
    if (site) lines[labels[i]].push(...brokenAtCut(points.map, [place, points.single ? [site[0], place[1]] : site]));
  }
  for (const [j, own] of lines.entries()) plot.lines(own, { stroke: colourOf(j), alpha: 0.45 });
}

/** @type {(plot: Plot, points: Points, trails: Site[][], zoom: number) => void} */
function drawTrails(plot, { map }, trails, zoom) {
  const { background } = plot.theme;
  const pieces = trails.map((trail) => brokenAtCut(map, trail));
  plot.lines(pieces.flat(), { stroke: background, width: 5 * zoom, alpha: 0.8 });
  for (const [j, trail] of trails.entries()) {
    plot.lines(pieces[j], { stroke: colourOf(j), width: 2.5 * zoom });
    if (trail.length > 1) plot.disc(trail[0], 4 * zoom, { fill: background, stroke: colourOf(j), width: 2 });
  }
}

/**
 * The ball around each site that holds its cluster. The largest is k-center's cost, and is drawn heavier.
 * @type {(plot: Plot, points: Points, sites: Site[], labels: Int16Array) => void}
 */
function drawCircles(plot, points, sites, labels) {
  const known = labels.map((label) => Math.max(0, label));
  const squared = squaredTo(points, sites, known);
  const farthest = sites.map(() => 0);
  for (let i = 0; i < points.n; i++) {
    if (squared[i] > farthest[labels[i]] && points.weights?.[i] !== 0) farthest[labels[i]] = squared[i];
  }
  const largest = Math.max(...farthest);
  const [, y0, , y1] = plot.box;
  for (const [j, [x, y, ...vector]] of sites.entries()) {
    const r = Math.sqrt(farthest[j]);
    const style = { stroke: colourOf(j), width: farthest[j] === largest ? 5 : 1.25 };
    const walls = [x - r, x + r].map((end) => [y0, y1].map((height) => [end, height]));
    if (points.map) plot.lines(brokenAtCut(points.map, circleAround(points.map, vector, r)), style);
    else if (points.single) plot.lines(walls, style);
    else plot.disc([x, y], r * plot.scale, style);
  }
}

/** @type {(plot: Plot, category: Category, size: number) => void} */
function drawLegend(plot, { name, levels, colours }, size) {
  const left = 5.5 * size;
  const room = plot.width - left - 2 * size;
  plot.text(name, [left - 5, 1.2 * size], { size, weight: 600, align: "left", room });
  for (const [i, level] of levels.entries()) {
    const v = (2.6 + 1.35 * i) * size;
    plot.disc(plot.toWorld([left, v]), 0.38 * size, { fill: colours[i] ?? PALETTE.muted });
    plot.text(level, [left + 0.8 * size, v], { size, align: "left", room });
  }
}

/**
 * Point i's name, cluster and values.
 * @param {Points} points
 * @param {number} i
 * @param {string} cluster Its cluster's name, if it has joined one.
 * @param {Category | null} category
 */
export function describePoint({ about }, i, cluster, category) {
  if (!about) return `Point ${i + 1}\n${cluster}`.trim();
  about.list ??= about.names.split("\n");
  const row = `Row ${about.rows[i]}`;
  const title = about.list[i] === row ? row : `${about.list[i]} (${row.toLowerCase()})`;
  const level = category && `${category.name}: ${category.levels.at(category.codes[i])}`;
  const first = i * about.columns.length;
  const values = about.columns.map((column, c) => `${column}: ${formatNumber(about.values[first + c], 7)}`);
  return [title, cluster, level, ...values, about.more].filter(Boolean).join("\n");
}
