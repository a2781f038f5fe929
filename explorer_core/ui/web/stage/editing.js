// The user's edits to sites and points, with undo. The picture follows at once, and Python gets a snapshot on release.

import { assign, assignerFor, costOf, siteAt } from "./measure.js";
import { chooseOutliers, withOutliers } from "./outliers.js";

/** @import { Place } from "../plot.js" */
/** @import { Stage } from "../stage.js" */
/** @import { Frame, Site } from "./types.js" */

const MOST_UNDONE = 50; // each step may hold a drawing's points

export class Editor {
  /**
   * What there was before each change. `xy` is null if that was the data itself, and not a drawing. Before a lasso, it is
   * the rows that were `leftOut`.
   * @type {{sites: Site[], byHand: boolean, xy: ArrayLike<number> | null, leftOut?: number[]}[]}
   */
  history = [];
  /**
   * While this is set, the stage shows it instead of the run.
   * @type {Frame | null}
   */
  draft = null;
  byHand = false;
  painted = false; // the points are not yet Python's
  awaited = false; // Python has not yet answered the last snapshot
  #undosWaiting = 0;
  #changingRows = false;
  #posted = {};

  /**
   * @param {Stage} stage
   * @param {(snapshot: object) => void} send
   */
  constructor(stage, send) {
    this.stage = stage;
    this.send = send;
  }

  /** The stage has loaded Python's data, which replaces the draft. Undo reaches only the user's own edits. */
  accept() {
    const undos = this.#undosWaiting;
    const { run, space } = this.stage.data;
    if (!this.awaited || (undos && space.drawing)) this.history = [];
    this.draft = null;
    this.byHand = run.byHand;
    this.painted = false;
    this.awaited = false;
    this.#undosWaiting = 0;
    this.#changingRows = false;
    for (let i = 0; i < undos; i++) this.undo();
  }

  get drawing() {
    return this.painted || this.stage.data.space.drawing;
  }

  /** Whether Undo has left a drawing, and the data that it was copied from is still on its way. */
  get returning() {
    return this.#undosWaiting > 0;
  }

  /** The sites that a change starts from. Those of a run in mid-glide would not be on rows or candidates. */
  get sites() {
    const { sites, resting } = this.stage.frame();
    const discrete = this.stage.data.run.onRows || this.stage.points.candidates;
    return resting && (discrete || sites.length < resting.length) ? resting : sites;
  }

  /** Note what there is for Undo, and return the sites to change. */
  #begin() {
    const { sites, byHand, drawing } = this;
    this.history = [...this.history, { sites, byHand, xy: drawing ? this.stage.points.xy : null }].slice(-MOST_UNDONE);
    this.show(sites);
    this.stage.player.hold();
    return sites;
  }

  /** @param {Site[]} sites */
  show(sites, nearest = assign(this.stage.points, sites)) {
    const { points, data } = this.stage;
    const { labels, squared } = withOutliers(nearest, chooseOutliers(points, nearest.squared, data.run));
    const estimated = points.sampled || (data.run.outliers?.byWeight && data.run.objective.combine === "sum");
    const cost = costOf(points, squared, data.run.objective);
    this.draft = { sites, labels, cost, estimated, trails: [], changed: [], phase: "", words: "" };
    this.stage.plot.redraw();
  }

  commit() {
    const { sites } = this;
    const { points, data } = this.stage;
    if (points.n < sites.length) return;
    const drawn = this.painted ? Array.from(points.xy) : null;
    this.#post({ space: data.space.id, k: sites.length, sites: this.byHand ? sites : null, points: drawn });
  }

  /** @param {object} snapshot */
  #post(snapshot) {
    this.awaited = true;
    this.#posted = snapshot;
    this.postOverlays();
  }

  /** Only the last message is sure to arrive, so it repeats a snapshot that is still unanswered. */
  postOverlays() {
    this.send({ ...(this.awaited ? this.#posted : {}), overlays: this.stage.data.overlays });
  }

  undo() {
    const last = this.history.at(-1);
    if (!last || (this.#changingRows && !last.leftOut)) return;
    this.stage.player.hold();
    if (last.leftOut && !this.drawing) {
      this.history = this.history.slice(0, -1);
      this.#postRows({ table: this.stage.data.space.table, leftOut: last.leftOut });
      return;
    }
    if (!last.xy && this.drawing) {
      // These sites belong to the data that the drawing was copied from, so this step and later ones wait for it.
      if (!this.returning) this.#post({ back: true });
      this.#undosWaiting++;
      return;
    }
    this.history.pop();
    if (last.xy) this.#setPoints(last.xy);
    this.byHand = last.byHand;
    this.show(last.sites);
    this.commit();
  }

  // Sites

  /**
   * @param {Place} place
   * @param {Site} [like]
   */
  #siteAt(place, like) {
    return siteAt(this.stage.points, place, this.stage.data.run.onRows, like);
  }

  /** @param {number} j */
  isFixed(j) {
    return j >= 0 && j < this.stage.data.run.fixed;
  }

  /**
   * Make site j one that exists already, or set it free. That is another problem, which Undo does not reach.
   * @param {number} j
   */
  togglePin(j) {
    const { sites } = this;
    this.history = [];
    this.#post({ space: this.stage.data.space.id, sites, pin: j, pinned: !this.isFixed(j) });
  }

  /**
   * @param {number} j
   * @returns {(place: Place) => void} Takes site j to a place.
   */
  grab(j) {
    const sites = this.#begin();
    const reassign = assignerFor(this.stage.points, sites, j);
    this.byHand = true;
    return (place) => {
      const site = this.#siteAt(place, sites[j]);
      this.show(sites.with(j, site), reassign(site));
    };
  }

  /** @param {Place} place */
  addSite(place) {
    const most = Math.min(this.stage.data.space.mostSites, this.stage.points.n);
    if (this.sites.length < most) this.#setSites([...this.sites, this.#siteAt(place)]);
  }

  /** @param {number} j */
  removeSite(j) {
    if (this.sites.length > 1 && !this.isFixed(j)) this.#setSites(this.sites.filter((_, other) => other !== j));
  }

  /** @param {Site[]} sites */
  #setSites(sites) {
    this.#begin();
    this.byHand = true;
    this.show(sites);
    this.commit();
  }

  // Rows

  /**
   * Leave out the rows within this outline. The picture then changes, so Undo forgets the sites that it held.
   * @param {Place[]} outline
   */
  leaveOut(outline) {
    const { id, leftOut } = this.stage.data.space;
    const before = { sites: [], byHand: false, xy: null, leftOut: Array.from(leftOut) };
    this.history = [...this.history.filter((step) => step.leftOut), before].slice(-MOST_UNDONE);
    this.#postRows({ space: id, lasso: outline });
  }

  /** @param {object} snapshot */
  #postRows(snapshot) {
    this.#changingRows = true;
    this.#post(snapshot);
  }

  /** Whether other points are on their way, so that no edit of these would mean anything. */
  get frozen() {
    return this.returning || this.#changingRows;
  }

  // Points. They are changed in a flat copy of the picture, never in the data itself.

  /**
   * Of many points, the copy takes a sample that leaves room to paint.
   * @returns {(change: (places: Place[]) => Place[]) => void} Changes the copy.
   */
  beginStroke() {
    const sites = this.#begin().map((site) => site.slice(0, 2));
    const { xy, n } = this.stage.points;
    const most = this.stage.data.space.mostDrawn;
    const count = Math.min(n, this.drawing ? most : most / 2);
    let places = Array.from({ length: count }, (_, i) => Math.floor((i * n) / count)).map((i) => [
      xy[2 * i],
      xy[2 * i + 1],
    ]);
    return (change) => {
      places = change(places).slice(0, most);
      this.#setPoints(Float64Array.from(places.flat()));
      this.show(sites);
    };
  }

  /** @param {ArrayLike<number>} xy */
  #setPoints(xy) {
    this.stage.points = { flat: xy, xy, stride: 2, n: xy.length / 2, weight: 1 };
    this.painted = true;
  }

  clear() {
    this.beginStroke()(() => []);
  }
}
