// @ts-nocheck
// Why the mean minimises Σ r²: the sum splits into one parabola for each coordinate, and a step δ adds n‖δ‖².

import { MEANS } from "../cost.js";
import { colourOf, component, formatNumber, PALETTE, rowsOf } from "../kit.js";
import { boundsOf } from "../plot.js";
import { distance, drawHandle, handles, layOut, panel, pixelLine, sum } from "./lesson.js";
import { costOf, meanOf } from "./solve.js";

export default component((root) => {
  let data, points, mean, site;
  const along = (axis, value) => sum(points.map((point) => (point[axis] - value) ** 2));
  const inks = [colourOf(0), colourOf(5)];

  const plane = panel("One site for all the points. Arrow keys move it.", (plot) => {
    const corner = [site[0], mean[1]], n = points.length, step = distance(site, mean);
    plot.lines(points.map((point) => [point, site]), { stroke: PALETTE.muted, alpha: 0.25 });
    plot.points(data.points, null);
    plot.lines([[mean, corner]], { stroke: inks[0], width: 4 });
    plot.lines([[corner, site]], { stroke: inks[1], width: 4 });
    plot.lines([[mean, site]], { stroke: plot.theme.text, width: 2 });
    plot.disc(mean, 6, { fill: plot.theme.background, stroke: plot.theme.text, width: 2.5 });
    plot.text("mean", plot.toScreen(mean).map((value, axis) => value + 19 * axis), { weight: 600 });
    plot.text("δ", plot.toScreen(meanOf([mean, site])).map((value) => value - 10), { size: 18, weight: 600 });
    drawHandle(plot, site, "site");
    plot.axisNames(data.axes);
    const least = costOf(points, [mean], MEANS);
    return `Σ r² = ${formatNumber(costOf(points, [site], MEANS))}, summed point by point
${formatNumber(least)} at the mean + n‖δ‖² (${n} × ${formatNumber(step, 3)}²) = ${formatNumber(least + n * step ** 2)}`;
  });

  const parabolas = panel("The two coordinates' parts of the cost", (plot) => {
    const reach = Math.max(...plane.box.map((edge, i) => Math.abs(edge - mean[i % 2])));
    const top = Math.max(...[0, 1].map((axis) => along(axis, mean[axis] + reach))), band = plot.height / 2;
    [0, 1].forEach((axis) => {
      const floor = band * (axis + 1) - 24, name = "xy"[axis];
      const pixel = (step) => [plot.width * (0.5 + (0.46 * step) / reach), floor - ((band - 56) * along(axis, mean[axis] + step)) / top];
      const now = pixel(site[axis] - mean[axis]), least = pixel(0);
      pixelLine(plot, [[10, floor], [plot.width - 10, floor]], { stroke: PALETTE.muted });
      pixelLine(plot, Array.from({ length: 41 }, (_, i) => pixel(reach * (i / 20 - 1))), { stroke: inks[axis], width: 2.5 });
      pixelLine(plot, [least, [now[0], least[1]], now], { stroke: plot.theme.text, dash: [3, 3] });
      plot.disc(plot.toWorld(least), 4.5, { fill: plot.theme.background, stroke: plot.theme.text, width: 2 });
      plot.disc(plot.toWorld(now), 6, { fill: inks[axis] });
      plot.text(`mean of ${name}`, [least[0], floor + 12]);
      plot.text(`Σ (${name} − site's ${name})²`, [plot.width / 2, floor - band + 42], { weight: 600 });
    });
    const parts = [0, 1].map((axis) => along(axis, site[axis]));
    return `${formatNumber(parts[0])} + ${formatNumber(parts[1])} = ${formatNumber(sum(parts))}\nEach part is least at its own mean`;
  });

  const redraw = () => [plane, parabolas].forEach((plot) => plot.redraw());
  handles(plane, { places: () => [site], move(at) { site = at; redraw(); } });
  plane.title("One site for all the points", "drag it");
  parabolas.title("One parabola a coordinate");
  layOut(root, [plane, parabolas], "wide-first");

  return {
    update(next) {
      const bounds = boundsOf(next.points), span = Math.max(bounds[2] - bounds[0], bounds[3] - bounds[1]);
      points = rowsOf(next.points);
      mean = meanOf(points);
      if (next.key !== data?.key) site = [mean[0] + 0.22 * span, mean[1] + 0.13 * span];
      data = next;
      plane.fit(bounds, 36);
      redraw();
    },
  };
});
