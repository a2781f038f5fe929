// @ts-nocheck
// Regression, PCA and k-means: three kinds of residual, one Σ r². The user turns one line, and both kinds of
// residual are measured to it. The points are centred.

import { MEANS } from "../cost.js";
import { clamp, component, formatNumber, PALETTE, rowsOf } from "../kit.js";
import { boundsOf } from "../plot.js";
import { drawHandle, handles, layOut, nearestTo, panel, plural, squared, sum } from "./lesson.js";
import { costOf } from "./solve.js";

const FEET = {
  regression: ([x], angle) => [x, x * Math.tan(angle)],
  pca: ([x, y], angle) => [Math.cos(angle), Math.sin(angle)].map((unit) => unit * (x * Math.cos(angle) + y * Math.sin(angle))),
};

export default component((root) => {
  let data, points, angle;
  const along = (turn, length) => [length * Math.cos(turn), length * Math.sin(turn)];
  const knob = (plot) => along(angle, (0.36 * Math.min(plot.width, plot.height)) / plot.scale);

  function drawLine(plot, kind, rival) {
    const best = data[kind], far = (plot.width + plot.height) / plot.scale, ends = (turn) => [along(turn, -far), along(turn, far)];
    const feet = points.map((point) => FEET[kind](point, angle)), cost = sum(points.map((point, i) => squared(point, feet[i])));
    plot.lines(points.map((point, i) => [point, [feet[i][0], clamp(feet[i][1], -far, far)]]), { stroke: PALETTE.bound, alpha: 0.55 });
    plot.points(data.points, null, { radius: 3 });
    plot.lines([ends(best.angle)], { stroke: plot.theme.text, dash: [6, 5], width: 1.5, alpha: 0.7 });
    plot.lines([ends(angle)], { stroke: plot.theme.text, width: 2.5 });
    drawHandle(plot, knob(plot), "turn");
    plot.axisNames(data.axes);
    const extra = cost - best.cost, level = extra <= 1e-4 * best.cost;
    return `Your line: Σ r² = ${formatNumber(cost)}\n${level ? "Level with" : "Dashed,"} ${rival} ${formatNumber(best.cost)}`;
  }

  const lines = [["regression", "Regression", "r along y", "the best:"], ["pca", "PCA", "r at right angles", "‖A − A₁‖² ="]].map(([kind, name, aside, rival]) => {
    const plot = panel(`${name}. Arrow keys turn the line.`, (plot) => drawLine(plot, kind, rival));
    plot.title(name, aside);
    handles(plot, {
      places: () => [knob(plot)],
      move([x, y]) {
        // Within a pixel of the best line, the user gets that line exactly.
        const wanted = Math.atan2(y, x), best = data[kind].angle + Math.PI * Math.round((wanted - data[kind].angle) / Math.PI);
        angle = Math.abs(wanted - best) * Math.hypot(x, y) * plot.scale < 1 ? best : wanted;
        lines.forEach((other) => other.redraw());
      },
    });
    return plot;
  });

  const clusters = panel("Each point joined to its nearest site", (plot) => {
    const sites = rowsOf(data.sites), labels = points.map((point) => nearestTo(point, sites));
    plot.lines(points.map((point, i) => [point, sites[labels[i]]]), { stroke: PALETTE.bound, alpha: 0.55 });
    plot.points(data.points, labels, { radius: 3 });
    sites.forEach((site, j) => plot.site(site, j, sites.length > 12 ? 6 : 10));
    return `${plural(sites.length, "site")}: Σ r² = ${formatNumber(costOf(points, sites, MEANS))}`;
  });
  clusters.title("k-means", "r to the nearest site");
  layOut(root, [...lines, clusters]);

  return {
    update(next) {
      if (next.key !== data?.key) angle = next.pca.angle + (next.pca.angle % (Math.PI / 2) < Math.PI / 4 ? 0.45 : -0.45);
      [data, points] = [next, rowsOf(next.points)];
      [...lines, clusters].forEach((plot) => plot.fit(boundsOf(data.points), 26));
    },
  };
});
