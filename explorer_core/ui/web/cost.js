// The one place where the browser works out a cost. problem/objectives.py is its reference.

/**
 * The sum or the maximum of rᵖ; or with a `radius`, which has Python's allowance for rounding, the weight beyond it.
 * @typedef {{power: number, combine: "sum" | "max", radius?: number}} Objective
 */

/** @type {Objective} */
export const MEANS = { power: 2, combine: "sum" };

/** @type {(squared: number, radius: number) => boolean} */
export const isBeyond = (squared, radius) => squared > radius ** 2;

/**
 * The cost of points at these squared distances from their sites.
 * @param {ArrayLike<number>} squared
 * @param {Objective} objective
 * @param {number} [weight] The rows that each point of a sample stands for. It scales a sum, and not a maximum.
 * @param {ArrayLike<number> | null} [weights] The points' own. One of weight 0 counts for nothing, however far it is.
 */
export function totalOf(squared, { power, combine, radius }, weight = 1, weights = null) {
  let total = 0;
  if (radius) {
    for (let i = 0; i < squared.length; i++) if (isBeyond(squared[i], radius)) total += weights?.[i] ?? 1;
    return total * weight;
  }
  if (combine === "max") {
    for (let i = 0; i < squared.length; i++) if (squared[i] > total && weights?.[i] !== 0) total = squared[i];
    return total ** (power / 2);
  }
  // This runs over all points at each frame of a drag, and `**` is slow: the usual powers do without it.
  if (weights) {
    for (let i = 0; i < squared.length; i++) if (weights[i]) total += weights[i] * Math.sqrt(squared[i]) ** power;
  } else if (power === 2) for (let i = 0; i < squared.length; i++) total += squared[i];
  else if (power === 1) for (let i = 0; i < squared.length; i++) total += Math.sqrt(squared[i]);
  else for (let i = 0; i < squared.length; i++) total += squared[i] ** (power / 2);
  return total * weight;
}
