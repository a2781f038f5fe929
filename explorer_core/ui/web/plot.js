// @ts-nocheck
// A canvas that shows a plane at equal scale on both axes, with the marks and the pointer handling that pictures share.

import { clamp, colourOf, el, PALETTE, themeOf } from "./kit.js";

export class Plot {
  /** `draw(plot)` paints one frame. Put `plot.node` in the page and give it a height in CSS. */
  constructor(draw, label = "") {
    this.canvas = el("canvas", { role: "img", "aria-label": label });
    this.tipNode = el("div", { class: "tip", hidden: "" });
    this.node = el("div", { class: "plot" }, this.canvas, this.tipNode);
    this.node.plot = this; // browser tests find pixels through it
    this.ctx = this.canvas.getContext("2d");
    Object.assign(this, { draw, width: 0, height: 0, bounds: [-1, -1, 1, 1], margin: 24, x: 0, y: 0, scale: 1 });
    new ResizeObserver(() => this.resize()).observe(this.node);
  }

  resize() {
    if (!this.node.clientWidth || !this.node.clientHeight) return;
    [this.width, this.height, this.ratio] = [this.node.clientWidth, this.node.clientHeight, Math.min(2, devicePixelRatio)];
    this.canvas.width = Math.round(this.width * this.ratio);
    this.canvas.height = Math.round(this.height * this.ratio);
    this.fit();
    this.paint(); // at once, or the cleared canvas would flash
  }

  /** Show all of bounds = [x0, y0, x1, y1], `margin` pixels clear of the edges. */
  fit(bounds = this.bounds, margin = this.margin) {
    const [x0, y0, x1, y1] = bounds;
    const scale = Math.min((this.width - 2 * margin) / (x1 - x0), (this.height - 2 * margin) / (y1 - y0));
    Object.assign(this, { bounds, margin, x: (x0 + x1) / 2, y: (y0 + y1) / 2 });
    this.scale = scale > 0 && scale < Infinity ? scale : 100;
    this.redraw();
  }

  toScreen([x, y]) { return [this.width / 2 + (x - this.x) * this.scale, this.height / 2 - (y - this.y) * this.scale]; }
  toWorld([u, v]) { return [this.x + (u - this.width / 2) / this.scale, this.y - (v - this.height / 2) / this.scale]; }

  /** The part of the plane in view, as [x0, y0, x1, y1]. */
  get box() { return [...this.toWorld([0, this.height]), ...this.toWorld([this.width, 0])]; }

  /** Ask for a new frame; many requests make one. */
  redraw() {
    this.waiting ||= requestAnimationFrame(() => { this.waiting = 0; this.paint(); });
  }

  paint() {
    if (!this.width || !this.node.isConnected) return;
    this.theme = themeOf(this.node);
    this.ctx.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    this.ctx.globalAlpha = 1;
    this.ctx.fillStyle = this.theme.background;
    this.ctx.fillRect(0, 0, this.width, this.height);
    this.draw(this);
  }

  // Marks take places in the plane, sizes in pixels, and a style of {fill, stroke, width, alpha, dash}.

  mark(trace, { fill, stroke, width = 1, alpha = 1, dash = [] }) {
    const { ctx } = this;
    ctx.beginPath();
    trace(ctx);
    ctx.globalAlpha = alpha;
    if (fill) { ctx.fillStyle = fill; ctx.fill(); }
    if (stroke) {
      Object.assign(ctx, { strokeStyle: stroke, lineWidth: width, lineJoin: "round" });
      ctx.setLineDash(dash);
      ctx.stroke();
    }
    ctx.globalAlpha = 1;
  }

  /** Each line is a list of places. */
  lines(lines, style) {
    this.mark((ctx) => {
      for (const line of lines) line.forEach((at, i) => (i ? ctx.lineTo(...this.toScreen(at)) : ctx.moveTo(...this.toScreen(at))));
    }, style);
  }

  polygon(corners, style) { if (corners.length) this.lines([[...corners, corners[0]]], style); }
  disc(at, radius, style) { this.mark((ctx) => ctx.arc(...this.toScreen(at), radius, 0, 2 * Math.PI), style); }

  /** Text at a pixel, with a halo that keeps it legible over points. */
  text(words, [u, v], { size = 13, weight = 400, colour = this.theme.text, align = "center", halo = true, turn = 0 } = {}) {
    const { ctx } = this;
    ctx.save();
    ctx.translate(u, v);
    ctx.rotate(turn);
    ctx.setLineDash([]);
    Object.assign(ctx, { font: `${weight} ${size}px ${this.theme.font}`, textAlign: align, textBaseline: "middle" });
    Object.assign(ctx, { fillStyle: colour, strokeStyle: this.theme.background, lineWidth: 3, lineJoin: "round" });
    if (halo) ctx.strokeText(words, 0, 0);
    ctx.fillText(words, 0, 0);
    ctx.restore();
  }

  /** Cluster j's site: a disc in its colour that carries its number. */
  site(at, j, radius = 13) {
    this.disc(at, radius + 2, { fill: this.theme.background });
    this.disc(at, radius, { fill: colourOf(j), stroke: this.theme.text, width: 2 });
    const [u, v] = this.toScreen(at);
    this.text(String(j + 1), [u, v + 1], { size: radius * 1.2, weight: 700, colour: PALETTE.inks[j % PALETTE.inks.length], halo: false });
  }

  /** Voronoi cells, tinted in their clusters' colours. */
  cells(cells, tint = 0.1) {
    if (tint) cells.forEach((cell, j) => this.polygon(cell, { fill: colourOf(j), alpha: tint }));
    this.lines(cells.map((cell) => [...cell, ...cell.slice(0, 1)]), { stroke: this.theme.text, alpha: 0.45, width: 1.25 });
  }

  /** Points, `stride` numbers each with x and y first, in colours[labels[i]]; grey for a label of −1 or no labels. */
  points(flat, labels, { stride = 2, radius = 3.5, colours = PALETTE.clusters } = {}) {
    const n = flat.length / stride, all = [PALETTE.muted, ...colours];
    const index = (i) => (labels && labels[i] >= 0 ? 1 + (labels[i] % colours.length) : 0);
    if (n > 1200) return this.stamp(flat, stride, radius, all, index);
    const style = { stroke: this.theme.background, width: 0.75, alpha: 0.9 };
    for (let i = 0; i < n; i++) this.disc([flat[i * stride], flat[i * stride + 1]], radius, { ...style, fill: all[index(i)] });
  }

  /** Thousands of arcs are too slow for a frame, so many points are written straight into pixels. */
  stamp(flat, stride, radius, colours, index) {
    this.pixels((pixels, width, height) => {
      const reach = Math.round(radius * this.ratio), r = reach + 0.3, brush = [], inks = Uint32Array.from(colours, (c) => pixelOf(c, 225));
      for (let v = -reach; v <= reach; v++) for (let u = -reach; u <= reach; u++) if (u * u + v * v <= r * r) brush.push(v * width + u);
      const scale = this.scale * this.ratio, { x, y } = this;
      for (let i = 0, at = 0; at < flat.length; i++, at += stride) {
        const u = width / 2 + (flat[at] - x) * scale, v = height / 2 - (flat[at + 1] - y) * scale;
        if (!(u >= reach && v >= reach && u < width - reach && v < height - reach)) continue;
        const centre = (v | 0) * width + (u | 0), ink = inks[index(i)];
        for (let b = 0; b < brush.length; b++) pixels[centre + brush[b]] = ink;
      }
    });
  }

  /** Let `write(pixels, width, height)` fill a clear layer of device pixels, and lay it over the picture. */
  pixels(write) {
    const { width, height } = this.canvas;
    if (this.image?.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
      this.layer = Object.assign(el("canvas"), { width, height });
    }
    write(new Uint32Array(this.image.data.buffer).fill(0), width, height);
    this.layer.getContext("2d").putImageData(this.image, 0, 0);
    this.ctx.drawImage(this.layer, 0, 0, this.width, this.height);
  }

  /** The axes' names, along the bottom and the left edge. */
  axisNames([across, up], size = 13) {
    this.text(across, [this.width / 2, this.height - 0.85 * size], { size, weight: 600 });
    this.text(up, [0.9 * size, this.height / 2], { size, weight: 600, turn: -Math.PI / 2 });
  }

  /** Show text beside a pixel, or hide it. Its first line is bold. */
  tip(words, [u, v] = []) {
    this.tipNode.hidden = !words;
    if (!words) return;
    this.tipNode.textContent = words;
    const { offsetWidth: w, offsetHeight: h } = this.tipNode;
    this.tipNode.style.left = `${Math.max(2, u + 14 + w < this.width ? u + 14 : u - 14 - w)}px`;
    this.tipNode.style.top = `${clamp(v - h / 2, 2, this.height - h - 2)}px`;
  }

  pixelOfEvent(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /**
   * Mouse, pen and touch alike. Handlers get (place, pixel, event). `press` may return {drag, release} to follow
   * that pointer; `hover` gets null when the pointer leaves.
   */
  listen({ press, hover }) {
    const call = (handler, event) => {
      const pixel = this.pixelOfEvent(event);
      return handler?.(this.toWorld(pixel), pixel, event);
    };
    let held = null;
    this.canvas.onpointerdown = (event) => {
      if (held || event.button) return;
      const gesture = call(press, event);
      if (!gesture) return;
      held = { gesture, id: event.pointerId };
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      if (!held) call(hover, event);
      else if (held.id === event.pointerId) call(held.gesture.drag, event);
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = (event) => {
      if (held?.id !== event.pointerId) return;
      const { gesture } = held;
      held = null;
      call(gesture.release, event);
    };
    this.canvas.onpointerleave = (event) => event.pointerType !== "touch" && hover?.(null);
  }
}

/** The smallest box around points that are `stride` numbers each. */
export function boundsOf(flat, stride = 2) {
  let [x0, y0, x1, y1] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 0; at < flat.length; at += stride) {
    x0 = Math.min(x0, flat[at]); x1 = Math.max(x1, flat[at]);
    y0 = Math.min(y0, flat[at + 1]); y1 = Math.max(y1, flat[at + 1]);
  }
  return [x0, y0, x1, y1];
}

const channelsOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

export function pixelOf(hex, alpha) {
  const [r, g, b] = channelsOf(hex);
  return ((alpha << 24) | (b << 16) | (g << 8) | r) >>> 0;
}
