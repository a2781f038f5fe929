// The base map: the sea, coasts and borders, and a scale bar.

import { el, formatNumber, PALETTE, roundTicks } from "../kit.js";
import { kmBetween } from "./globe.js";

/** @import { Plot } from "../plot.js" */
/** @import { MapData } from "./types.js" */

const SEA = "#6f8fae";
const BAR_SHARE = 0.2; // of the picture's width, about

/** @type {WeakMap<MapData, {view: string, canvas: HTMLCanvasElement}>} */
const layers = new WeakMap();

/**
 * Lay the sea and the outlines over what is drawn. Cells stay clear on land, show faintly at sea, and end at the rim.
 * The layer is drawn again only when the view or the theme changes.
 * @type {(plot: Plot, map: MapData) => void}
 */
export function drawBasemap(plot, map) {
  const { width, height } = plot.canvas;
  const view = String([plot.box, width, height, plot.theme.background]);
  const layer = layers.get(map) ?? { view: "", canvas: el("canvas") };
  layers.set(map, layer);
  if (layer.view !== view) {
    layer.view = view;
    Object.assign(layer.canvas, { width, height });
    paintLayer(/** @type {CanvasRenderingContext2D} */ (layer.canvas.getContext("2d")), plot, map);
  }
  plot.ctx.drawImage(layer.canvas, 0, 0, plot.width, plot.height);
}

/** @type {(ctx: CanvasRenderingContext2D, plot: Plot, map: MapData) => void} */
function paintLayer(ctx, plot, map) {
  const { background } = plot.theme;
  const [rim, shores, borders, states] = [map.rim, map.shores, map.borders, map.states].map((xy) => pathOf(plot, xy));
  /** @type {(path: Path2D, fillStyle: string, globalAlpha: number, mode?: GlobalCompositeOperation) => void} */
  const fill = (path, fillStyle, globalAlpha, mode = "source-over") => {
    Object.assign(ctx, { fillStyle, globalAlpha, globalCompositeOperation: mode });
    ctx.fill(path);
  };
  /** @type {(path: Path2D, globalAlpha: number) => void} */
  const stroke = (path, globalAlpha) => {
    Object.assign(ctx, { strokeStyle: PALETTE.muted, globalAlpha, globalCompositeOperation: "source-over" });
    ctx.stroke(path);
  };
  ctx.scale(plot.ratio, plot.ratio);
  ctx.lineJoin = "bevel";
  ctx.fillStyle = background;
  ctx.fillRect(0, 0, plot.width, plot.height);
  fill(rim, background, 1, "destination-out");
  if (!map.shores.length) return;
  fill(rim, background, 0.8);
  fill(rim, SEA, 0.16);
  fill(shores, background, 1, "destination-out");
  stroke(states, 0.3);
  stroke(borders, 0.8);
  stroke(shores, 0.65);
  stroke(rim, 0.65);
}

/**
 * @param {Plot} plot
 * @param {ArrayLike<number>} xy Two numbers for each corner, and NaN between lines.
 */
function pathOf(plot, xy) {
  const path = new Path2D();
  for (let at = 0; at < xy.length; at += 2) {
    if (Number.isNaN(xy[at])) continue;
    const [u, v] = plot.toScreen([xy[at], xy[at + 1]]);
    if (at && !Number.isNaN(xy[at - 2])) path.lineTo(u, v);
    else path.moveTo(u, v);
  }
  return path;
}

/**
 * Draw a scale bar, which is true from west to east in the middle of the picture.
 * @param {Plot} plot
 * @param {MapData} map
 * @param {number} size Of the type, in pixels.
 */
export function drawScaleBar(plot, map, size) {
  const perPixel = kmBetween(map, [plot.x, plot.y], [plot.x + 1 / plot.scale, plot.y]) / map.kmPerUnit;
  const [length] = roundTicks(perPixel, 3 * BAR_SHARE * plot.width * perPixel, 4);
  if (!(perPixel > 1e-9)) return; // the middle is off the map
  const left = 1.2 * size;
  const right = left + length / perPixel;
  const base = plot.height - 1.2 * size;
  const corners = [left, left, right, right].map((u, i) => plot.toWorld([u, i % 3 ? base : base - size / 2]));
  plot.lines([corners], { stroke: plot.theme.text, width: size / 8 });
  const words = `${formatNumber(length)} ${map.unit}${map.wholeWorld ? " at the centre" : ""}`;
  plot.text(words, [left + size / 2, base - 0.8 * size], { size, align: "left" });
}
