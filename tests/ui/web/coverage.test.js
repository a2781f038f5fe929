import assert from "node:assert/strict";
import test from "node:test";
import { totalOf } from "../../../explorer_core/ui/web/cost.js";
import { coveredLabels } from "../../../explorer_core/ui/web/stage/coverage.js";

const COVERAGE = { power: 1, combine: "sum", radius: 2 };

test("coverage costs the weight beyond the radius, with the points that have no route", () => {
  const squared = [1, 4, 9, Infinity];
  assert.equal(totalOf(squared, COVERAGE), 2);
  assert.equal(totalOf(squared, COVERAGE, 10, [1, 2, 3, 0]), 30);
});

test("a point beyond the radius of its site loses its colour", () => {
  const points = { flat: [1, 0, 0, 2, 3, 0], stride: 2, n: 3, weight: 1 };
  assert.deepEqual([...coveredLabels(points, [[0, 0]], new Int16Array(3), 2)], [0, 0, -1]);
});
