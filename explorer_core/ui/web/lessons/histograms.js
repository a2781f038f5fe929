// @ts-nocheck
// Each objective's residuals: as lines from the points to their sites, and as histograms on common bins.

import { component, el, formatNumber, PALETTE, roundTicks, rowsOf } from "../kit.js";
import { boundsOf } from "../plot.js";
import { layOut, nearestTo, panel, pixelBox, pixelLine, sum } from "./lesson.js";

const BINS = 16;

export default component((root) => {
  let data, points, longest, counts, maps, charts;

  function drawMap(plot, { sites: flat, distances, formula, cost }) {
    const sites = rowsOf(flat), labels = points.map((point) => nearestTo(point, sites));
    const lines = points.map((point, i) => [point, sites[labels[i]]]);
    plot.lines(lines, { stroke: PALETTE.muted, alpha: 0.35 });
    plot.points(data.points, labels, { radius: 2.75 });
    plot.lines([lines[distances.indexOf(Math.max(...distances))]], { stroke: plot.theme.text, width: 2.5 });
    sites.forEach((site, j) => plot.site(site, j, sites.length > 12 ? 6 : 9));
    return `${formula} = ${formatNumber(cost)}`;
  }

  function drawChart(plot, { distances }, own) {
    const [left, floor, width] = [14, plot.height - 24, plot.width - 28], tallest = Math.max(...counts.flat());
    const across = (r) => left + (width * r) / longest;
    own.forEach((count, bin) => {
      const height = ((floor - 44) * count) / tallest;
      pixelBox(plot, [left + (bin * width) / BINS, floor - height, width / BINS - 1, height], { fill: PALETTE.bound });
    });
    for (const r of roundTicks(0, longest, 4)) plot.text(formatNumber(r), [across(r), floor + 12], { colour: PALETTE.muted });
    [["mean", sum(distances) / distances.length], ["max", Math.max(...distances)]].forEach(([name, r], row) => {
      const [u, v] = [across(r), 14 + 18 * row], late = r > 0.55 * longest;
      pixelLine(plot, [[u, v - 6], [u, floor]], { stroke: plot.theme.text, width: 1.5, dash: [3, 3] });
      plot.text(`${name} ${formatNumber(r, 3)}`, [u + (late ? -5 : 5), v], { align: late ? "right" : "left", weight: 600 });
    });
  }

  function build() {
    maps = data.solutions.map(({ title }, i) => panel(`${title}: each point joined to its site`, (plot) => drawMap(plot, data.solutions[i])));
    charts = data.solutions.map(({ title }, i) => panel(`${title}: a histogram of the residuals`, (plot) => drawChart(plot, data.solutions[i], counts[i])));
    const rows = [maps, charts].map((plots) => {
      const row = el("div", { class: "half" });
      layOut(row, plots);
      return row;
    });
    root.replaceChildren(...rows);
  }

  return {
    update(next) {
      [data, points] = [next, rowsOf(next.points)];
      longest = Math.max(...data.solutions.flatMap(({ distances }) => [...distances])) || 1;
      counts = data.solutions.map(({ distances }) => {
        const own = Array(BINS).fill(0);
        for (const r of distances) own[Math.min(BINS - 1, Math.floor((BINS * r) / longest))]++;
        return own;
      });
      if (!maps) build();
      data.solutions.forEach(({ title }, i) => {
        maps[i].title(title);
        maps[i].fit(boundsOf(data.points), 14);
        charts[i].title(title, "points by r");
        charts[i].redraw();
      });
    },
  };
});
