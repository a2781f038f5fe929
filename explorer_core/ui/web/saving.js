// Saves any picture as a sharp PNG file, with its title above it and its legend and caption below.

import { colourOf, el, PALETTE } from "./kit.js";

/** @import { Plot } from "./plot.js" */
/** @typedef {{background: string, text: string, font: string}} Theme */
/** @typedef {{title: string, names?: string[], caption?: string}} Words `names` are the clusters'. */
/** @typedef {{text: string, font: string, u: number, v: number, cluster?: number}} Piece */

const SHARPNESS = 3; // pixels in the file to a pixel on the page
const MARGIN = 16;
const LEAST_WIDTH = 440; // so that a small chart's title does not become a column of words
const LINE = 24;
const DISC = 10; // the radius of a cluster's number in the legend
const LONGEST_NAME = 60;

/**
 * @param {Plot} plot
 * @param {Words} words
 */
export function savePlot(plot, words) {
  plot.setRatio(SHARPNESS);
  plot.paint();
  savePicture([plot.canvas], [plot.width, plot.height], plot.theme, words);
  plot.setRatio();
  plot.paint();
}

/**
 * @param {CanvasImageSource[]} layers From back to front, each of the picture's whole size.
 * @param {number[]} size In pixels of the page.
 * @param {Theme} theme
 * @param {Words} words
 */
export function savePicture(layers, [width, height], theme, { title, names = [], caption = "" }) {
  const canvas = el("canvas");
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const room = Math.max(width, LEAST_WIDTH);
  const page = new Flow(ctx, room);
  page.paragraph(title.split(" "), `600 18px ${theme.font}`);
  const top = page.skip(height + MARGIN) + MARGIN / 2;
  page.paragraph(names, `14px ${theme.font}`, true);
  page.paragraph(caption.split(" "), `13px ${theme.font}`);

  canvas.width = SHARPNESS * (room + 2 * MARGIN);
  canvas.height = SHARPNESS * (page.v + 2 * MARGIN);
  ctx.fillStyle = theme.background;
  ctx.fillRect(0, 0, canvas.width, canvas.height);
  ctx.scale(SHARPNESS, SHARPNESS);
  ctx.translate(MARGIN, MARGIN);
  for (const layer of layers) ctx.drawImage(layer, (room - width) / 2, top, width, height);
  for (const piece of page.pieces) drawPiece(ctx, piece, theme);
  canvas.toBlob((file) => file && download(file, title));
}

/** Pieces of text, laid out in lines from the top down. */
class Flow {
  v = 0;
  /** @type {Piece[]} */
  pieces = [];

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {number} room
   */
  constructor(ctx, room) {
    this.ctx = ctx;
    this.room = room;
  }

  /**
   * Leaves room, and gives the height at which that begins.
   * @param {number} height
   */
  skip(height) {
    this.v += height;
    return this.v - height;
  }

  /**
   * @param {string[]} texts Words, or the entries of a legend.
   * @param {string} font
   */
  paragraph(texts, font, isLegend = false) {
    this.ctx.font = font;
    /** @param {string} text */
    const widthOf = (text) => this.ctx.measureText(text).width;
    /** @type {Piece | undefined} */
    let last;
    for (const [j, whole] of texts.entries()) {
      const text = whole.length > LONGEST_NAME ? `${whole.slice(0, LONGEST_NAME - 1)}…` : whole;
      if (!text) continue;
      // Words join one piece a line, so that a right-to-left name of several words keeps their order.
      if (last && !isLegend && widthOf(`${last.text} ${text}`) <= this.room) {
        last.text += ` ${text}`;
        continue;
      }
      const indent = isLegend ? 2.6 * DISC : 0;
      const next = last && last.u + widthOf(last.text) + MARGIN + indent;
      const place =
        last && next && isLegend && next + widthOf(text) <= this.room
          ? { u: next, v: last.v }
          : { u: indent, v: this.skip(LINE) + LINE / 2 };
      last = { text, font, ...place, cluster: isLegend ? j : undefined };
      this.pieces.push(last);
    }
  }
}

/** @type {(ctx: CanvasRenderingContext2D, piece: Piece, theme: Theme) => void} */
function drawPiece(ctx, { text, font, u, v, cluster }, theme) {
  Object.assign(ctx, { font, fillStyle: theme.text, textAlign: "left", textBaseline: "middle" });
  ctx.fillText(text, u, v);
  if (cluster === undefined) return;
  const centre = u - 1.6 * DISC;
  ctx.fillStyle = colourOf(cluster);
  ctx.beginPath();
  ctx.arc(centre, v, DISC, 0, 2 * Math.PI);
  ctx.fill();
  const fillStyle = PALETTE.inks[cluster % PALETTE.inks.length];
  Object.assign(ctx, { font: `700 12px ${theme.font}`, fillStyle, textAlign: "center" });
  ctx.fillText(String(cluster + 1), centre, v + 1);
}

/**
 * Gives a plot a button that saves it, seen while the pointer or the focus is there.
 * @param {Plot} plot
 * @param {() => Words} words
 */
export function offerSaving(plot, words) {
  const attributes = { class: "save", title: "Save as PNG", "aria-label": "Save as PNG" };
  plot.node.append(el("button", { ...attributes, onclick: () => savePlot(plot, words()) }, "PNG"));
}

/** The page's own sentence, for a picture that has no title. */
export const pageHeadline = () => document.querySelector(".headline")?.textContent ?? "";

/** @type {(file: Blob, title: string) => void} */
function download(file, title) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"];
  const name = words.slice(0, 8).join("-").slice(0, LONGEST_NAME);
  const link = el("a", { href: URL.createObjectURL(file), download: `${name}.png` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
