// The stage as a picture file.

import { pageHeadline, savePlot } from "../saving.js";

/** @import { Stage } from "../stage.js" */

/**
 * Saves the end of the run, whichever frame is showing, and leaves the player where it was.
 * @param {Stage} stage
 */
export function saveResult(stage) {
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
