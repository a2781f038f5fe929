// @ts-nocheck
// One frame of the stage: cells, lines, points and sites, from back to front.

import { delaunayEdges, powerCells } from "../diagram.js";
import { clamp, colourOf, formatNumber, PALETTE } from "../kit.js";
import { drawAxes } from "./axes.js";
import { squaredTo } from "./measure.js";

export const MOST_LINES = 600; // residuals and rings: more would hide the points and cost frames

/** `looks` is {overlays, category, axes, chosen, zoom}. */
export function drawFrame(plot, points, frame, looks) {
  const { sites, labels } = frame, { overlays, category, zoom } = looks, { text } = plot.theme;
  const offsets = sites.map((site) => site.slice(2).reduce((sum, value) => sum + value * value, 0));
  const radius = zoom * clamp(42 / points.n ** 0.36, 1, 6), place = (i) => [points.xy[2 * i], points.xy[2 * i + 1]];

  if (overlays.Voronoi) plot.cells(powerCells(sites, plot.box, offsets), category ? 0 : 0.09);
  if (overlays.Circles && labels) drawCircles(plot, points, frame);
  if (overlays.Residuals && labels) {
    const lines = sites.map(() => []), gap = Math.max(1, points.n / MOST_LINES);
    for (let at = 0; at < points.n; at += gap) {
      const i = Math.floor(at), site = sites[labels[i]];
      if (site) lines[labels[i]].push([place(i), points.single ? [site[0], place(i)[1]] : site]);
    }
    lines.forEach((own, j) => plot.lines(own, { stroke: colourOf(j), alpha: 0.45 }));
  }
  plot.points(points.xy, category?.codes ?? labels, { radius, colours: category?.colours });
  if (frame.changed.length <= MOST_LINES / 4) {
    for (const i of frame.changed) plot.disc(place(i), radius + 3, { stroke: text, width: 1.5, alpha: 0.8 });
  }
  if (overlays.Delaunay) {
    const edges = delaunayEdges(sites, offsets).map((pair) => pair.map((j) => sites[j]));
    plot.lines(edges, { stroke: text, width: 1.5 * zoom, alpha: 0.7, dash: [6, 5] });
  }
  plot.lines(frame.trails, { stroke: plot.theme.background, width: 5 * zoom, alpha: 0.8 });
  frame.trails.forEach((trail, j) => {
    plot.lines([trail], { stroke: colourOf(j), width: 2.5 * zoom });
    if (trail.length > 1) plot.disc(trail[0], 4 * zoom, { fill: plot.theme.background, stroke: colourOf(j), width: 2 });
  });
  const size = zoom * (sites.length > 30 ? 9 : 13);
  sites.forEach((site, j) => plot.site(site, j, size));
  if (sites[looks.chosen]) plot.disc(sites[looks.chosen], size + 6, { stroke: plot.theme.primary, width: 2.5 });
  drawAxes(plot, looks.axes, 13 * zoom);
  if (category) drawLegend(plot, category, 13 * zoom);
}

/** The ball around each site that holds its cluster. The largest is k-center's cost, and is drawn heavier. */
function drawCircles(plot, points, { sites, labels }) {
  const squared = squaredTo(points, sites, labels.map((label) => Math.max(0, label))), radii = sites.map(() => 0);
  for (let i = 0; i < points.n; i++) if (squared[i] > radii[labels[i]]) radii[labels[i]] = squared[i];
  const largest = Math.max(...radii), [, y0, , y1] = plot.box;
  sites.forEach(([x, y], j) => {
    const r = Math.sqrt(radii[j]), style = { stroke: colourOf(j), width: radii[j] === largest ? 5 : 1.25 };
    if (points.single) plot.lines([x - r, x + r].map((end) => [[end, y0], [end, y1]]), style);
    else plot.disc([x, y], r * plot.scale, style);
  });
}

function drawLegend(plot, { name, levels, colours }, size) {
  const left = 5.5 * size;
  plot.text(name, [left - 5, 1.2 * size], { size, weight: 600, align: "left" });
  levels.forEach((level, i) => {
    const v = (2.6 + 1.35 * i) * size;
    plot.disc(plot.toWorld([left, v]), 0.38 * size, { fill: colours[i] ?? PALETTE.muted });
    plot.text(level, [left + 0.8 * size, v], { size, align: "left" });
  });
}

/** A point's name, cluster and values. */
export function describePoint(points, i, label, names, category) {
  const cluster = label >= 0 ? [names[label] ?? `Cluster ${label + 1}`] : [];
  if (!points.about) return [`Point ${i + 1}`, ...cluster].join("\n");
  const { about } = points, row = `Row ${about.rows[i]}`, name = (about.list ??= about.names.split("\n"))[i];
  const values = about.columns.map((column, c) => `${column}: ${formatNumber(about.values[i * about.columns.length + c], 7)}`);
  const level = category ? [`${category.name}: ${category.levels.at(category.codes[i])}`] : [];
  return [name === row ? row : `${name} (${row.toLowerCase()})`, ...cluster, ...level, ...values, about.more].join("\n").trim();
}
