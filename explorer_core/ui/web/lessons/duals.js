// @ts-nocheck
// Voronoi and Delaunay as duals: a corner is a triangle's circumcentre, and no site lies inside that circle.

import { delaunayEdges, powerCells } from "../diagram.js";
import { colourOf, component, formatNumber, PALETTE, roundTicks, rowsOf } from "../kit.js";
import { boundsOf } from "../plot.js";
import { circumcircle, distance, handles, layOut, nearestTo, panel, pixelLine, plural } from "./lesson.js";
import { meanOf } from "./solve.js";

/** The Voronoi corners as {centre, radius, sites}: the empty circles through both ends of a Delaunay edge. */
export function cornersOf(sites, edges) {
  const corners = new Map(), around = sites.map(() => []);
  for (const [i, j] of edges) { around[i].push(j); around[j].push(i); }
  for (const [i, j] of edges) {
    for (const h of new Set([...around[i], ...around[j]])) {
      const circle = circumcircle(sites[i], sites[j], sites[h]);
      if (!circle) continue;
      const gaps = sites.map((site) => distance(site, circle.centre) / circle.radius - 1);
      if (gaps.some((gap) => gap < -1e-10)) continue;
      const rim = sites.map((_, s) => s).filter((s) => gaps[s] <= 1e-10); // more than three where sites share a circle
      const turn = (s) => Math.atan2(sites[s][1] - circle.centre[1], sites[s][0] - circle.centre[0]);
      corners.set(rim.join(), { ...circle, sites: rim.sort((a, b) => turn(a) - turn(b)) });
    }
  }
  return [...corners.values()];
}

function isInside([x, y], polygon) {
  return polygon.every(([ax, ay], i) => {
    const [bx, by] = polygon[(i + 1) % polygon.length];
    return (bx - ax) * (y - ay) >= (by - ay) * (x - ax);
  });
}

export default component((root) => {
  let data, sites, edges, corners, counts, pointer;
  const outline = (corner) => corner.sites.map((s) => sites[s]);

  function rebuild() {
    edges = delaunayEdges(sites);
    corners = cornersOf(sites, edges);
    [map, growth].forEach((plot) => plot.redraw());
  }

  /** [sites, edges, corners] as the sites are added one by one. Too slow for every frame of a drag. */
  function recount() {
    const sizes = new Set(Array.from({ length: 17 }, (_, i) => Math.max(1, Math.round((sites.length * i) / 16))));
    counts = [...sizes].map((k) => {
      const first = sites.slice(0, k), joined = delaunayEdges(first);
      return [k, joined.length, cornersOf(first, joined).length];
    });
    growth.redraw();
  }

  /** The triangle under the pointer, or else the one nearest to it. */
  function chosenCorner() {
    const at = pointer ?? [map.x, map.y];
    return corners.find((corner) => isInside(at, outline(corner))) ?? corners[nearestTo(at, corners.map((corner) => meanOf(outline(corner))))];
  }

  const map = panel("Sites with both diagrams. Arrow keys move a site, and Enter takes the next.", (plot) => {
    const corner = chosenCorner(), few = sites.length <= 32;
    plot.cells(powerCells(sites, plot.box));
    plot.lines(edges.map((pair) => pair.map((s) => sites[s])), { stroke: PALETTE.bound, width: 1.5, dash: [5, 3] });
    if (corner) {
      plot.polygon(outline(corner), { fill: PALETTE.bound, alpha: 0.35 });
      plot.disc(corner.centre, corner.radius * plot.scale, { stroke: plot.theme.text, width: 2.5 });
      plot.lines(outline(corner).map((site) => [corner.centre, site]), { stroke: plot.theme.text, dash: [2, 3] });
      plot.disc(corner.centre, 5, { fill: plot.theme.text });
    }
    sites.forEach((site, j) => (few || corner?.sites.includes(j) ? plot.site(site, j, 10) : plot.disc(site, 4, { fill: colourOf(j) })));
    plot.axisNames(data.axes);
    if (!corner) return "No triangle, so no corner\nThat takes three sites which are not in line.";
    const names = corner.sites.map((s) => s + 1).sort((a, b) => a - b);
    return `No site lies inside the circle through sites ${names.slice(0, -1).join(", ")} and ${names.at(-1)}
Its centre is the corner where their cells meet, ${formatNumber(corner.radius, 3)} from each.`;
  });

  const growth = panel("The numbers of edges and corners against the number of sites", (plot) => {
    const k = sites.length;
    const pixel = (x, y) => [40 + ((plot.width - 58) * x) / k, plot.height - 42 - ((plot.height - 62) * y) / (3 * k)];
    for (const x of roundTicks(0, k, 4).filter(Number.isInteger)) plot.text(String(x), [pixel(x, 0)[0], plot.height - 30]);
    for (const y of roundTicks(0, 3 * k, 5).filter(Number.isInteger)) {
      pixelLine(plot, [pixel(0, y), pixel(k, y)], { stroke: PALETTE.muted, alpha: 0.25 });
      plot.text(String(y), [34, pixel(0, y)[1]], { align: "right" });
    }
    [["edges", edges, PALETTE.bound], ["corners", corners, plot.theme.text]].forEach(([name, found, ink], i) => {
      pixelLine(plot, counts.map((row) => pixel(row[0], row[i + 1])), { stroke: ink, width: 2.5 });
      plot.disc(plot.toWorld(pixel(k, found.length)), 5.5, { fill: ink });
      const [u, v] = pixel(k, counts.at(-1)[i + 1]);
      plot.text(name, [u - 24, v], { colour: ink, weight: 600, align: "right" });
    });
    plot.axisNames(["sites", ""]);
    const limits = k < 3 ? "" : `At most 3k − 6 = ${3 * k - 6} and 2k − 5 = ${2 * k - 5}`;
    return `${plural(edges.length, "edge")} and ${plural(corners.length, "corner")}\n${limits}`;
  });

  handles(map, {
    anywhere: false,
    places: () => sites,
    move(at, j) { sites[j] = pointer = at; rebuild(); },
    release: recount,
    hover(at) { pointer = at ?? pointer; map.redraw(); },
  });
  map.title("Solid cells, dashed Delaunay edges", "point at a triangle, or drag a site");
  growth.title("Adding the sites one by one");
  layOut(root, [map, growth], "wide-first");

  return {
    update(next) {
      if (next.key !== data?.key) [sites, pointer] = [rowsOf(next.sites), null];
      data = next;
      map.fit(boundsOf(data.sites), 44);
      rebuild();
      recount();
    },
  };
});
