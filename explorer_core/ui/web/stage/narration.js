// The line above the picture: what is happening, and what it costs.

import { formatNumber } from "../kit.js";
import { TOOLS } from "./toolbar.js";

/** @import { Stage } from "../stage.js" */
/** @import { Frame } from "./types.js" */

/**
 * @param {Stage} stage
 * @param {Frame} frame
 * @returns {{phase: string, words: string, cost: string}}
 */
export function narrate(stage, frame) {
  const { hands, player, tool, points, data } = stage;
  const label = frame.estimated ? "Estimated cost" : "Cost";
  const cost = frame.cost === null || !points.n ? "" : `${label} ${formatNumber(frame.cost)}`;
  const missing = frame.sites.length - points.n;
  if (missing > 0) {
    return { phase: "Paint", words: `Paint ${missing} more to cluster them. Undo brings the old points back.`, cost };
  }
  if (tool && tool !== "Sites" && !player.playing) {
    const copy = hands.drawing ? "" : " This works on a flat copy: your data stays as it is.";
    return { phase: tool, words: TOOLS[tool] + copy, cost };
  }
  if (hands.draft || (hands.byHand && player.position === 2 && !player.ended)) {
    return { phase: "Your sites", words: `${comparison(stage, frame)}Play runs Lloyd from here.`, cost };
  }
  if (player.ended && tool) return { phase: frame.phase, words: `${frame.words} ${TOOLS.Sites}`, cost };
  if (player.ended && !player.played && data.mode === "result")
    return { phase: "", words: "Play shows how these groups were found.", cost: "" };
  return { phase: frame.phase, words: frame.words, cost };
}

/**
 * The hand's sites against the algorithm's, where the two can be compared and differ.
 * @type {(stage: Stage, frame: Frame) => string}
 */
function comparison({ data, hands }, { cost, sites, estimated }) {
  const { best, k } = data.run;
  if (!best || cost === null || sites.length !== k || hands.painted || estimated) return "";
  const excess = cost / best - 1;
  if (Math.abs(excess) <= 1e-9) return "";
  return `${formatNumber(Math.abs(100 * excess), 2)}% ${excess < 0 ? "below" : "above"} the best found. `;
}
