// The stage: the main picture, which replays a run and lets the user edit it. ui/cluster/stage_view.py feeds it.

import { listenToKeys } from "./keyboard.js";
import { clamp, component, el, reducedMotion, rowsOf, write } from "./kit.js";
import { boundsOf, Plot } from "./plot.js";
import { Editor } from "./stage/editing.js";
import { Glide } from "./stage/glide.js";
import { listenToPointer, takeKey } from "./stage/input.js";
import { drawDots, radiusOf } from "./stage/marks.js";
import { RowNames } from "./stage/names.js";
import { momentOf, narrate } from "./stage/narration.js";
import { drawFrame } from "./stage/picture.js";
import { Player } from "./stage/player.js";
import { Run } from "./stage/run.js";
import { cornerButtons, Toolbar } from "./stage/toolbar.js";

/** @import { Frame, Points, Space, StageData } from "./stage/types.js" */

const MARGIN = 46; // pixels around the points, for the ticks and the axes' names
const MAP_MARGIN = 28; // a map has neither, so this need only clear a site
const BELOW_BUTTONS = 52; // pixels from the top, from which a site clears the buttons in the corner
const UNZOOMED = { width: 600, height: 340 }; // in a presentation, marks and type grow with a picture beyond this size

export class Stage {
  chosen = -1; // the site that the keyboard holds
  pressed = false;
  /** @type {number[][]} */
  lasso = []; // its outline, until Python has answered
  /** @type {Glide | null} */
  glide = null;
  /** @type {StageData | null} */
  #deferred = null;
  /** @type {{run: Run, position: number, frame: Frame} | undefined} */
  #framed;

  /**
   * @param {HTMLElement} root
   * @param {(snapshot: object) => void} send
   * @param {StageData} data
   */
  constructor(root, send, data) {
    this.node = root;
    this.data = data;
    this.points = pointsOf(data.space);
    this.plot = new Plot(() => this.#draw(), "The points, coloured by cluster, and their numbered sites");
    this.player = new Player(new Run(data.run, this.points), () => this.plot.redraw());
    this.editor = new Editor(this, send);
    this.toolbar = new Toolbar(this);
    this.rowNames = new RowNames(this);
    this.phase = el("b", { class: "phase" });
    this.words = el("span", { class: "words" });
    this.cost = el("b", { class: "cost number" });
    this.moment = el("span", { class: "moment" });
    this.caption = el("div", { class: "small" });

    const figure = el("span", { class: "figure" }, this.moment, this.cost);
    const status = el("div", { class: "status" }, this.phase, this.words, figure, this.toolbar.fold);
    Object.assign(root, { className: "stage", stage: this }); // preload.js, browser tests and benchmarks read `stage`
    root.dataset.mode = data.mode;
    root.append(status, this.toolbar.node, this.plot.node, this.player.node, this.caption);
    this.corner = cornerButtons(this);
    this.corner.prepend(this.rowNames.node);
    this.plot.node.append(this.corner);
    listenToPointer(this);
    this.close = listenToKeys(root, (event) => takeKey(this, event));
    this.plot.fit(this.data.run.focus ?? this.#bounds(), MARGIN);
    this.#play(this.player.run, null);
    this.editor.accept();
  }

  /** @param {StageData} data */
  update(data) {
    if (this.pressed) {
      this.#deferred = data;
      return;
    }
    const isAnswer = this.editor.awaited;
    const newSpace = data.space.id !== this.data.space.id;
    const newRun = data.run.id !== this.data.run.id;
    const newFocus = !isAnswer && String(data.run.focus) !== String(this.data.run.focus);
    if (newSpace) this.#leaveFor(data.space);
    this.data = data;
    this.node.dataset.mode = data.mode;
    this.plot.redraw();
    if (!isAnswer && !newSpace && !newRun) return;

    this.lasso = [];
    this.points = pointsOf(data.space);
    if (newSpace || newFocus) this.plot.bounds = data.run.focus ?? this.#bounds();
    if ((newSpace || newFocus) && !(isAnswer && data.space.drawing)) this.plot.fit(); // never while the user paints
    if (!isAnswer) {
      this.chosen = -1;
      this.toolbar.tool = "Sites";
    }
    this.#play(new Run(data.run, this.points), this.player.run);
    this.editor.accept();
  }

  /**
   * Start the glide to another view of the same rows. The sites that Undo holds mean nothing there.
   * @param {Space} next
   */
  #leaveFor(next) {
    const { space } = this.data;
    const glides = space.table === next.table && (space.glides || next.glides) && !this.editor.frozen;
    this.glide = glides && !reducedMotion() ? new Glide(this.plot, this.points) : null;
    if (glides) this.editor.history = [];
  }

  /** Show all the points, also if the run opened on a part of them. */
  fit() {
    this.plot.fit(this.data.run.focus ? this.#bounds() : this.plot.bounds);
  }

  /** Return the box around the points, the candidates and the fixed sites. */
  #bounds() {
    const { sites, fixed } = this.data.run;
    const existing = rowsOf(sites).slice(0, fixed);
    const others = [...existing, ...(this.points.candidates?.sites ?? [])];
    return boundsOf([...boundsOf(this.points.xy), ...others.flatMap((site) => site.slice(0, 2))]);
  }

  /**
   * @param {Run} run
   * @param {Run | null} before
   */
  #play(run, before) {
    const { player } = this;
    if (run.data.byHand) player.load(run, 2, player.wanted);
    else if (this.editor.awaited || run.data.moved || this.data.mode === "result" || reducedMotion())
      player.load(run, run.beats, false);
    else if (before && run.continues(before))
      player.load(run, player.position, run.beats > before.beats || player.playing);
    else player.load(run, 0, true);
  }

  /**
   * End a gesture, and take any data that came meanwhile, unless the gesture `changed` something and so outdated it.
   * @param {boolean} changed
   */
  released(changed) {
    const deferred = this.#deferred;
    this.pressed = false;
    this.#deferred = null;
    if (deferred && !changed) this.update(deferred);
  }

  /** @param {number} site */
  choose(site) {
    this.chosen = site;
    this.plot.redraw();
  }

  /** The tool in use, or null while the tools are folded away. */
  get tool() {
    return this.toolbar.open ? this.toolbar.tool : null;
  }

  get category() {
    return this.editor.painted ? null : this.data.category;
  }

  /** @returns {Frame} */
  frame() {
    const { position, run } = this.player;
    if (this.editor.draft) return this.editor.draft;
    if (this.#framed?.run !== run || this.#framed.position !== position) {
      this.#framed = { run, position, frame: run.frameAt(reducedMotion() ? Math.ceil(position) : position) };
    }
    return this.#framed.frame;
  }

  #draw() {
    const { plot, category, chosen } = this;
    const { space, mode, run } = this.data;
    const { overlays } = this.toolbar;
    const frame = this.frame();
    const roomy = Math.min(plot.width / UNZOOMED.width, plot.height / UNZOOMED.height);
    const zoom = mode === "presentation" ? clamp(roomy, 1, 2) : 1;
    const margin = zoom * (space.axes.length ? MARGIN : MAP_MARGIN);
    const headroom = mode === "presentation" ? 0 : BELOW_BUTTONS - margin;
    if (plot.margin !== margin || plot.headroom !== headroom) {
      plot.headroom = headroom;
      plot.fit(plot.bounds, margin);
    }
    const names = run.trip && this.player.ended ? this.data.names : null;
    if (names) plot.written.push(boxOf(this.corner));
    const gliding = this.glide?.underWay(plot, this.points);
    if (gliding) {
      const style = { radius: radiusOf(this.points, zoom), colours: category?.colours };
      drawDots(plot, gliding, category?.codes ?? frame.labels, style);
      plot.redraw();
    } else {
      this.glide = null;
      drawFrame(plot, this.points, frame, { overlays, axes: space.axes, run, names, category, chosen, zoom });
      this.rowNames.draw(frame, zoom);
    }
    plot.polygon(this.lasso, { fill: plot.theme.primary, alpha: 0.12 });
    plot.polygon(this.lasso, { stroke: plot.theme.primary, width: 2, dash: [6, 4] });

    const said = narrate(this, frame);
    write(this.phase, said.phase);
    write(this.words, said.words);
    write(this.cost, said.cost);
    write(this.moment, said.cost && momentOf(this));
    const beyond = run.focus ? " Fit also shows the far places, which are not covered." : "";
    write(this.caption, `${space.sentence}${beyond} ${overlays.Voronoi ? space.cellsSentence : ""}`.trim());
    this.toolbar.refresh();
  }
}

/** @type {(node: HTMLElement) => number[]} */
const boxOf = ({ offsetLeft: u, offsetTop: v, offsetWidth, offsetHeight }) => [u, v, u + offsetWidth, v + offsetHeight];

/** @type {(space: Space) => Points} */
function pointsOf(space) {
  const [n, stride] = space.flat.shape;
  return { ...space, xy: space.xy ?? space.flat, n, stride, candidates: candidatesOf(space) };
}

/** @type {(space: Space) => Points["candidates"]} */
function candidatesOf({ candidates }) {
  if (!candidates) return null;
  const sites = rowsOf(candidates.sites);
  return { ...candidates, sites, xy: sites.flatMap((site) => site.slice(0, 2)) };
}

export default component((root, send) => {
  /** @type {Stage | undefined} */
  let stage;
  return {
    /** @param {StageData} data */
    update(data) {
      if (stage) stage.update(data);
      else stage = new Stage(root, send, data);
    },
    close: () => stage?.close(),
  };
});
