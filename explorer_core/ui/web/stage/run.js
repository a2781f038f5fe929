// A solver's run as frames to animate. Its beats are the seeding, an assignment, then a move and an assignment a step.
// Position p is the moment at which p beats are over, so step s is complete at 2s + 2.

import { totalOf } from "../cost.js";
import { formatNumber, rowsOf } from "../kit.js";
import { assign, costOf, siteBetween, squaredTo } from "./measure.js";
import { chooseOutliers, OUTLIER, withOutliers } from "./outliers.js";

/** @import { Assignment, Frame, Points, RunData } from "./types.js" */
/** @typedef {Pick<Frame, "labels" | "phase" | "words" | "cost"> & Partial<Frame>} Moment */

const MOST_ASSIGNMENTS = 4; // kept at a time: steps hold sites, never n labels each
const TIE = 1e-9; // the share by which a site may be further than another and still be the nearest

export class Run {
  /** @type {Map<number, Assignment & {reach?: number, changed?: number[], jumpers?: number[], strays?: number[]}>} */
  #assigned = new Map();

  /**
   * @param {RunData} data
   * @param {Points} points
   */
  constructor(data, points) {
    const rows = rowsOf(data.sites);
    this.data = data;
    this.points = points;
    this.costs = data.costs;
    this.beats = 2 * data.costs.length;
    this.steps = data.kinds.map((_, s) => rows.slice(s * data.k, (s + 1) * data.k));
    let round = 0;
    this.rounds = data.kinds.map((kind) => (kind === "lloyd" ? ++round : round));
  }

  /**
   * Whether this run is `earlier` with, perhaps, further steps.
   * @param {Run} earlier
   */
  continues(earlier) {
    return earlier.data.key === this.data.key && earlier.costs.every((cost, s) => cost === this.costs[s]);
  }

  /**
   * How long a beat lasts. Late rounds, in which little moves, hurry.
   * @param {number} beat
   */
  seconds(beat) {
    const step = beat >> 1;
    if (beat === 0) return Math.min(1.6, 0.45 * this.data.k);
    if (step === 0 || this.data.kinds[step] === "search") return beat % 2 ? 0.9 : 1.4;
    return Math.max(0.05, 0.75 * 0.82 ** Math.max(0, this.rounds[step] - 2));
  }

  /**
   * @param {number} position
   * @returns {Frame}
   */
  frameAt(position) {
    const beat = Math.max(0, Math.ceil(position) - 1);
    const step = beat >> 1;
    const frame = {
      sites: this.steps[step],
      resting: this.steps[step],
      changed: [],
      offsets: this.#offsetsAt(position),
      ...this.#moment(beat, position - beat),
    };
    if (position === this.beats) return { ...frame, phase: "Done", words: this.data.ending, changed: [], trails: [] };
    const earlier = this.steps.slice(0, step);
    return { ...frame, trails: frame.sites.map((site, j) => [...earlier.map((sites) => sites[j]), site]) };
  }

  /**
   * The cells shift while the rows are shared out. Until the first time, no limit has been applied.
   * @param {number} position
   */
  #offsetsAt(position) {
    const { offsets, k } = this.data;
    if (!offsets || position <= 1) return undefined;
    const step = (Math.ceil(position) - 2) >> 1;
    const part = Math.min(1, position - 2 * step - 1);
    const before = step ? offsets.subarray((step - 1) * k) : new Float64Array(k);
    return Array.from({ length: k }, (_, j) => before[j] * (1 - part) + offsets[step * k + j] * part);
  }

  /** @type {(beat: number, progress: number) => Moment} */
  #moment(beat, progress) {
    if (beat === 0) return this.#seeding(progress);
    if (beat === 1) return this.#firstAssigning(progress);
    return beat % 2 ? this.#assigning(beat >> 1, progress) : this.#moving(beat >> 1, progress);
  }

  /** @type {(progress: number) => Moment} */
  #seeding(progress) {
    const sites = this.steps[0].slice(0, Math.max(1, this.data.fixed, Math.ceil(progress * this.data.k)));
    return { sites, labels: null, phase: "Seed", words: this.data.beginning, cost: null };
  }

  /**
   * The colours spread outwards from the sites.
   * @type {(progress: number) => Moment}
   */
  #firstAssigning(progress) {
    const now = this.#assignment(0);
    now.reach ??= totalOf(now.squared, { power: 2, combine: "max" });
    const reach = now.reach * progress ** 4;
    const labels =
      progress < 1 ? now.labels.map((label, i) => (label >= 0 && now.squared[i] <= reach ? label : -1)) : now.labels;
    const but = this.data.outliers ? ", but the worst served are set aside" : "";
    const words = `Each point joins ${this.data.moves ? "a near site, within the limits" : "its nearest site"}${but}.`;
    return { labels, strays: progress < 1 ? [] : now.strays, phase: "Assign", words, cost: this.costs[0] };
  }

  /** @type {(step: number, progress: number) => Moment} */
  #moving(step, progress) {
    const { objective, kinds } = this.data;
    const { labels } = this.#assignment(step - 1);
    const eased = progress * progress * (3 - 2 * progress);
    const to = this.steps[step];
    const sites = this.steps[step - 1].map((from, j) => siteBetween(this.points, from, to[j], eased));
    if (kinds[step] === "search") {
      const gain = this.data.trip && !this.data.priced ? "shorter trips" : `a lower ${this.data.costName}`;
      const swap = this.costs[step] < this.costs[step - 1] ? "cover more" : "cover as much with shorter trips";
      const words = objective.radius ? `Sites move to ${swap}.` : `A jump that Lloyd cannot make leads to ${gain}.`;
      return { sites, labels, phase: "Search", words, cost: this.costs[step - 1] };
    }
    const cost = this.points.sampled
      ? this.costs[step - 1]
      : costOf(this.points, squaredTo(this.points, sites, labels), objective);
    return { sites, labels, phase: `Move ${this.rounds[step]}`, words: this.#describeMove(step), cost };
  }

  /** @param {number} step */
  #describeMove(step) {
    const now = this.#assignment(step);
    now.jumpers ??= this.#jumpers(step);
    const goes = `${this.data.fixed ? "new site" : "site"} goes to ${this.data.objective.site}.`;
    if (!now.jumpers.length) return `Each ${goes}`;
    // Of a sample, the points that a site has may all be out of sight.
    const named = now.jumpers.length === 1 && !this.points.sampled;
    const who = named ? `Site ${now.jumpers[0] + 1} is left with no points, so it` : "A site with no points";
    return `${who} jumps to the worst-served point. Each other ${goes}`;
  }

  /**
   * The sites that a round of Lloyd starts afresh: they had no points, or the others' moves took the last away.
   * @param {number} step
   */
  #jumpers(step) {
    const { weights, candidates, n } = this.points;
    const [before, now] = [this.#assignment(step - 1), this.#assignment(step)];
    // A free site that follows its cluster stays in its own cell, so only a jump ends on another cluster's point.
    const free = !this.data.onRows && !candidates && !this.data.moves;
    const [serving, landed] = [new Set(), new Set()];
    for (let i = 0; i < n; i++) {
      if (!weights || weights[i] > 0) serving.add(before.labels[i]);
      if (free && now.labels[i] !== before.labels[i] && now.squared[i] < TIE * before.squared[i])
        landed.add(now.labels[i]);
    }
    /** @param {number} j */
    const moved = (j) => this.steps[step][j].some((value, axis) => value !== this.steps[step - 1][j][axis]);
    return [...this.steps[step].keys()].filter((j) => moved(j) && (!serving.has(j) || landed.has(j)));
  }

  /** @type {(step: number, progress: number) => Moment} */
  #assigning(step, progress) {
    const now = this.#assignment(step);
    const before = this.#assignment(step - 1).labels;
    now.changed ??= differences(before, now.labels);
    const out = now.changed.filter((i) => now.labels[i] === OUTLIER).length;
    const back = now.changed.filter((i) => before[i] === OUTLIER).length;
    const count = now.changed.length - out - back;
    const swapped = out || back ? ` Newly set aside: ${formatNumber(out)}. Back in: ${formatNumber(back)}.` : "";
    const which = this.points.sampled ? " shown" : "";
    const words =
      count === 1
        ? `1 point${which} changes cluster.`
        : `${count ? formatNumber(count) : "No"} points${which} change cluster.`;
    const labels = progress < 0.35 ? before : now.labels; // the points are ringed first, and then change colour
    return {
      labels,
      changed: now.changed,
      strays: progress < 1 ? [] : now.strays,
      phase: "Assign",
      words: words + swapped,
      cost: this.costs[step],
    };
  }

  /** @param {number} step */
  #assignment(step) {
    let found = this.#assigned.get(step);
    if (!found) {
      const [oldest] = this.#assigned.keys();
      if (this.#assigned.size >= MOST_ASSIGNMENTS) this.#assigned.delete(oldest);
      found = assign(this.points, this.steps[step]);
      if (this.data.moves) found = this.#withinLimits(step, this.data.moves, found);
      const outliers = this.data.outliers?.known[step] ?? chooseOutliers(this.points, found.squared, this.data);
      found = { ...found, ...withOutliers(found, outliers) };
      this.#assigned.set(step, found);
    }
    return found;
  }

  /**
   * Under limits on size the sites do not tell the labels, so Python sends them.
   * @param {number} step
   * @param {ArrayLike<number>} moves
   * @param {Assignment} nearest
   */
  #withinLimits(step, moves, nearest) {
    const labels = new Int16Array(this.points.n);
    for (let at = 0; at < moves.length && moves[at] <= step; at += 3) labels[moves[at + 1]] = moves[at + 2];
    const squared = squaredTo(this.points, this.steps[step], labels);
    const strays = differences(labels, nearest.labels).filter((i) => squared[i] > nearest.squared[i] * (1 + TIE));
    return { labels, squared, strays };
  }
}

/** @type {(before: Int16Array, after: Int16Array) => number[]} */
function differences(before, after) {
  const found = [];
  for (let i = 0; i < after.length; i++) if (before[i] !== after[i]) found.push(i);
  return found;
}
