// The stage's buttons: tools and overlays above the picture, zoom and PNG in its corner.

import { el } from "../kit.js";
import { pageHeadline, savePlot } from "../saving.js";
import { KEYS, ZOOM_STEP, zoomBy } from "./input.js";
import { MOST_LINES } from "./picture.js";

/** @import { Stage } from "../stage.js" */
/** @import { Overlays } from "./picture.js" */
/** @typedef {keyof typeof TOOLS} Tool */

export const TOOLS = {
  Sites: "Drag a site. Click to add or remove one.",
  Pin: "Click a site to keep it where it is, or to set it free.",
  Lasso: "Draw around points to leave them out. Undo brings them back.",
  Paint: "Click or drag to add points.",
  Move: "Drag a point.",
  Erase: "Drag over points to erase them.",
};
export const BRUSHES = ["Paint", "Move", "Erase"];
const OVERLAYS = {
  Voronoi: "Each site's cell",
  Delaunay: "Join sites whose cells touch",
  Residuals: `Join points to their sites (${MOST_LINES} at most)`,
  Circles: "The ball that each site covers",
};

let unfolded = false; // here and not in a Toolbar, so that it outlasts a visit to another page

export class Toolbar {
  /** @type {Tool} */
  tool = "Sites";

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    /** @type {(name: string, title: string, act: () => void) => HTMLButtonElement} */
    const button = (name, title, act) => {
      const node = el("button", { title, onclick: act }, name);
      node.addEventListener("click", () => stage.plot.redraw());
      return node;
    };
    this.tools = namesOf(TOOLS).map((name) =>
      button(name, TOOLS[name], () => {
        this.tool = name;
      }),
    );
    this.switches = namesOf(OVERLAYS).map((name) =>
      button(name, OVERLAYS[name], () => {
        stage.data.overlays[name] = !this.overlays[name];
        stage.editor.postOverlays();
      }),
    );
    this.undo = button("Undo", "Ctrl + Z", () => stage.editor.undo());
    this.clear = button("Clear", "Start a drawing with no points", () => {
      this.tool = "Paint";
      stage.editor.clear();
    });
    this.fit = button("Fit", "Fit all points", () => stage.fit());
    this.fit.ariaLabel = this.fit.title;
    this.fold = button("Tools", "Move or pin sites, draw cells and lines", () => {
      unfolded = !unfolded;
    });
    this.node = el(
      "div",
      { class: "bar" },
      el("div", { class: "joined", role: "group", "aria-label": "Tool" }, ...this.tools),
      this.undo,
      this.clear,
      el("span", { class: "spring" }),
      el("div", { class: "joined", role: "group", "aria-label": "Overlays" }, ...this.switches),
    );
  }

  takeLasso() {
    if (this.stage.editor.drawing) return; // which has Erase
    this.tool = "Lasso";
    unfolded = true;
    this.stage.plot.redraw();
  }

  /** @param {string} tool */
  #offersTool(tool) {
    const { data, editor } = this.stage;
    if (tool === "Lasso")
      return this.tool === tool || (!editor.drawing && (data.mode === "result" || !!data.space.map));
    return BRUSHES.includes(tool) ? data.run.paintable : tool !== "Pin" || data.run.pinnable;
  }

  get open() {
    const { mode } = this.stage.data;
    return mode === "lesson" || (mode === "result" && unfolded);
  }

  /** @returns {Overlays} */
  get overlays() {
    const { mode, cellsAgree, space } = this.stage.data;
    const Residuals = space.byTable; // with no cells, lines show who goes where
    const cells = cellsAgree && !this.stage.data.run.objective.radius; // which would hide the circles
    const usual = { Voronoi: cells, Delaunay: cells && mode === "lesson", Residuals, Circles: true };
    const wanted = this.open ? { ...usual, ...this.stage.data.overlays } : usual;
    for (const name of namesOf(OVERLAYS)) wanted[name] &&= this.#offers(name);
    return wanted;
  }

  /**
   * Whether this overlay would be true of the problem.
   * @param {keyof Overlays} name
   */
  #offers(name) {
    const { space, run } = this.stage.data;
    const measurable = !space.byTable && !space.warped;
    return {
      Voronoi: measurable && Boolean(run.offsets || !run.moves),
      Delaunay: measurable && !space.onGlobe && !run.moves,
      Residuals: true,
      Circles: measurable && (run.objective.combine === "max" || Boolean(run.objective.radius && !space.single)),
    }[name];
  }

  /** This runs at every frame, so it leaves alone what is right already. */
  refresh() {
    const { data, editor, plot } = this.stage;
    const { overlays } = this;
    this.node.toggleAttribute("hidden", !this.open);
    this.fold.toggleAttribute("hidden", data.mode !== "result");
    setPressed(this.fold, this.open);
    for (const button of this.tools) {
      setPressed(button, button.textContent === this.tool);
      button.toggleAttribute("hidden", !this.#offersTool(button.textContent));
    }
    for (const [i, name] of namesOf(OVERLAYS).entries()) {
      setPressed(this.switches[i], overlays[name]);
      this.switches[i].toggleAttribute("hidden", !this.#offers(name));
    }
    this.undo.toggleAttribute("hidden", !editor.history.length && !BRUSHES.includes(this.tool));
    this.undo.toggleAttribute("disabled", !editor.history.length);
    this.fit.toggleAttribute("hidden", plot.isFitted && !data.run.focus && !editor.drawing);
    this.clear.toggleAttribute("hidden", !BRUSHES.includes(this.tool));
    this.clear.toggleAttribute("disabled", editor.returning);
  }
}

/** @param {Stage} stage */
export function cornerButtons(stage) {
  const { plot } = stage;
  /** @type {(sign: string, label: string, onclick: () => void) => HTMLElement} */
  const button = (sign, label, onclick) => el("button", { "aria-label": label, title: label, onclick }, sign);
  const showKeys = () => plot.tip(plot.tipNode.hidden ? ["Keys", ...KEYS].join("\n") : "", [plot.width - 10, 170]);
  return el(
    "div",
    { class: "corner extra" },
    stage.toolbar.fit, // first, so that the others keep their places when it appears
    button("+", "Zoom in", () => zoomBy(plot, ZOOM_STEP)),
    button("−", "Zoom out", () => zoomBy(plot, 1 / ZOOM_STEP)),
    button("PNG", "Save as PNG", () => saveResult(stage)),
    button("?", "Keys", showKeys),
  );
}

/**
 * Saves the end of the run, whichever frame is showing, and leaves the player where it was.
 * @param {Stage} stage
 */
function saveResult(stage) {
  const { player, plot, data } = stage;
  const { position } = player;
  // With sites placed by hand, the page's headline is about where they began.
  const title = data.run.byHand ? "Where Lloyd's loop ends from your sites" : pageHeadline();
  player.position = player.run.beats;
  stage.glide = null;
  savePlot(plot, { title, names: data.names, caption: stage.caption.textContent ?? "" });
  player.position = position;
  plot.paint();
}

/** @type {(button: HTMLElement, on: boolean) => void} */
function setPressed(button, on) {
  if (button.ariaPressed !== String(on)) button.ariaPressed = String(on);
}

/**
 * @template {string} Name
 * @param {Record<Name, string>} hints
 */
const namesOf = (hints) => /** @type {Name[]} */ (Object.keys(hints));
