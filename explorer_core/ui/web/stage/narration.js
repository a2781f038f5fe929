// The line above the picture: what is happening, and what it costs.

import { formatNumber } from "../kit.js";
import { BRUSHES, TOOLS } from "./toolbar.js";

/** @import { Stage } from "../stage.js" */
/** @import { Frame, RunData } from "./types.js" */

/**
 * @param {Stage} stage
 * @param {Frame} frame
 * @returns {{phase: string, words: string, cost: string}}
 */
export function narrate(stage, frame) {
  const { editor, player, tool, points, data } = stage;
  const cost = frame.cost === null || !points.n ? "" : written(data.run, frame.cost, frame.estimated);
  const missing = frame.sites.length - points.n;
  if (missing > 0) {
    return { phase: "Paint", words: `Paint ${missing} more to cluster them. Undo brings the old points back.`, cost };
  }
  if (tool && tool !== "Sites" && !player.playing) {
    const copy =
      editor.drawing || !BRUSHES.includes(tool) ? "" : " This works on a flat copy: your data stays as it is.";
    return { phase: tool, words: TOOLS[tool] + copy, cost };
  }
  if (editor.draft && data.run.moves) {
    const words = "The limits are applied when you let go.";
    return { phase: "Without limits", words, cost };
  }
  if (player.ended && data.run.stopped) return { phase: "Stopped", words: frame.words, cost };
  if (editor.draft || (editor.byHand && player.position === 2 && !player.ended)) {
    return {
      phase: "Your sites",
      words: `${comparison(stage, frame)}Play ${data.run.objective.radius ? "swaps sites" : "runs Lloyd"} from here.`,
      cost,
    };
  }
  if (player.ended && tool) return { phase: frame.phase, words: `${frame.words} ${TOOLS.Sites}`, cost };
  if (player.ended && !player.played && data.mode === "result")
    return { phase: "", words: `Play shows how these ${data.run.trip ? "sites" : "groups"} were found.`, cost: "" };
  return { phase: frame.phase, words: frame.words, cost };
}

/**
 * What stands above the cost. The rest of the page gives the result's, so any other must say what it is.
 * @type {(stage: Stage) => string}
 */
export const momentOf = ({ editor, player }) => (editor.draft ? "With your sites" : player.ended ? "" : "At this step");

/**
 * A cost as the page gives it: for places, as a trip; for coverage, as the percentage that is reached.
 * @type {(run: RunData, cost: number) => number}
 */
function figureOf({ trip, objective }, cost) {
  if (!trip) return cost;
  return objective.radius
    ? 100 * Math.max(0, 1 - cost / trip.per)
    : trip.factor * (cost / trip.per) ** (1 / objective.power);
}

/** @type {(run: RunData, cost: number, estimated?: boolean) => string} */
function written(run, cost, estimated) {
  if (cost === Infinity) return "Some have no route";
  if (!run.trip) {
    const name = estimated ? `Estimated ${run.costName}` : run.costName[0].toUpperCase() + run.costName.slice(1);
    return `${name} ${formatNumber(cost)}`;
  }
  if (run.objective.radius) {
    const percent = Math.min(cost ? 99.99 : 100, figureOf(run, cost))
      .toFixed(2)
      .replace(".00", "");
    return `Covered ${estimated ? "about " : ""}${percent}%`;
  }
  return `${run.trip.name} ${estimated ? "about " : ""}${formatNumber(figureOf(run, cost), 3)}${run.trip.unit}`;
}

/**
 * Say how the user's sites compare with the algorithm's, where the two can be compared and differ.
 * @type {(stage: Stage, frame: Frame) => string}
 */
function comparison({ data, editor }, { cost, sites, estimated }) {
  const { best, k } = data.run;
  if (!best || cost === null || cost === Infinity || sites.length !== k || editor.painted || estimated) return "";
  const excess = figureOf(data.run, cost) / figureOf(data.run, best) - 1;
  if (Math.abs(excess) <= 1e-9) return "";
  return `${formatNumber(Math.abs(100 * excess), 2)}% ${excess < 0 ? "below" : "above"} the best found. `;
}
