// The tools that work on points: Paint, Move and Erase.

import { nearestPlace } from "./measure.js";

/** @import { Gesture, Place } from "../plot.js" */
/** @import { Stage } from "../stage.js" */

const BRUSH = 22; // pixels

/** @type {(a: Place, b: Place) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * The gesture of the stage's tool, begun at `start`, if that tool has one. A stroke that would touch no point changes
 * nothing, and leaves no step to undo.
 * @param {Stage} stage
 * @param {Place} start
 * @returns {Gesture | null}
 */
export function brushGesture(stage, start) {
  const reach = BRUSH / stage.plot.scale;
  /** @param {Place} at */
  const touches = (at) => nearestPlace(stage.points.xy, at, reach) >= 0;
  /** @type {ReturnType<Stage["editor"]["beginStroke"]> | undefined} */
  let stroke;
  /** @param {(places: Place[]) => Place[]} change */
  const apply = (change) => {
    stroke ??= stage.editor.beginStroke();
    stroke(change);
  };
  const release = () => stroke && stage.editor.commit();

  if (stage.tool === "Paint") {
    let last = start;
    /** @param {Place} at */
    const near = (at) => at.map((value) => value + reach * (Math.random() + Math.random() - 1));
    /** @param {Place} at */
    const spray = (at) => {
      if (distance(at, last) < reach / 4) return;
      last = at;
      apply((places) => [...places, near(at), near(at)]);
    };
    apply((places) => [...places, start]);
    return { drag: spray, release };
  }
  if (stage.tool === "Erase") {
    /** @param {Place} at */
    const erase = (at) => touches(at) && apply((places) => places.filter((place) => distance(place, at) > reach));
    erase(start);
    return { drag: erase, release };
  }
  if (stage.tool === "Move" && touches(start)) {
    /** @type {number | undefined} */
    let carried;
    /** @param {Place} at */
    const carry = (at) =>
      apply((places) => {
        carried ??= nearestPlace(places.flat(), start);
        return places.with(carried, at);
      });
    return { drag: carry, release };
  }
  return null;
}
