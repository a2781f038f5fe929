// @ts-nocheck
// The play controls, the cost curve that doubles as the scrubber, and the clock that moves through a run.

import { clamp, el, reducedMotion } from "../kit.js";

const ICONS = {
  play: "M7 4v16l13-8z", pause: "M6 4h4v16H6zM14 4h4v16h-4z", again: "M12 5V1L6.5 6 12 11V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
  back: "M6 5h2.5v14H6zM19 5v14L9 12z", forward: "M15.5 5H18v14h-2.5zM5 5v14l10-7z",
};
const icon = (name) => `<svg viewBox="0 0 24 24" width="17" height="17" aria-hidden="true"><path fill="currentColor" d="${ICONS[name]}"/></svg>`;

export class Player {
  /** `changed()` is called whenever the position moves. */
  constructor(changed) {
    Object.assign(this, { changed, position: 0, target: 0, speed: 1, held: false });
    const button = (name, label, onclick) =>
      Object.assign(el("button", { "aria-label": label, title: label, class: "extra", onclick }), { innerHTML: icon(name) });
    this.playButton = el("button", { class: "play", onclick: () => this.toggle() });
    this.slider = el("input", { type: "range", min: 0, step: "any", "aria-label": "Position in the run", oninput: () => this.jump(+this.slider.value) });
    [this.curve, this.dot] = [el("div", { class: "curve" }), el("div", { class: "dot" })];
    const speeds = [0.25, 0.5, 1, 2, 4].map((speed) => el("option", { value: speed, ...(speed === 1 && { selected: "" }) }, `${speed}×`));
    this.node = el("div", { class: "bar transport" },
      this.playButton,
      button("back", "Step back", () => this.step(-1)),
      button("forward", "Step forward", () => this.step(1)),
      el("div", { class: "scrubber extra", title: "The cost through the run. Drag to scrub." }, this.curve, this.dot, this.slider),
      el("select", { class: "extra", "aria-label": "Speed", onchange: (event) => (this.speed = +event.target.value) }, ...speeds));
  }

  get playing() { return this.held ? this.wanted : this.target === this.run.beats && this.position < this.target; }

  load(run, position, play) {
    Object.assign(this, { run, held: false, wanted: false });
    this.slider.max = run.beats;
    const path = [0, ...Array.from(run.costs, (_, s) => 2 * s + 2)].map((at) => this.placeOf(at)).join(" ");
    const jumps = run.kinds.flatMap((kind, s) => (kind === "search" ? [`<polyline class="jump" points="${this.placeOf(2 * s)} ${this.placeOf(2 * s + 2)}"/>`] : []));
    this.curve.innerHTML = `<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points="${path}"/>${jumps.join("")}</svg>`;
    this.jump(position);
    if (play) this.head(run.beats);
  }

  /** The hand has changed the picture, so there is nothing to play until Python sends the run that starts there. */
  hold() {
    Object.assign(this, { held: true, wanted: false, target: this.position });
    this.show();
  }

  toggle() {
    if (this.held) this.wanted = !this.wanted;
    else if (this.playing) this.target = this.position;
    else {
      if (this.position === this.run.beats) this.position = 0;
      this.head(this.run.beats);
    }
    this.show();
  }

  /** Quick presses add up: each counts from where the last one was going. */
  step(by) {
    if (this.held) return;
    const from = this.playing && this.target - this.position > 1 ? this.position : this.target;
    this.head(clamp(by > 0 ? Math.floor(from) + 1 : Math.ceil(from) - 1, 0, this.run.beats), true);
  }

  jump(position) {
    if (this.held) return;
    this.position = this.target = position;
    this.show();
  }

  head(target, brisk = false) {
    if (brisk && reducedMotion()) return this.jump(target);
    Object.assign(this, { target, brisk, then: performance.now() });
    this.ticking ||= requestAnimationFrame(() => this.tick());
  }

  tick() {
    const now = performance.now(), way = Math.sign(this.target - this.position);
    const beat = way > 0 ? Math.floor(this.position) : Math.ceil(this.position) - 1;
    const seconds = this.brisk ? 0.4 / Math.max(1, Math.abs(this.target - this.position)) : this.run.seconds(beat) / this.speed;
    // A frame ends with its beat at the latest, so that no half-step goes unseen.
    if (way) this.position = clamp(this.position + (way * Math.min(100, now - this.then)) / 1000 / seconds, beat, beat + 1);
    this.then = now;
    this.ticking = this.position !== this.target && this.node.isConnected && requestAnimationFrame(() => this.tick());
    this.show();
  }

  /** Where a position lies on the cost curve, in percent of its width and height. */
  placeOf(position) {
    const { costs, beats } = this.run, step = Math.max(0, position / 2 - 1), s = Math.floor(step);
    const cost = costs[s] + (step - s) * ((costs[s + 1] ?? costs[s]) - costs[s]), drop = costs[0] - costs.at(-1);
    return [(100 * position) / beats, drop > 0 ? (100 * (costs[0] - cost)) / drop : 50];
  }

  show() {
    const [x, y] = this.placeOf(this.position), ended = !this.held && this.position === this.run.beats;
    const [name, label] = this.playing ? ["pause", "Pause"] : ended ? ["again", "Replay"] : ["play", "Play"];
    if (this.playButton.textContent !== label) this.playButton.innerHTML = icon(name) + label;
    this.dot.style.translate = `${x}cqw ${y}cqh`;
    this.node.classList.toggle("held", this.held);
    this.slider.value = this.position;
    this.changed();
  }
}
