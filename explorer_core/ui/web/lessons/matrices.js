// @ts-nocheck
// Points beside their matrices. An entry lights its two points and a point its row and column. Moving a point to
// another cluster sends the labels to Python, which works out every matrix and value again.
// A matrix's rows and columns each stand for a "point", a "site", a "feature" of the data or another "column".

import { ARROWS, clamp, colourOf, component, el, formatNumber, PALETTE, rowsOf } from "../kit.js";
import { boundsOf, pixelOf } from "../plot.js";
import { distance, keys, layOut, nearestTo, panel, picture, pixelBox, plural, REACH, sum } from "./lesson.js";

const BAND = 7; // pixels of cluster colour along a matrix's edges
const HEAD = 18; // room for the rows' and columns' numbers
const LONGEST = 11; // characters of a name beside its point

const shortened = (name) => (name.length > LONGEST ? `${name.slice(0, LONGEST - 1)}…` : name);

class MatrixView {
  /** `scene` has the page's data, the labels and the lit {points, site, column, feature}, and is shared with the other panels. */
  constructor(scene) {
    this.scene = scene;
    this.plot = panel("A matrix. Arrow keys move between its entries.", () => this.draw());
    const point = (_, pixel) => this.light(pixel && this.entryAt(pixel));
    this.plot.listen({ hover: point, press: (at, pixel) => { point(at, pixel); return { drag: point, background: true }; } });
    keys(this.plot, (key) => {
      const [across, down] = ARROWS[key] ?? [0, 0], [row, column] = this.entry ?? [-down, -across];
      this.light([clamp(row + down, 0, this.shape[0] - 1), clamp(column + across, 0, this.shape[1] - 1)]);
    });
  }

  show(matrix) {
    const { values, name, meaning } = matrix, [rows, columns] = (this.shape = values.shape);
    const top = matrix.top || 1, [positive, negative] = [PALETTE.bound, colourOf(5)];
    this.matrix = matrix;
    this.layer = picture(columns, rows, (column, row) => {
      const value = values[row * columns + column];
      return pixelOf(value < 0 ? negative : positive, Math.round((rows <= 8 ? 150 : 255) * Math.min(1, Math.abs(value) / top)));
    });
    this.plot.title(name, meaning);
  }

  /** The matrix's place as [left, top, a cell's width, its height]. */
  get grid() {
    const [rows, columns] = this.shape, edge = BAND + 2 + (rows <= 12 ? HEAD : 0);
    const side = Math.min(this.plot.width, this.plot.height) - edge - 2;
    return [edge, edge, Math.min(side / columns, Math.max(side / rows, 64)), side / rows];
  }

  entryAt([u, v]) {
    const [left, top, width, height] = this.grid, entry = [Math.floor((v - top) / height), Math.floor((u - left) / width)];
    return entry.every((index, axis) => index >= 0 && index < this.shape[axis]) ? entry : null;
  }

  light(entry) {
    const { kinds } = this.matrix, of = (kind) => (entry ?? []).filter((_, axis) => kinds[axis] === kind);
    this.entry = entry;
    this.scene.light({ points: of("point"), site: of("site")[0], column: of("column")[0], feature: of("feature")[0] });
  }

  /** The lit row and column. One point alone lights both of its own. */
  get lit() {
    const { points, site, column, feature } = this.scene.lit;
    return this.matrix.kinds.map((kind, axis) => ({ point: points[axis] ?? points[0], site, column, feature })[kind]);
  }

  draw() {
    const { plot, matrix } = this, [rows, columns] = this.shape, [left, top, width, height] = this.grid, [row, column] = this.lit;
    plot.ctx.imageSmoothingEnabled = false;
    plot.ctx.drawImage(this.layer, left, top, width * columns, height * rows);
    pixelBox(plot, [left, top, width * columns, height * rows], { stroke: PALETTE.muted, alpha: 0.6 });
    this.drawEdges();
    if (height >= 22 && width >= 40) this.drawNumbers();
    const strip = { stroke: plot.theme.text, alpha: 0.7 };
    if (row < rows) pixelBox(plot, [left, top + row * height, width * columns, height], strip);
    if (column < columns) pixelBox(plot, [left + column * width, top, width, height * rows], strip);
    if (!(row < rows && column < columns)) return `${rows} × ${columns}${matrix.values.some((value) => value < -0.02 * matrix.top) ? "; orange is negative" : ""}`;
    pixelBox(plot, [left + column * width - 1, top + row * height - 1, width + 2, height + 2], { stroke: plot.theme.text, width: 3 });
    const entry = formatNumber(matrix.values[row * columns + column], 4);
    return `Entry (${this.numberOf(0, row)}, ${this.numberOf(1, column)}) = ${entry}\n${this.nameOf(0, row)} and ${this.nameOf(1, column)}`;
  }

  /** A point goes by its row's number in the table, wherever sorting has put it. */
  numberOf(axis, i) {
    return this.matrix.kinds[axis] === "point" ? this.scene.data.numbers[i] : i + 1;
  }

  nameOf(axis, i) {
    const { names, columns } = this.scene.data;
    return { point: names[i], site: `site ${i + 1}`, feature: columns[i], column: `column ${i + 1}` }[this.matrix.kinds[axis]];
  }

  drawEdges() {
    const [left, top, width, height] = this.grid, { plot } = this;
    this.matrix.kinds.forEach((kind, axis) => {
      for (let i = 0; i < this.shape[axis]; i++) {
        const band = axis ? [left + i * width, top - BAND - 2, width + 0.5, BAND] : [left - BAND - 2, top + i * height, BAND, height + 0.5];
        const cluster = { point: this.scene.labels[i], site: i, column: -1, feature: -1 }[kind];
        pixelBox(plot, band, { fill: cluster < 0 ? PALETTE.muted : colourOf(cluster) });
        if (this.shape[0] <= 12) plot.text(String(this.numberOf(axis, i)), axis ? [left + (i + 0.5) * width, 9] : [8, top + (i + 0.5) * height]);
      }
    });
  }

  drawNumbers() {
    const [left, top, width, height] = this.grid, columns = this.shape[1];
    this.matrix.values.forEach((value, at) => {
      const words = formatNumber(value, 3), size = Math.min(17, (1.6 * width) / words.length);
      this.plot.text(words, [left + ((at % columns) + 0.5) * width, top + (Math.floor(at / columns) + 0.5) * height], { size, halo: false });
    });
  }
}

export default component((root, send) => {
  let data, points, sites, pull;
  const views = [], chips = el("div", { class: "chips" }), nothing = { points: [] };
  const scene = { labels: [], lit: nothing, light(lit) { scene.lit = lit; redraw(); } };
  const redraw = () => [plane, ...views.map((view) => view.plot)].forEach((plot) => plot.redraw());

  const plane = panel("The points. Arrow keys choose one, and Enter moves it to the next cluster.", (plot) => {
    const { labels, lit } = scene, few = points.length <= 12, ends = lit.points.map((i) => points[i]);
    const served = points.flatMap((point, i) => (labels[i] < 0 ? [] : [[point, sites[labels[i]]]]));
    plot.lines(served, { stroke: PALETTE.muted, alpha: few ? 0.9 : 0.3 });
    points.forEach((point, i) => {
      const ink = labels[i] < 0 ? PALETTE.muted : colourOf(labels[i]), alone = few && sites.some((site) => distance(site, point) * plot.scale < 9);
      plot.disc(point, alone ? 14 : few ? 7 : 3.25, alone || labels[i] < 0 ? { stroke: ink, width: few ? 3 : 1 } : { fill: ink });
      if (few) plot.text(shortened(data.names[i]), plot.toScreen(point).map((value, axis) => value - 25 * axis), { size: points.length > 3 ? 13 : 17 });
    });
    plot.lines([[...ends, ...(sites[lit.site] ? [sites[lit.site]] : []), ...(pull ? [pull] : [])]], { stroke: plot.theme.text, width: 2.5 });
    sites.forEach((site, j) => plot.site(site, j, sites.length > 12 ? 6 : 9));
    ends.forEach((point) => plot.disc(point, few ? 17 : 8, { stroke: plot.theme.text, width: 2.5 }));
    return scene.refusal || [...new Set(lit.points)].map((i) => data.names[i]).join(" and ") || (data.movable ? "Click a point, or drag it to a site" : "");
  });

  function moveTo(i, cluster) {
    const { labels } = scene, last = labels.indexOf(labels[i]) === labels.lastIndexOf(labels[i]);
    scene.refusal = last && cluster !== labels[i] ? "A cluster must keep one point" : "";
    if (!last && cluster !== labels[i]) {
      labels[i] = cluster;
      send({ key: data.key, labels });
    }
    redraw();
  }

  const next = (i) => (scene.labels[i] + 1) % sites.length;
  const under = (at) => [nearestTo(at, points)].filter((i) => distance(at, points[i]) * plane.scale <= REACH);
  const lightPoints = (found) => { scene.refusal = ""; scene.light({ points: found }); };
  plane.listen({
    hover: (at) => lightPoints(at ? under(at) : []),
    press(from) {
      const [i] = under(from);
      lightPoints(under(from));
      if (i === undefined || !data.movable) return null;
      return {
        drag(at) { pull = at; redraw(); },
        release(at) {
          pull = null;
          moveTo(i, distance(at, from) * plane.scale < 8 ? next(i) : nearestTo(at, sites));
        },
      };
    },
  });
  keys(plane, (key) => {
    const [i] = scene.lit.points;
    if (key !== "Enter") lightPoints([i === undefined ? 0 : (i + sum(ARROWS[key]) + points.length) % points.length]);
    else if (i !== undefined && data.movable) moveTo(i, next(i));
  });

  return {
    update(given) {
      if (given.key !== data?.key) scene.lit = nothing;
      [data, points, sites, scene.labels] = [given, rowsOf(given.points), rowsOf(given.sites), Array.from(given.labels)];
      scene.data = data;
      if (views.length !== data.matrices.length) {
        views.splice(0, views.length, ...data.matrices.map(() => new MatrixView(scene)));
        layOut(root, [plane, ...views.map((view) => view.plot)], "", chips);
      }
      views.forEach((view, i) => view.show(data.matrices[i]));
      chips.replaceChildren(...data.chips.map(({ name, value, marked }) => el("div", { class: marked ? "chip marked" : "chip" }, name, el("b", {}, value))));
      plane.title(plural(points.length, "point"), plural(sites.length, "cluster"));
      plane.fit(boundsOf(data.points), points.length <= 12 ? 42 : 14);
      redraw();
    },
  };
});
