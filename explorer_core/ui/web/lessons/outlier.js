// @ts-nocheck
// Every objective on the same points. The user drags one outlier; Lloyd's loop follows it here, and Python's global
// search takes over when it is let go.

import { powerCells } from "../diagram.js";
import { colourOf, component, el, formatNumber, rowsOf } from "../kit.js";
import { boundsOf } from "../plot.js";
import { argmin, distance, drawHandle, handles, layOut, nearestTo, panel } from "./lesson.js";
import { costOf, lloyd } from "./solve.js";

export default component((root, send) => {
  let data, calm, outlier, solutions, plots;
  const table = el("table", { "aria-label": "Each solution's cost under every objective" });
  const points = () => [...calm, outlier];

  function move(at) {
    outlier = at;
    solutions = data.solutions.map((problem) => {
      const cheapest = (options) => options[argmin(options.map((sites) => Math.fround(costOf(points(), sites, problem.objective))))];
      const before = rowsOf(problem.calm), swapped = cheapest(before.map((_, j) => before.with(j, outlier)));
      return cheapest([before, rowsOf(problem.sites), swapped].map((start) => lloyd(points(), start, problem)));
    });
    show();
  }

  function draw(plot, index) {
    const sites = solutions[index], before = rowsOf(data.solutions[index].calm), all = points();
    const labels = all.map((point) => nearestTo(point, sites)), own = labels.at(-1), small = sites.length > 12;
    plot.cells(powerCells(sites, plot.box), 0.07);
    plot.points(calm.flat(), labels);
    plot.lines([[outlier, sites[own]]], { stroke: colourOf(own), width: 1.5, dash: [4, 4] });
    plot.lines(sites.map((site, j) => [before[j], site]), { stroke: plot.theme.text, width: 2.5 });
    before.forEach((at) => plot.disc(at, 4.5, { fill: plot.theme.background, stroke: plot.theme.text, width: 2 }));
    drawHandle(plot, outlier, "outlier", colourOf(own));
    sites.forEach((site, j) => plot.site(site, j, small ? 6 : 9));
    if (labels.indexOf(own) === calm.length) return `It gets site ${own + 1} to itself`;
    const moves = sites.map((site, j) => distance(site, before[j])), most = moves.indexOf(Math.max(...moves));
    return moves[most] * plot.scale < 0.01 ? "No site moves" : `Site ${most + 1} moves by ${formatNumber(moves[most], 2)}`;
  }

  function show() {
    const all = points(), onRows = (sites) => sites.map((site) => all[nearestTo(site, all)]);
    const scores = solutions.map((sites) => data.solutions.map((by) => costOf(all, by.onRows ? onRows(sites) : sites, by.objective)));
    const best = data.solutions.map((_, column) => Math.min(...scores.map((row) => row[column])) * (1 + 1e-9));
    const heads = data.solutions.map((by) => el("th", { scope: "col" }, by.onRows ? `${by.formula}, moved to rows` : by.formula));
    table.replaceChildren(
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Cost (least in bold)"), ...heads)),
      el("tbody", {}, ...scores.map((row, i) => el("tr", {},
        el("th", { scope: "row" }, `Sites of ${data.solutions[i].title}`),
        ...row.map((score, column) => el("td", { class: score <= best[column] ? "best" : "" }, formatNumber(score))),
      ))),
    );
    plots.forEach((plot) => plot.redraw());
  }

  let dragging = false;
  function build() {
    plots = data.solutions.map(({ title, formula }, index) => {
      const plot = panel(`${title}. Arrow keys move the outlier.`, (plot) => draw(plot, index));
      plot.title(title, formula);
      handles(plot, {
        places: () => [outlier],
        move(at) { dragging = true; move(at); },
        release() { dragging = false; send(outlier); },
      });
      return plot;
    });
    layOut(root, plots, "", table);
  }

  return {
    update(next) {
      // An answer to the last drag must not snatch the next one, nor an unfinished one undo what was found here.
      const held = next.key === data?.key && (dragging || next.searching);
      [data, calm] = [next, rowsOf(next.points)];
      if (held) return show();
      [outlier, solutions] = [Array.from(data.outlier), data.solutions.map(({ sites }) => rowsOf(sites))];
      if (!plots) build();
      plots.forEach((plot) => plot.fit(boundsOf(data.corners), 18));
      show();
    },
  };
});
