// The play controls, the cost curve that doubles as the scrubber, and the clock that moves through a run.

import { clamp, el, reducedMotion } from "../kit.js";

/** @import { Run } from "./run.js" */

const ICONS = {
  Play: "M7 4v16l13-8z",
  Pause: "M6 4h4v16H6zM14 4h4v16h-4z",
  Replay: "M12 5V1L6.5 6 12 11V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
  "Step back": "M6 5h2.5v14H6zM19 5v14L9 12z",
  "Step forward": "M15.5 5H18v14h-2.5zM5 5v14l10-7z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4];
const STEP_SECONDS = 0.4; // for steps asked for by hand, however many are waiting
const LONGEST_TICK = 100; // milliseconds: a stalled browser does not skip ahead

/** @param {keyof typeof ICONS} name */
const icon = (name) =>
  `<svg viewBox="0 0 24 24" width="1.25em" height="1.25em" aria-hidden="true"><path fill="currentColor" d="${ICONS[name]}"/></svg>`;

export class Player {
  position = 0;
  target = 0;
  speed = 1;
  held = false; // the user has edited the picture, so there is nothing to play until Python sends the new run
  wanted = false; // Play was pressed meanwhile
  played = false; // this run has been seen moving
  #stepping = false;
  #lastTick = 0;
  #frameRequest = 0;

  /**
   * @param {Run} run
   * @param {() => void} changed Called whenever the position moves.
   */
  constructor(run, changed) {
    this.run = run;
    this.changed = changed;
    /** @type {(name: keyof typeof ICONS, by: number) => HTMLElement} */
    const stepButton = (name, by) => {
      const button = el("button", { "aria-label": name, title: name, class: "extra", onclick: () => this.step(by) });
      button.innerHTML = icon(name);
      return button;
    };
    this.playButton = el("button", { class: "play", onclick: () => this.toggle() });
    this.slider = el("input", { type: "range", min: 0, step: "any", "aria-label": "Position in the run" });
    this.slider.oninput = () => this.jump(this.slider.valueAsNumber);
    this.curve = el("div", { class: "curve" });
    this.dot = el("div", { class: "dot" });
    const speed = el("select", { class: "extra", "aria-label": "Speed" });
    speed.append(...SPEEDS.map((value) => el("option", { value }, `${value}×`)));
    speed.value = String(this.speed);
    speed.onchange = () => {
      this.speed = Number(speed.value);
    };
    const scrubber = el("div", { class: "scrubber extra", title: "The fit through the run. Drag to scrub." });
    scrubber.append(this.curve, this.dot, this.slider);
    this.node = el("div", { class: "bar transport" });
    this.node.append(this.playButton, stepButton("Step back", -1), stepButton("Step forward", 1), scrubber, speed);
  }

  get playing() {
    return this.held ? this.wanted : this.target === this.run.beats && this.position < this.target;
  }

  get ended() {
    return !this.held && this.position === this.run.beats;
  }

  /**
   * @param {Run} run
   * @param {number} position
   * @param {boolean} play
   */
  load(run, position, play) {
    this.run = run;
    this.held = false;
    this.wanted = false;
    this.played = false;
    this.slider.max = String(run.beats);
    this.#drawCurve();
    this.jump(position);
    if (play) this.#head(run.beats);
  }

  hold() {
    this.held = true;
    this.wanted = false;
    this.target = this.position;
    this.#show();
  }

  toggle() {
    if (this.held) this.wanted = !this.wanted;
    else if (this.playing) this.target = this.position;
    else {
      if (this.ended) this.position = 0;
      this.#head(this.run.beats);
    }
    this.#show();
  }

  /**
   * Go one beat on or back. Quick presses add up: each counts from where the last one was going.
   * @param {number} by 1 or −1.
   */
  step(by) {
    if (this.held) return;
    const from = this.playing && this.target - this.position > 1 ? this.position : this.target;
    const target = clamp(by > 0 ? Math.floor(from) + 1 : Math.ceil(from) - 1, 0, this.run.beats);
    if (reducedMotion()) this.jump(target);
    else this.#head(target, true);
  }

  /** @param {number} position */
  jump(position) {
    if (this.held) return;
    this.position = position;
    this.target = position;
    this.#show();
  }

  /** @param {number} target */
  #head(target, stepping = false) {
    this.target = target;
    this.played = true;
    this.#stepping = stepping;
    this.#lastTick = performance.now();
    this.#frameRequest ||= requestAnimationFrame(() => this.#tick());
  }

  #tick() {
    const now = performance.now();
    const left = this.target - this.position;
    if (left) {
      const beat = left > 0 ? Math.floor(this.position) : Math.ceil(this.position) - 1;
      const seconds = this.#stepping ? STEP_SECONDS / Math.max(1, Math.abs(left)) : this.run.seconds(beat) / this.speed;
      const elapsed = Math.min(LONGEST_TICK, now - this.#lastTick) / 1000;
      // A frame ends with its beat at the latest, so that no half-step goes unseen.
      this.position = clamp(this.position + (Math.sign(left) * elapsed) / seconds, beat, beat + 1);
    }
    this.#lastTick = now;
    const goesOn = this.position !== this.target && this.node.isConnected;
    this.#frameRequest = goesOn ? requestAnimationFrame(() => this.#tick()) : 0;
    this.#show();
  }

  #drawCurve() {
    const { kinds } = this.run.data;
    /** @param {number[]} positions */
    const through = (positions) => positions.map((at) => this.#placeOf(at)).join(" ");
    const whole = `<polyline points="${through([0, ...kinds.map((_, s) => 2 * s + 2)])}"/>`;
    const jumps = kinds.map((kind, s) =>
      kind === "search" ? `<polyline class="jump" points="${through([2 * s, 2 * s + 2])}"/>` : "",
    );
    this.curve.innerHTML = `<svg viewBox="0 0 100 100" preserveAspectRatio="none">${whole}${jumps.join("")}</svg>`;
  }

  /**
   * Where a position lies on the cost curve, in percent of its width and height.
   * @param {number} position
   */
  #placeOf(position) {
    const { costs, beats } = this.run;
    const step = Math.max(0, position / 2 - 1);
    const s = Math.floor(step);
    const cost = costs[s] + (step - s) * ((costs[s + 1] ?? costs[s]) - costs[s]);
    const drop = costs[0] - costs[costs.length - 1];
    return [(100 * position) / beats, drop > 0 ? (100 * (costs[0] - cost)) / drop : 50];
  }

  #show() {
    const [x, y] = this.#placeOf(this.position);
    const label = this.playing ? "Pause" : this.ended && this.played ? "Replay" : "Play";
    if (this.playButton.textContent !== label) this.playButton.innerHTML = icon(label) + label;
    this.dot.style.translate = `${x}cqw ${y}cqh`;
    this.node.classList.toggle("held", this.held);
    this.slider.valueAsNumber = this.position;
    this.changed();
  }
}
