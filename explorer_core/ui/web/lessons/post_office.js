// @ts-nocheck
// The post-office problem: the user drags a query, and each comparison of the search is drawn with its number.
// Letting go plays the search again, one comparison at a time.

import { clipPolygon } from "../diagram.js";
import { clamp, colourOf, component, formatNumber, PALETTE, reducedMotion, rowsOf } from "../kit.js";
import { argmin, distance, drawHandle, handles, layOut, nearestTo, panel, pixelBox, pixelLine, plural } from "./lesson.js";
import { locate, scan } from "./locate.js";
import { meanOf } from "./solve.js";

const REPLAY = 3000; // milliseconds for a whole search, at most

/** A first place for the query, where it hides no site. */
function clearOf(sites, { box: [x0, y0, x1, y1], mode }) {
  const shares = [0.3, 0.4, 0.5, 0.6, 0.7];
  const places = shares.flatMap((a) => shares.map((b) => [x0 + a * (x1 - x0), mode === "line" ? 0 : y0 + b * (y1 - y0)]));
  return places[argmin(places.map((at) => -distance(at, sites[nearestTo(at, sites)])))];
}

export default component((root) => {
  let data, sites, query, timer, shown = Infinity;
  const search = () => (data.slabs ? locate(query, sites, data.slabs) : scan(query, sites, data.offsets));

  /** Veil what a comparison rules out of `region`, draw the line that it asked about, and return what is left. */
  function drawProbe(plot, probe, region) {
    const from = probe.wall === undefined ? meanOf([sites[probe.winner], sites[probe.loser]]) : [probe.wall, 0];
    const [a, b] = probe.wall === undefined ? [0, 1].map((axis) => sites[probe.loser][axis] - sites[probe.winner][axis]) : [probe.right ? -1 : 1, 0];
    const c = a * from[0] + b * from[1], kept = clipPolygon(region, a, b, c);
    plot.polygon(clipPolygon(region, -a, -b, -c), { fill: plot.theme.background, alpha: 0.5 });
    const gaps = kept.map(([x, y]) => Math.abs(a * x + b * y - c) / Math.hypot(a, b));
    return { kept, cut: kept.filter((_, i) => gaps[i] * plot.scale < 1e-3), upright: probe.wall !== undefined };
  }

  function drawBisection(plot, probes) {
    const [x0, y0, x1, y1] = data.box, cuts = [];
    let region = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
    for (const probe of probes) {
      cuts.push(drawProbe(plot, probe, region));
      region = cuts.at(-1).kept;
    }
    plot.polygon(region, { fill: PALETTE.bound, alpha: 0.3 });
    plot.lines(cuts.map(({ cut }) => cut), { stroke: PALETTE.bound, width: 2 });
    cuts.forEach(({ cut, upright }, i) => {
      if (!cut.length) return;
      const [u, v] = plot.toScreen(cut[0]), top = plot.toScreen([0, y1])[1];
      if (!upright) pixelLine(plot, [[u, v], [u + (i % 2 ? 34 : -34), v]], { stroke: PALETTE.bound, dash: [2, 2] });
      drawBadge(plot, upright ? [u, top + 12 + 19 * i] : [u + (i % 2 ? 34 : -34), v], i + 1);
    });
  }

  function drawBadge(plot, pixel, number) {
    pixelBox(plot, [pixel[0] - 9, pixel[1] - 9, 18, 18], { fill: PALETTE.bound });
    plot.text(String(number), pixel, { colour: "#fff", weight: 700, halo: false });
  }

  const map = panel("Sites and a query. Arrow keys move the query.", (plot) => {
    const { site, probes } = search(), made = probes.slice(0, shown), k = sites.length;
    if (data.cells) plot.cells(data.cells.map(rowsOf), 0.16);
    plot.points(data.points, null, { radius: 2 });
    sites.forEach((at, j) => plot.disc(at, k > 64 ? 3.5 : 5, { fill: colourOf(j), stroke: plot.theme.text }));
    if (data.slabs) drawBisection(plot, made);
    else plot.lines(sites.slice(0, made.length + 1).map((at) => [query, at]), { stroke: PALETTE.bound, alpha: 0.4 });
    if (made.length === probes.length) {
      plot.lines([[query, sites[site]]], { stroke: plot.theme.text, width: 2 });
      plot.site(sites[site], site, 11);
    }
    drawHandle(plot, query, "query");
    plot.axisNames(data.axes);
    const walls = probes.filter((probe) => "wall" in probe).length;
    const how = {
      line: "Each one halves the sites that are left.",
      plane: `${walls} to find the slab between two corners, then ${probes.length - walls} to find the cell inside it.`,
      scan: "Distances count the columns out of view too, so the nearest site may not look nearest.",
    };
    return `Site ${site + 1} is nearest: ${plural(probes.length, "comparison")}\n${data.slabs || data.offsets.some(Boolean) ? how[data.mode] : ""}`;
  });

  const tally = panel("The comparisons made, against those of a scan", (plot) => {
    const { site, probes, distances } = search(), k = sites.length, made = Math.min(shown, probes.length);
    if (distances) {
      const row = (plot.height - 20) / k, best = probes[made - 1]?.best ?? 0, longest = Math.max(...distances) || 1;
      distances.slice(0, made + 1).forEach((length, j) => {
        const bar = [10, 10 + j * row, 1 + ((plot.width - 20) * length) / longest, row * 0.8];
        pixelBox(plot, bar, j === best ? { fill: plot.theme.text } : { fill: PALETTE.bound, alpha: 0.45 });
      });
      return `Least distance: ${formatNumber(distances[site], 3)}\nOne bar a site, and none can be skipped`;
    }
    const across = Math.max(4, Math.ceil(Math.sqrt(k))), side = (Math.min(plot.width, plot.height) - 20) / across;
    for (let i = 0; i < Math.max(k - 1, made); i++) {
      const square = [10 + (i % across) * side, 10 + Math.floor(i / across) * side, side * 0.85, side * 0.85];
      pixelBox(plot, square, i < made ? { fill: PALETTE.bound } : { stroke: PALETTE.muted });
    }
    const outcomes = ["The search needs only the filled ones", "Here the search saves nothing", "Here the scan wins"];
    return `A scan would take ${k - 1}\n${outcomes[1 + Math.sign(probes.length - (k - 1))]}`;
  });

  const redraw = () => [map, tally].forEach((plot) => plot.redraw());

  function replay(step = 0) {
    const total = search().probes.length;
    clearTimeout(timer);
    shown = reducedMotion() || step >= total ? Infinity : step;
    if (shown < total) timer = setTimeout(replay, Math.min(350, REPLAY / total), step + 1);
    redraw();
  }

  handles(map, {
    places: () => [query],
    move([x, y]) {
      query = [clamp(x, data.box[0], data.box[2]), data.mode === "line" ? 0 : clamp(y, data.box[1], data.box[3])];
      replay(Infinity);
    },
    release: () => replay(),
  });
  layOut(root, [map, tally], "wide-first");

  return {
    update(next) {
      if (next.key !== data?.key) query = clearOf(rowsOf(next.sites), next);
      [data, sites] = [next, rowsOf(next.sites)];
      map.title(plural(sites.length, "site"), "drag the query, and let go to replay the search");
      tally.title(data.slabs ? "Comparisons" : "Distance to each site");
      map.fit(data.box, 4);
      replay(Infinity);
    },
    close: () => clearTimeout(timer),
  };
});
