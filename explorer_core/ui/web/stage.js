// @ts-nocheck
// The stage: a run of Lloyd's loop to play, and a picture to take in hand. ui/stage.py feeds it.

import { component, el, formatNumber, reducedMotion } from "./kit.js";
import { boundsOf, Plot } from "./plot.js";
import { Hands } from "./stage/hands.js";
import { KEYS, listenToPointer, takeKey, zoomBy } from "./stage/input.js";
import { drawFrame, MOST_LINES } from "./stage/picture.js";
import { Player } from "./stage/player.js";
import { Run } from "./stage/run.js";

const TOOLS = {
  Sites: "Drag a site. Click to add or remove one.",
  Paint: "Click or drag to add points.",
  Move: "Drag a point.",
  Erase: "Drag over points to erase them.",
};
// Outside the class, so that the choice outlasts a visit to another page.
const OVERLAYS = { Voronoi: true, Delaunay: true, Residuals: false, Circles: true };

class Stage {
  constructor(root, send) {
    Object.assign(this, { node: root, tool: "Sites", chosen: -1, pressed: false, deferred: null });
    this.plot = new Plot(() => this.draw(), "The points, coloured by cluster, and their numbered sites");
    this.player = new Player(() => this.plot.redraw());
    this.hands = new Hands(this, send);
    root.stage = this; // browser tests and benchmarks read it
    root.className = "stage";
    root.append(this.toolbar(), this.statusLine(), this.plot.node, this.player.node, (this.caption = el("div", { class: "small" })));
    this.plot.node.append(this.corner());
    listenToPointer(this);
    this.onKey = (event) => root.isConnected && takeKey(this, event) && event.preventDefault();
  }

  toolbar() {
    const button = (name, title, act) => el("button", { title, onclick: () => { act(); this.plot.redraw(); } }, name);
    this.toolButtons = Object.entries(TOOLS).map(([name, hint]) => button(name, hint, () => (this.tool = name)));
    const hints = { Voronoi: "Each site's cell", Delaunay: "Join sites whose cells touch", Residuals: `Join points to their sites (${MOST_LINES} at most)`, Circles: "The ball that covers each cluster" };
    this.overlayButtons = Object.keys(OVERLAYS).map((name) => button(name, hints[name], () => (OVERLAYS[name] = !OVERLAYS[name])));
    this.undoButton = button("Undo", "Ctrl + Z", () => this.hands.undo());
    this.clearButton = button("Clear", "Start a drawing with no points", () => { this.tool = "Paint"; this.hands.clear(); });
    return el("div", { class: "bar extra" },
      el("div", { class: "joined", role: "group", "aria-label": "Tool" }, ...this.toolButtons), this.undoButton, this.clearButton,
      el("span", { class: "spring" }), el("div", { class: "joined", role: "group", "aria-label": "Overlays" }, ...this.overlayButtons));
  }

  statusLine() {
    [this.phase, this.words, this.cost] = [el("b", { class: "phase" }), el("span", { class: "words" }), el("b", { class: "cost number" })];
    return el("div", { class: "status" }, this.phase, this.words, this.cost);
  }

  corner() {
    const { plot } = this, button = (sign, label, onclick) => el("button", { "aria-label": label, title: label, onclick }, sign);
    const save = () => plot.canvas.toBlob((blob) => {
      const link = el("a", { href: URL.createObjectURL(blob), download: "clustering.png" });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    });
    return el("div", { class: "corner extra" },
      button("+", "Zoom in", () => zoomBy(plot, 1.4)), button("−", "Zoom out", () => zoomBy(plot, 1 / 1.4)),
      button("Fit", "Fit all points", () => plot.fit()), button("PNG", "Save as PNG", save),
      button("?", "Keys", () => plot.tip(plot.tipNode.hidden ? ["Keys", ...KEYS].join("\n") : "", [plot.width - 10, 170])));
  }

  update(data) {
    document.addEventListener("keydown", this.onKey);
    if (this.pressed) return void (this.deferred = data);
    const old = this.data, answer = this.hands.awaited, newSpace = data.space.id !== old?.space.id;
    this.data = data;
    this.tool = data.presenting ? null : this.tool;
    this.node.classList.toggle("presenting", data.presenting);
    this.caption.textContent = data.space.sentence;
    this.plot.redraw();
    if (!answer && !newSpace && data.run.id === old.run.id) return;

    const { flat, xy, about, single, weight } = data.space, [n, stride] = flat.shape, wanted = this.player.wanted;
    this.points = { flat, xy: xy ?? flat, n, stride, about, single, weight, sampled: weight > 1 };
    this.hands.accept(data);
    const run = new Run(data.run, this.points), before = this.player.run;
    if (newSpace) this.plot.bounds = boundsOf(this.points.xy);
    if (newSpace && !(answer && data.space.drawing)) this.plot.fit(this.plot.bounds, data.presenting ? 58 : 46);
    if (!answer) Object.assign(this, { chosen: -1, tool: this.tool && "Sites" });

    const carriesOn = before?.key === run.key && before.costs.every((cost, s) => cost === run.costs[s]);
    if (run.byHand) this.player.load(run, 2, wanted);
    else if (answer || reducedMotion()) this.player.load(run, run.beats, false);
    else if (carriesOn) this.player.load(run, this.player.position, run.beats > before.beats || this.player.playing);
    else this.player.load(run, 0, true);
  }

  /** Data that came in the middle of a gesture is out of date if that gesture changed anything. */
  released(changed) {
    const { deferred } = this;
    Object.assign(this, { pressed: false, deferred: null });
    if (deferred && !changed) this.update(deferred);
  }

  close() { document.removeEventListener("keydown", this.onKey); }

  get category() { return this.hands.painted ? null : this.data.category; }

  frame() {
    const { position, run } = this.player;
    if (this.hands.draft) return this.hands.draft;
    if (this.framed?.run !== run || this.framed.position !== position) {
      this.framed = { run, position, frame: run.frameAt(reducedMotion() ? Math.ceil(position) : position) };
    }
    return this.framed.frame;
  }

  draw() {
    if (!this.data) return;
    const frame = this.frame(), { run, space, presenting } = this.data, circles = run.objective.combine === "max";
    const overlays = presenting ? { Voronoi: true, Circles: circles } : { ...OVERLAYS, Circles: OVERLAYS.Circles && circles };
    drawFrame(this.plot, this.points, frame, { overlays, axes: space.axes, category: this.category, chosen: this.chosen, zoom: presenting ? 1.3 : 1 });

    const [phase, words] = this.saying(frame), write = (node, text) => node.textContent === text || (node.textContent = text);
    write(this.phase, phase);
    write(this.words, words);
    write(this.cost, frame.cost === null || !this.points.n ? "" : `${frame.estimated ? "Estimated cost" : "Cost"} ${formatNumber(frame.cost)}`);
    const press = (button, on) => button.ariaPressed === String(on) || (button.ariaPressed = on);
    for (const button of this.toolButtons) press(button, button.textContent === this.tool);
    for (const button of this.overlayButtons) press(button, OVERLAYS[button.textContent]);
    this.overlayButtons.at(-1).toggleAttribute("hidden", !circles);
    this.undoButton.toggleAttribute("disabled", !this.hands.history.length);
    this.clearButton.toggleAttribute("hidden", this.tool === "Sites");
  }

  saying(frame) {
    const { hands, player, tool } = this, { best, k } = this.data.run;
    if (this.points.n < frame.sites.length) return ["Paint", `Paint ${frame.sites.length - this.points.n} more to cluster them. Undo brings the old points back.`];
    if (tool && tool !== "Sites" && !player.playing) {
      return [tool, `${TOOLS[tool]}${hands.drawing ? "" : " This works on a flat copy: your data stays as it is."}`];
    }
    if (hands.draft || (hands.byHand && player.position === 2 && player.run.beats > 2)) {
      const comparable = best > 0 && frame.sites.length === k && !hands.painted && !frame.estimated;
      const above = comparable ? `${formatNumber(Math.abs(100 * (frame.cost / best - 1)), 2)}% ${frame.cost < best ? "below" : "above"} the best found. ` : "";
      return ["Your sites", `${Math.abs(frame.cost - best) > 1e-9 * best ? above : ""}Play runs Lloyd from here.`];
    }
    return [frame.phase, frame.phase === "Done" && tool ? `${frame.words} ${TOOLS.Sites}` : frame.words];
  }
}

export default component((root, send) => new Stage(root, send));
