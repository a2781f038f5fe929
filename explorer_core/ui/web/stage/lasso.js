// The Lasso tool, which leaves out the rows that the user circles. Python finds them, as not all may be drawn.

/** @import { Gesture, Place } from "../plot.js" */
/** @import { Stage } from "../stage.js" */

const STEP = 4; // pixels between the outline's corners

/**
 * The gesture that draws an outline from `start`. One that holds no point changes nothing.
 * @type {(stage: Stage, start: Place) => Gesture}
 */
export function lassoGesture(stage, start) {
  const { plot } = stage;
  const outline = [start];
  return {
    drag(place) {
      const [x, y] = outline[outline.length - 1];
      if (Math.hypot(place[0] - x, place[1] - y) * plot.scale < STEP) return;
      outline.push(place);
      stage.lasso = outline;
      plot.redraw();
    },
    release(_place, _pixel, { type }) {
      if (type === "pointerup" && holdsAny(outline, stage.points.xy)) stage.editor.leaveOut(outline);
      else stage.lasso = [];
      plot.redraw();
    },
  };
}

/**
 * Whether any of the places `xy` lies within the outline, by the even-odd rule.
 * @type {(outline: Place[], xy: ArrayLike<number>) => boolean}
 */
function holdsAny(outline, xy) {
  for (let at = 0; at < xy.length; at += 2) {
    const [x, y] = [xy[at], xy[at + 1]];
    let inside = false;
    for (let i = 0, j = outline.length - 1; i < outline.length; j = i++) {
      const [a, b] = [outline[i], outline[j]];
      if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1])) inside = !inside;
    }
    if (inside) return true;
  }
  return false;
}
