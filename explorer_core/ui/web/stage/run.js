// @ts-nocheck
// A run as a film. Its beats are the seeding, an assignment, and then a move and an assignment for each later step.
// Position p is the moment at which p beats are over, so step s is complete at 2s + 2.

import { totalOf } from "../cost.js";
import { formatNumber, rowsOf } from "../kit.js";
import { assign, squaredTo } from "./measure.js";

export class Run {
  /** `run` has each step's sites, cost and kind, from Python. */
  constructor(run, points) {
    const rows = rowsOf(run.sites);
    Object.assign(this, run, { points, beats: 2 * run.costs.length, assigned: new Map() });
    this.steps = Array.from(run.costs, (_, s) => rows.slice(s * run.k, (s + 1) * run.k));
    let round = 0;
    this.rounds = run.kinds.map((kind) => (round += kind === "lloyd"));
  }

  /** How long a beat lasts. Late rounds, in which little moves, hurry. */
  seconds(beat) {
    const step = beat >> 1;
    if (beat === 0) return Math.min(1.6, 0.45 * this.k);
    if (step === 0 || this.kinds[step] === "search") return beat % 2 ? 0.9 : 1.4;
    return Math.max(0.05, 0.75 * 0.82 ** Math.max(0, this.rounds[step] - 2));
  }

  /** Only the latest few are kept: steps hold sites, never n labels each. */
  assignment(step) {
    if (!this.assigned.has(step)) {
      if (this.assigned.size > 3) this.assigned.delete(this.assigned.keys().next().value);
      this.assigned.set(step, assign(this.points, this.steps[step]));
    }
    return this.assigned.get(step);
  }

  /** What to draw and say: {sites, resting, labels, trails, changed, phase, words, cost}. */
  frameAt(position) {
    const beat = Math.max(0, Math.ceil(position) - 1), step = beat >> 1, progress = position - beat;
    const part = beat === 0 ? this.seeding(progress) : beat % 2 ? this.assigning(step, progress) : this.moving(step, progress);
    const frame = { sites: this.steps[step], resting: this.steps[step], changed: [], ...part };
    frame.trails = frame.sites.map((site, j) => [...this.steps.slice(0, step).map((sites) => sites[j]), site]);
    if (position === this.beats) Object.assign(frame, { phase: "Done", words: this.ending, changed: [] });
    return frame;
  }

  seeding(progress) {
    const sites = this.steps[0].slice(0, Math.max(1, Math.ceil(progress * this.k)));
    return { sites, labels: null, phase: "Seed", words: this.beginning, cost: null };
  }

  moving(step, progress) {
    const eased = progress * progress * (3 - 2 * progress), { labels } = this.assignment(step - 1), to = this.steps[step];
    const sites = this.steps[step - 1].map((from, j) => from.map((value, c) => value * (1 - eased) + to[j][c] * eased));
    if (this.kinds[step] === "search") {
      return { sites, labels, phase: "Search", words: "A jump that Lloyd cannot make leads to a lower cost.", cost: this.costs[step - 1] };
    }
    const cost = this.points.sampled ? this.costs[step - 1] : totalOf(squaredTo(this.points, sites, labels), this.objective);
    return { sites, labels, phase: `Move ${this.rounds[step]}`, words: `Each site goes to ${this.objective.site}.`, cost };
  }

  assigning(step, progress) {
    const now = this.assignment(step), cost = this.costs[step];
    if (step === 0) {
      now.reach ??= totalOf(now.squared, { power: 2, combine: "max" });
      const reach = now.reach * progress ** 4;
      const labels = progress < 1 ? now.labels.map((label, i) => (now.squared[i] <= reach ? label : -1)) : now.labels;
      return { labels, phase: "Assign", words: "Each point joins its nearest site.", cost };
    }
    const before = this.assignment(step - 1).labels;
    now.changed ??= now.labels.reduce((list, label, i) => (label !== before[i] && list.push(i), list), []);
    const count = now.changed.length, which = this.points.sampled ? " shown" : "";
    const words = count === 1 ? `1 point${which} changes cluster.` : `${count ? formatNumber(count) : "No"} points${which} change cluster.`;
    return { labels: progress < 0.35 ? before : now.labels, changed: now.changed, phase: "Assign", words, cost };
  }
}
