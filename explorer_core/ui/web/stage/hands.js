// @ts-nocheck
// What the hand changes: sites and points, with undo. The picture follows at once, and Python gets a snapshot on release.

import { totalOf } from "../cost.js";
import { assign, assignerFor, nearestPlace } from "./measure.js";

const BRUSH = 22; // pixels

export class Hands {
  /** `stage` has plot, player, data, points and frame(). While `draft` is set, the stage shows it instead of the run. */
  constructor(stage, send) {
    Object.assign(this, { stage, send, history: [], draft: null, byHand: false, painted: false, awaited: false });
  }

  /** Python's data replaces the draft. Undo reaches back only through the hand's own changes. */
  accept({ run }) {
    if (!this.awaited) this.history = [];
    Object.assign(this, { draft: null, byHand: run.byHand, painted: false, awaited: false });
  }

  get drawing() { return this.painted || this.stage.data.space.drawing; }

  /** The sites that a change starts from. Those of a run in mid-glide would not be on rows. */
  get sites() {
    const { sites, resting } = this.stage.frame();
    return resting && (this.stage.data.run.onRows || sites.length < resting.length) ? resting : sites;
  }

  begin() {
    const { sites, byHand, drawing } = this;
    this.history = [...this.history.slice(-49), { sites, byHand, xy: drawing ? this.stage.points.xy : null }];
    this.show(sites);
    this.stage.player.hold();
  }

  show(sites, assignment = assign(this.stage.points, sites)) {
    const { points, data } = this.stage;
    const cost = totalOf(assignment.squared, data.run.objective, points.weight);
    this.draft = { sites, labels: assignment.labels, cost, trails: [], changed: [], estimated: points.sampled };
    this.stage.plot.redraw();
  }

  commit() {
    const { sites } = this.draft, { points, data } = this.stage;
    if (points.n < sites.length) return;
    const drawn = this.painted ? Array.from(points.xy) : null;
    this.post({ space: data.space.id, k: sites.length, sites: this.byHand ? sites : null, points: drawn });
  }

  post(snapshot) {
    this.awaited = true;
    this.send(snapshot);
  }

  undo() {
    const last = this.history.pop();
    if (!last) return;
    this.stage.player.hold();
    if (!last.xy && this.drawing) { // back to the data that the drawing was copied from
      this.history = [];
      return this.post({ back: true });
    }
    if (last.xy) this.setPoints(last.xy);
    this.byHand = last.byHand;
    this.show(last.sites);
    this.commit();
  }

  // Sites

  /** A site at this place in the picture: on the nearest row if it must be, else as far off the plane as `like`. */
  siteAt([x, y], like) {
    const { points, data } = this.stage;
    const row = nearestPlace(points.xy, [x, y]) * points.stride;
    const nearest = row < 0 ? [x, y] : Array.from(points.flat.subarray(row, row + points.stride));
    return data.run.onRows ? nearest : [x, points.single ? 0 : y, ...(like ?? nearest).slice(2)];
  }

  /** Returns a function that takes site j to a place. */
  grab(j) {
    this.begin();
    this.byHand = true;
    const { sites } = this.draft, reassign = assignerFor(this.stage.points, sites, j);
    return (place) => {
      const site = this.siteAt(place, sites[j]);
      this.show(sites.with(j, site), reassign(site));
    };
  }

  addSite(place) {
    const most = Math.min(this.stage.data.space.mostSites, this.stage.points.n);
    if (this.sites.length < most) this.setSites([...this.sites, this.siteAt(place)]);
  }

  removeSite(j) {
    if (this.sites.length > 1) this.setSites(this.sites.filter((_, other) => other !== j));
  }

  setSites(sites) {
    this.begin();
    this.byHand = true;
    this.show(sites);
    this.commit();
  }

  // Points. They are changed in a flat copy of the picture, never in the data itself.

  /** Returns a function that applies `change(places, place)` to the copy. Of many points, the copy takes a sample. */
  stroke(change) {
    this.begin();
    const { xy, n } = this.stage.points, most = this.stage.data.space.mostDrawn, count = Math.min(n, this.drawing ? most : most / 2);
    let places = Array.from({ length: count }, (_, i) => Math.floor((i * n) / count)).map((i) => [xy[2 * i], xy[2 * i + 1]]);
    const sites = this.draft.sites.map((site) => site.slice(0, 2));
    return (place) => {
      places = change(places, place).slice(0, most);
      this.setPoints(Float64Array.from(places.flat()));
      this.show(sites);
    };
  }

  setPoints(xy) {
    this.stage.points = { flat: xy, xy, stride: 2, n: xy.length / 2, weight: 1 };
    this.painted = true;
  }

  /** The gesture of a tool that works on points, begun at `start`. A stroke that would touch no point changes nothing. */
  brush(tool, start) {
    const reach = BRUSH / this.stage.plot.scale, near = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) <= reach;
    let last = null, carried = null, apply = null;
    const change = {
      Paint: (places, at) => {
        if (!last) return [...places, (last = at)];
        if (Math.hypot(at[0] - last[0], at[1] - last[1]) < reach / 4) return places;
        last = at;
        return [...places, ...[0, 1].map(() => at.map((value) => value + reach * (Math.random() + Math.random() - 1)))];
      },
      Move: (places, at) => {
        const i = (carried ??= nearestPlace(places.flat(), start));
        return places.with(i, at);
      },
      Erase: (places, at) => places.filter((place) => !near(place, at)),
    }[tool];
    const touches = (at) => nearestPlace(this.stage.points.xy, at, reach) >= 0;
    if (tool === "Move" && !touches(start)) return null;
    const drag = (at) => (apply || tool !== "Erase" || touches(at)) && (apply ??= this.stroke(change))(at);
    if (tool !== "Move") drag(start);
    return { drag, release: () => apply && this.commit() };
  }

  clear() { this.stroke(() => [])(); }
}
