// A canvas that shows a plane at equal scale on both axes, with the marks and the pointer handling that pictures share.

import { clamp, colourOf, el, PALETTE, themeOf } from "./kit.js";

/** @typedef {number[]} Place [x, y] in the plane; further coordinates are ignored. */
/** @typedef {number[]} Pixel [u, v] from the canvas's top left. */
/** @typedef {number[]} Box [x0, y0, x1, y1] in the plane. */
/** @typedef {{fill?: string, stroke?: string, width?: number, alpha?: number, dash?: number[]}} Style */
/** @typedef {{size?: number, weight?: number, colour?: string, align?: CanvasTextAlign, halo?: boolean, turn?: number, room?: number}} Lettering */
/**
 * @template [Result=void]
 * @typedef {(place: Place, pixel: Pixel, event: PointerEvent) => Result} Handler
 */
/**
 * @typedef {object} Gesture
 * @property {Handler} [drag]
 * @property {Handler} [release] Its event is a `pointercancel` if the browser took the pointer to scroll the page.
 * @property {boolean} [background] It began on nothing that can be held, so a finger that sets off up or down scrolls.
 */

const MOST_ARCS = 1200; // more points than this, drawn one by one, would cost frames
const SWIPE = 9; // pixels that a finger travels before its direction is known

export class Plot {
  width = 0;
  height = 0;
  ratio = 1; // device pixels to a pixel
  bounds = [-1, -1, 1, 1];
  margin = 24;
  headroom = 0; // pixels that `fit` keeps clear at the top, beyond the margin
  /** @type {Box[]} The pixels [left, top, right, bottom] of each upright text in this frame, so far. */
  written = [];
  x = 0; // the place in the middle
  y = 0;
  scale = 1; // pixels to a unit
  #frameRequest = 0;
  #fitted = "";
  /** @type {{image: ImageData, canvas: HTMLCanvasElement} | undefined} */
  #layer;

  /**
   * Put `plot.node` in the page and give it a height in CSS.
   * @param {(plot: Plot) => void} draw Paints one frame.
   */
  constructor(draw, label = "") {
    this.draw = draw;
    this.canvas = el("canvas", { role: "img", "aria-label": label });
    this.tipNode = el("div", { class: "tip", hidden: "" });
    this.node = el("div", { class: "plot" }, this.canvas, this.tipNode);
    Object.assign(this.node, { plot: this }); // browser tests find pixels through it
    this.ctx = contextOf(this.canvas);
    this.theme = themeOf(this.node);
    new ResizeObserver(() => this.resize()).observe(this.node);
  }

  resize() {
    if (!this.node.clientWidth || !this.node.clientHeight) return;
    this.width = this.node.clientWidth;
    this.height = this.node.clientHeight;
    this.setRatio();
    this.fit();
    this.paint(); // at once, or the cleared canvas would flash
  }

  /** This clears the canvas. */
  setRatio(ratio = Math.min(2, devicePixelRatio)) {
    this.ratio = ratio;
    this.canvas.width = Math.round(this.width * ratio);
    this.canvas.height = Math.round(this.height * ratio);
  }

  /** Show all of `bounds`, `margin` pixels clear of the edges. */
  fit(bounds = this.bounds, margin = this.margin) {
    const [x0, y0, x1, y1] = bounds;
    const height = this.height - this.headroom;
    const scale = Math.min((this.width - 2 * margin) / (x1 - x0), (height - 2 * margin) / (y1 - y0));
    this.bounds = bounds;
    this.margin = margin;
    this.x = (x0 + x1) / 2;
    this.scale = scale > 0 && scale < Infinity ? scale : 100;
    this.y = (y0 + y1) / 2 + this.headroom / 2 / this.scale;
    this.#fitted = String([this.x, this.y, this.scale]);
    this.redraw();
  }

  /** Whether the view is as `fit` left it. */
  get isFitted() {
    return this.#fitted === String([this.x, this.y, this.scale]);
  }

  /** @param {Place} place */
  toScreen([x, y]) {
    return [this.width / 2 + (x - this.x) * this.scale, this.height / 2 - (y - this.y) * this.scale];
  }

  /** @param {Pixel} pixel */
  toWorld([u, v]) {
    return [this.x + (u - this.width / 2) / this.scale, this.y - (v - this.height / 2) / this.scale];
  }

  /** The part of the plane in view. */
  get box() {
    return [...this.toWorld([0, this.height]), ...this.toWorld([this.width, 0])];
  }

  /** Ask for a new frame; many requests make one. */
  redraw() {
    this.#frameRequest ||= requestAnimationFrame(() => {
      this.#frameRequest = 0;
      this.paint();
    });
  }

  paint() {
    if (!this.width || !this.node.isConnected) return;
    this.theme = themeOf(this.node);
    this.ctx.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    this.ctx.globalAlpha = 1;
    this.ctx.fillStyle = this.theme.background;
    this.ctx.fillRect(0, 0, this.width, this.height);
    this.written = [];
    this.draw(this);
  }

  // Marks take places in the plane, and sizes in pixels.

  /**
   * @param {(ctx: CanvasRenderingContext2D) => void} trace
   * @param {Style} style
   */
  mark(trace, { fill, stroke, width = 1, alpha = 1, dash = [] }) {
    const { ctx } = this;
    ctx.beginPath();
    trace(ctx);
    ctx.globalAlpha = alpha;
    if (fill) {
      ctx.fillStyle = fill;
      ctx.fill();
    }
    if (stroke) {
      Object.assign(ctx, { strokeStyle: stroke, lineWidth: width, lineJoin: "round" });
      ctx.setLineDash(dash);
      ctx.stroke();
    }
    ctx.globalAlpha = 1;
  }

  /**
   * @param {Place[][]} lines
   * @param {Style} style
   */
  lines(lines, style) {
    this.mark((ctx) => {
      for (const line of lines) {
        line.forEach((at, i) => {
          const [u, v] = this.toScreen(at);
          if (i) ctx.lineTo(u, v);
          else ctx.moveTo(u, v);
        });
      }
    }, style);
  }

  /**
   * @param {Place[]} corners
   * @param {Style} style
   */
  polygon(corners, style) {
    if (corners.length) this.lines([[...corners, corners[0]]], style);
  }

  /**
   * @param {Place} at
   * @param {number} radius
   * @param {Style} style
   */
  disc(at, radius, style) {
    const [u, v] = this.toScreen(at);
    this.mark((ctx) => ctx.arc(u, v, radius, 0, 2 * Math.PI), style);
  }

  /**
   * @param {Place} at
   * @param {number} reach Half of a side.
   * @param {Style} style
   */
  square(at, reach, style) {
    const [u, v] = this.toScreen(at);
    this.mark((ctx) => ctx.roundRect(u - reach, v - reach, 2 * reach, 2 * reach, reach / 5), style);
  }

  /**
   * Text with a halo that keeps it legible over points. It shrinks to fit into `room` pixels.
   * @param {string} words
   * @param {Pixel} pixel
   * @param {Lettering} lettering
   */
  text(words, [u, v], lettering = {}) {
    const {
      size = 13,
      weight = 400,
      colour = this.theme.text,
      align = "center",
      halo = true,
      turn = 0,
      room,
    } = lettering;
    const { ctx } = this;
    ctx.save();
    ctx.translate(u, v);
    ctx.rotate(turn);
    ctx.setLineDash([]);
    Object.assign(ctx, { font: `${weight} ${size}px ${this.theme.font}`, textAlign: align, textBaseline: "middle" });
    Object.assign(ctx, { fillStyle: colour, strokeStyle: this.theme.background, lineWidth: 3, lineJoin: "round" });
    const { width } = ctx.measureText(words);
    const shrink = room ? Math.min(1, room / width) : 1;
    const left = u - shrink * width * (align === "left" ? 0 : align === "right" ? 1 : 0.5);
    if (!turn) this.written.push([left, v - size / 2, left + shrink * width, v + size / 2]);
    ctx.scale(shrink, shrink);
    if (halo) ctx.strokeText(words, 0, 0);
    ctx.fillText(words, 0, 0);
    ctx.restore();
  }

  /**
   * Cluster j's site: a disc in its colour that carries its number, or a square if it is `fixed`.
   * @param {Place} at
   * @param {number} j
   */
  site(at, j, radius = 13, fixed = false) {
    const shape = fixed ? "square" : "disc";
    this[shape](at, radius + 2, { fill: this.theme.background });
    this[shape](at, radius, { fill: colourOf(j), stroke: this.theme.text, width: 2 });
    const [u, v] = this.toScreen(at);
    const colour = PALETTE.inks[j % PALETTE.inks.length];
    this.text(String(j + 1), [u, v + 1], { size: radius * 1.2, weight: 700, colour, halo: false });
  }

  /**
   * Voronoi cells, tinted in their clusters' colours.
   * @param {Place[][]} cells
   */
  cells(cells, tint = 0.1) {
    if (tint) for (const [j, cell] of cells.entries()) this.polygon(cell, { fill: colourOf(j), alpha: tint });
    const borders = cells.map((cell) => [...cell, ...cell.slice(0, 1)]);
    this.lines(borders, { stroke: this.theme.text, alpha: 0.45, width: 1.25 });
  }

  /**
   * Points in colours[labels[i]]; grey for a label of −1 or no labels. A lower label hides a point, unless there are very many.
   * @param {ArrayLike<number>} flat Two numbers for each point.
   * @param {ArrayLike<number> | null} labels
   */
  points(flat, labels, { radius = 3.5, colours = PALETTE.clusters } = {}) {
    const n = flat.length / 2;
    const all = [PALETTE.muted, ...colours];
    /** @param {number} i */
    const index = (i) => (labels && labels[i] >= 0 ? 1 + (labels[i] % colours.length) : 0);
    if (n > MOST_ARCS) return this.#stamp(flat, radius, all, index);
    const style = { stroke: this.theme.background, width: 0.75, alpha: 0.9 };
    for (let i = 0; i < n; i++) {
      if (labels && labels[i] < -1) continue;
      this.disc([flat[2 * i], flat[2 * i + 1]], radius, { ...style, fill: all[index(i)] });
    }
  }

  /**
   * Many points, written straight into a clear layer of device pixels that is laid over the picture.
   * @param {ArrayLike<number>} flat
   * @param {number} radius
   * @param {string[]} colours
   * @param {(i: number) => number} index Which colour a point has.
   */
  #stamp(flat, radius, colours, index) {
    const { width, height } = this.canvas;
    if (this.#layer?.image.width !== width || this.#layer.image.height !== height) {
      this.#layer = { image: new ImageData(width, height), canvas: el("canvas", { width, height }) };
    }
    const { image, canvas } = this.#layer;
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    const reach = Math.round(radius * this.ratio);
    const brush = roundBrush(reach, width);
    const inks = Uint32Array.from(colours, (colour) => pixelOf(colour, 225));
    const scale = this.scale * this.ratio;
    const { x, y } = this;
    for (let i = 0, at = 0; at < flat.length; i++, at += 2) {
      const u = width / 2 + (flat[at] - x) * scale;
      const v = height / 2 - (flat[at + 1] - y) * scale;
      if (!(u >= reach && v >= reach && u < width - reach && v < height - reach)) continue;
      const centre = (v | 0) * width + (u | 0);
      const ink = inks[index(i)];
      for (let b = 0; b < brush.length; b++) pixels[centre + brush[b]] = ink;
    }
    contextOf(canvas).putImageData(image, 0, 0);
    this.ctx.drawImage(canvas, 0, 0, this.width, this.height);
  }

  /**
   * The axes' names, along the bottom and the left edge.
   * @param {string[]} names
   */
  axisNames([across, up], size = 13) {
    const { width, height } = this;
    this.text(across, [width / 2, height - 0.85 * size], { size, weight: 600, room: width - size });
    this.text(up, [0.9 * size, height / 2], { size, weight: 600, turn: -Math.PI / 2, room: height - 3.5 * size });
  }

  /**
   * Show text beside a pixel, or hide it. Its first line is bold.
   * @param {string} words
   * @param {Pixel} pixel
   */
  tip(words, [u, v] = []) {
    this.tipNode.hidden = !words;
    if (!words) return;
    this.tipNode.textContent = words;
    const { offsetWidth: w, offsetHeight: h } = this.tipNode;
    this.tipNode.style.left = `${Math.max(2, u + 14 + w < this.width ? u + 14 : u - 14 - w)}px`;
    this.tipNode.style.top = `${clamp(v - h / 2, 2, this.height - h - 2)}px`;
  }

  /** @param {MouseEvent} event */
  pixelOfEvent(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /**
   * Mouse, pen and touch alike. `press` may return a gesture to follow that pointer; `hover` gets null when the
   * pointer leaves.
   * @param {{press?: Handler<Gesture | null>, hover?: (place: Place | null, pixel: Pixel, event: PointerEvent) => void}} handlers
   */
  listen({ press, hover }) {
    /** @type {<Result>(handler: Handler<Result> | undefined, event: PointerEvent) => Result | undefined} */
    const call = (handler, event) => {
      const pixel = this.pixelOfEvent(event);
      return handler?.(this.toWorld(pixel), pixel, event);
    };
    /** @type {{gesture: Gesture, id: number, mayScrollFrom: Pixel | null} | null} */
    let held = null;
    this.canvas.onpointerdown = (event) => {
      if (held || event.button) return;
      const gesture = call(press, event);
      if (!gesture) return;
      const mayScroll = gesture.background && event.pointerType === "touch";
      held = { gesture, id: event.pointerId, mayScrollFrom: mayScroll ? this.pixelOfEvent(event) : null };
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      if (!held) return call(hover, event);
      if (held.id !== event.pointerId) return;
      if (held.mayScrollFrom && !isSideways(held.mayScrollFrom, this.pixelOfEvent(event))) return;
      held.mayScrollFrom = null;
      call(held.gesture.drag, event);
    };
    // The canvas's `touch-action` lets the page scroll. A finger that holds something refuses that, and a pen always.
    /** @param {TouchEvent} event */
    const refuseScrolling = (event) => held && !held.mayScrollFrom && event.cancelable && event.preventDefault();
    this.canvas.addEventListener("touchstart", refuseScrolling, { passive: false });
    this.canvas.onpointerenter = (event) => {
      this.canvas.style.touchAction = event.pointerType === "pen" ? "none" : "";
    };
    /** @param {PointerEvent} event */
    const release = (event) => {
      if (held?.id !== event.pointerId) return;
      const { gesture } = held;
      held = null;
      call(gesture.release, event);
    };
    this.canvas.onpointerup = release;
    this.canvas.onpointercancel = release;
    this.canvas.onpointerleave = (event) => {
      if (event.pointerType !== "touch") hover?.(null, this.pixelOfEvent(event), event);
    };
  }
}

/** @type {(from: Pixel, to: Pixel) => boolean} */
const isSideways = (from, to) => Math.abs(to[0] - from[0]) > Math.max(SWIPE, Math.abs(to[1] - from[1]));

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * The offsets of a disc's pixels from its centre, in an image of this width.
 * @param {number} reach
 * @param {number} width
 */
function roundBrush(reach, width) {
  const radius = reach + 0.3; // or single pixels would stick out on four sides
  const offsets = [];
  for (let v = -reach; v <= reach; v++) {
    for (let u = -reach; u <= reach; u++) if (u * u + v * v <= radius * radius) offsets.push(v * width + u);
  }
  return offsets;
}

/**
 * The smallest box around points that are two numbers each.
 * @param {ArrayLike<number>} flat
 * @returns {Box}
 */
export function boundsOf(flat) {
  let [x0, y0, x1, y1] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 0; at < flat.length; at += 2) {
    x0 = Math.min(x0, flat[at]);
    x1 = Math.max(x1, flat[at]);
    y0 = Math.min(y0, flat[at + 1]);
    y1 = Math.max(y1, flat[at + 1]);
  }
  return [x0, y0, x1, y1];
}

/**
 * @param {string} hex
 * @param {number} alpha From 0 to 255.
 */
export function pixelOf(hex, alpha) {
  const [r, g, b] = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  return ((alpha << 24) | (b << 16) | (g << 8) | r) >>> 0;
}
