// @ts-nocheck
// The cost as a landscape over one site's position, with the other sites held where they are.

import { totalOf } from "../cost.js";
import { component, formatNumber, PALETTE, rowsOf } from "../kit.js";
import { boundsOf, pixelOf } from "../plot.js";
import { drawHandle, handles, layOut, nearestTo, panel, picture, squared } from "./lesson.js";
import { costOf } from "./solve.js";

const BANDS = 12;

/** Bands that are strongest in colour where the cost is least, one pixel for every two of the plot. */
function landscape(plot, points, others, objective) {
  const columns = Math.ceil(plot.width / 2), rows = Math.ceil(plot.height / 2), costs = new Float64Array(columns * rows);
  const elsewhere = points.map((point) => Math.min(...others.map((site) => squared(point, site))));
  const nearest = new Float64Array(points.length);
  for (let at = 0; at < costs.length; at++) {
    const site = plot.toWorld([2 * (at % columns) + 1, 2 * Math.floor(at / columns) + 1]);
    for (let i = 0; i < points.length; i++) nearest[i] = Math.min(elsewhere[i], squared(points[i], site));
    costs[at] = totalOf(nearest, objective);
  }
  const sorted = costs.slice().sort(), slopes = sorted.indexOf(sorted.at(-1)); // beyond these the site serves nobody
  const levels = Array.from({ length: BANDS }, (_, band) => sorted[Math.floor(slopes * ((band + 1) / BANDS) ** 2)]);
  const inks = levels.map((_, band) => pixelOf(PALETTE.bound, Math.round(215 * (1 - band / BANDS) ** 1.5)));
  return picture(columns, rows, (column, row) => inks[levels.findIndex((level) => costs[row * columns + column] < level)] ?? 0);
}

export default component((root) => {
  let data, points, plots, chosen, hand;

  function sitesOf(index) {
    const { sites, onRows } = data.solutions[index], all = rowsOf(sites);
    return hand ? all.with(chosen, onRows ? points[nearestTo(hand, points)] : hand) : all;
  }

  function draw(plot, index) {
    const { objective, formula, sites: flat } = data.solutions[index], best = rowsOf(flat), sites = sitesOf(index);
    const key = [data.key, chosen, plot.width, plot.height].join();
    if (plot.ground?.key !== key) plot.ground = { key, layer: landscape(plot, points, best.toSpliced(chosen, 1), objective) };
    plot.ctx.drawImage(plot.ground.layer, 0, 0, 2 * plot.ground.layer.width, 2 * plot.ground.layer.height);
    plot.points(data.points, points.map((point) => nearestTo(point, sites)), { radius: 2.75 });
    plot.disc(best[chosen], 4.5, { fill: plot.theme.background, stroke: plot.theme.text, width: 2 });
    drawHandle(plot, sites[chosen]);
    sites.forEach((site, j) => plot.site(site, j, sites.length > 12 ? 6 : 9));
    const cost = costOf(points, sites, objective), extra = cost - costOf(points, best, objective);
    const change = `${formatNumber(Math.abs(extra), 3)} ${extra > 0 ? "more" : "less"} than at the start`;
    return `${formula} = ${formatNumber(cost)},\n${extra ? change : "the best found"}`;
  }

  function build() {
    plots = data.solutions.map(({ title, onRows }, index) => {
      const plot = panel(`${title}. Arrow keys move a site, and Enter takes the next.`, (plot) => draw(plot, index));
      plot.title(title, onRows ? "only on rows" : "");
      handles(plot, {
        places: () => (hand ? sitesOf(index).with(chosen, hand) : sitesOf(index)),
        move(at, j) {
          [hand, chosen] = [at, j];
          plots.forEach((other) => { other.held = j; other.redraw(); });
        },
      });
      return plot;
    });
  }

  return {
    update(next) {
      const fresh = next.key !== data?.key;
      [data, points] = [next, rowsOf(next.points)];
      if (!plots) build();
      if (fresh) {
        const [x0, y0, x1, y1] = boundsOf(data.points);
        [chosen, hand] = [0, null];
        layOut(root, plots, x1 - x0 > 1.2 * (y1 - y0) ? "two-by-two" : "");
      }
      plots.forEach((plot) => { plot.held = chosen; plot.fit(boundsOf(data.points), 18); });
    },
  };
});
