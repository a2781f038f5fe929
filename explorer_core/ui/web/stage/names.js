// Rows' and sites' names on the stage, where there is room for them, and a box that finds a row by its name.

import { el, write } from "../kit.js";
import { placeOf } from "./marks.js";

/** @import { Box, Pixel, Plot } from "../plot.js" */
/** @import { Stage } from "../stage.js" */
/** @import { About, Frame, Points, Site } from "./types.js" */
/** @typedef {{i: number, box: Box}} Label A point, and the pixels [left, top, right, bottom] that its name takes. */

const TYPE_SIZE = 12;
const MOST_LABELS = 40; // more would hide the clusters
const MOST_NAMED_SITES = 16;
const MOST_IN_VIEW = 1500; // among more points, a name could belong to any of several
const MOST_AMONG_DEPOTS = 30; // the depots' own names come first, so these wait for a closer look
const MOST_TRIED = 200; // points that are ringed or offered a label, which keeps a pan smooth
const LONGEST = 24; // characters; a longer name is left to the hover and the search
const GAP = 9; // pixels from a point's middle to its name, which clears the largest point
const DOT = 4; // pixels around a point that a name leaves free
const SITE = 16; // and around a site
const EDGE = 40; // kept for the axes and the buttons

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

/** @type {(pixel: Pixel, reach: number) => Box} */
const around = ([u, v], reach) => [u - reach, v - reach, u + reach, v + reach];

/** @type {(text: string) => string} */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * The positions of the names that hold this text, in any case and without accents; those that are just it, if any is.
 * @param {string[]} names Already folded.
 * @param {string} text
 */
export function matching(names, text) {
  const wanted = folded(text.trim());
  const found = wanted ? [...names.keys()].filter((i) => names[i].includes(wanted)) : [];
  const exact = found.filter((i) => names[i] === wanted);
  return exact.length ? exact : found;
}

/**
 * A place beside each point in turn that is inside `room` and clear of `taken` and of the labels so far.
 * @param {{i: number, pixel: Pixel, width: number}[]} wanted
 * @param {Box[]} taken
 * @param {Box} room
 * @param {number} height
 * @returns {Label[]}
 */
export function placeLabels(wanted, taken, room, height, gap = GAP) {
  /** @type {Label[]} */
  const labels = [];
  for (const { i, pixel, width } of wanted) {
    if (labels.length === MOST_LABELS) break;
    const [u, v] = pixel;
    const corners = [
      [u + gap, v - height / 2],
      [u - gap - width, v - height / 2],
      [u - width / 2, v - gap - height],
      [u - width / 2, v + gap],
    ];
    const box = corners
      .map(([left, top]) => [left, top, left + width, top + height])
      .filter((box) => box[0] >= room[0] && box[1] >= room[1] && box[2] <= room[2] && box[3] <= room[3])
      .find((box) => !labels.some((label) => overlap(box, label.box)) && !taken.some((other) => overlap(box, other)));
    if (box) labels.push({ i, box });
  }
  return labels;
}

/**
 * The pixels of all that is written so far, each with a little space around it.
 * @type {(plot: Plot) => Box[]}
 */
const writing = (plot) => plot.written.map(([a, b, c, d]) => [a - DOT, b - 1, c + DOT, d + 1]);

/**
 * Write each site's name beside it, where it covers no site and no other text, and stays in the picture.
 * @type {(plot: Plot, sites: Site[], names: string[], radius: number, size: number) => void}
 */
export function drawSiteNames(plot, sites, names, radius, size) {
  if (sites.length > MOST_NAMED_SITES) return;
  plot.ctx.font = `600 ${size}px ${plot.theme.font}`;
  const wanted = sites.map((at, i) => ({ i, pixel: plot.toScreen(at), width: plot.ctx.measureText(names[i]).width }));
  const taken = [...wanted.map(({ pixel }) => around(pixel, radius)), ...writing(plot)];
  for (const { i, box } of placeLabels(wanted, taken, [0, 0, plot.width, plot.height], size, radius + size / 2)) {
    plot.text(names[i], [box[0], box[1] + size / 2], { size, weight: 600, align: "left" });
  }
}

/**
 * Sort points by the room around them, the most first: such a point's name is the least easy to take for another's.
 * @param {number[]} points
 * @param {(i: number) => Pixel} pixelOf
 * @param {Pixel[]} all
 */
function loneliestFirst(points, pixelOf, all) {
  const rooms = points.map((i) => {
    const [u, v] = pixelOf(i);
    return { i, room: all.reduce((least, at) => Math.min(least, (at[0] - u) ** 2 + (at[1] - v) ** 2 || least), 1e9) };
  });
  return rooms.sort((a, b) => b.room - a.room).map(({ i }) => i);
}

export class RowNames {
  /** @type {{about: About | undefined, names: string[], named: boolean, folded?: string[]}} */
  #known = { about: undefined, names: [], named: false };
  /** @type {{view: string, points: Points, labels: Label[]} | undefined} */
  #placed;
  /** @type {number[]} */
  #found = [];

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.input = el("input", { type: "search", placeholder: "Find a row", "aria-label": "Find a row" });
    this.input.oninput = () => {
      this.#search();
      this.#bringIntoView();
      stage.plot.redraw();
    };
    this.input.onkeydown = (event) => event.stopPropagation(); // or Streamlit would take letters as its shortcuts
    this.answer = el("span", { class: "small", role: "status" });
    this.node = el("div", { class: "find", hidden: "" }, this.input, this.answer);
  }

  /**
   * @param {Frame} frame
   * @param {number} zoom Enlarges the type.
   */
  draw({ sites, labels }, zoom) {
    const { plot, points, editor, data } = this.stage;
    this.#read(points.about);
    const find = points.about?.find;
    if (find && find !== this.input.getAttribute("placeholder")) {
      for (const name of ["placeholder", "aria-label"]) this.input.setAttribute(name, find);
    }
    if (!this.#known.named || editor.painted) return;
    const size = TYPE_SIZE * zoom;
    const { names } = this.#known;
    const found = this.#found;
    const searching = Boolean(this.input.value.trim());
    for (const i of found.slice(0, MOST_TRIED)) {
      plot.disc(placeOf(points, i), GAP - 1, { stroke: plot.theme.text, width: 2.5 });
    }
    const covered = searching ? [] : [...sites.map((at) => around(plot.toScreen(at), SITE * zoom)), ...writing(plot)];
    for (const { i, box } of this.#labels(size, searching)) {
      if (covered.some((site) => overlap(site, box))) continue;
      plot.text(names[i], [box[0], (box[1] + box[3]) / 2], { size, align: "left", weight: searching ? 700 : 400 });
    }
    const cluster = found.length === 1 && labels ? data.names[labels[found[0]]] : undefined;
    const among = points.sampled ? " among those drawn" : "";
    write(this.answer, searching ? (cluster ?? `${found.length || "None"} found${among}`) : "");
  }

  /** @param {About | undefined} about */
  #read(about) {
    if (about === this.#known.about) return;
    const names = about?.names.split("\n") ?? [];
    this.#known = { about, names, named: names.some((name, i) => name !== `Row ${about?.rows[i]}`) };
    this.node.toggleAttribute("hidden", !this.#known.named);
    this.#search();
  }

  #search() {
    const text = this.input.value;
    if (text) this.#known.folded ??= this.#known.names.map(folded);
    this.#found = matching(this.#known.folded ?? [], text);
  }

  #bringIntoView() {
    const { plot, points } = this.stage;
    if (this.#found.length && !this.#found.some((i) => inView(plot, placeOf(points, i)))) this.stage.fit();
  }

  /**
   * Place the rows' labels, once a view. Names that were searched for may cover points; others may not, and are words.
   * @param {number} size
   * @param {boolean} searching
   */
  #labels(size, searching) {
    const { plot, points, category } = this.stage;
    const view = [...plot.box, size, category?.name, this.input.value].join();
    if (this.#placed?.view === view && this.#placed.points === points) return this.#placed.labels;

    const { names } = this.#known;
    const shown = [];
    for (let i = 0; i < points.n && shown.length <= MOST_IN_VIEW; i++)
      if (inView(plot, placeOf(points, i))) shown.push(i);
    const pixelOf = (/** @type {number} */ i) => plot.toScreen(placeOf(points, i));
    const isWord = (/** @type {number} */ i) => names[i].length <= LONGEST && !/\d$/.test(names[i]);
    const most = this.stage.data.run.trip ? MOST_AMONG_DEPOTS : MOST_IN_VIEW;
    const words = searching || shown.length > most ? [] : shown.filter(isWord);
    const others = words.length ? shown.map(pixelOf) : [];
    const named = searching ? this.#found : loneliestFirst(words, pixelOf, others);
    plot.ctx.font = `${searching ? 700 : 400} ${size}px ${plot.theme.font}`;
    const wanted = named
      .slice(0, MOST_TRIED)
      .map((i) => ({ i, pixel: pixelOf(i), width: plot.ctx.measureText(names[i]).width }));
    const taken = others.map((pixel) => around(pixel, DOT));
    if (category && !searching) taken.push([0, 0, 18 * size, (3 + 1.5 * category.levels.length) * size]); // its legend
    const edge = searching ? 0 : EDGE;
    const labels = placeLabels(wanted, taken, [1.5 * edge, edge, plot.width, plot.height - edge], size + 2);
    this.#placed = { view, points, labels };
    return labels;
  }
}

/** @type {(plot: Plot, place: number[]) => boolean} */
function inView(plot, place) {
  const [u, v] = plot.toScreen(place);
  return u >= 0 && v >= 0 && u <= plot.width && v <= plot.height;
}
