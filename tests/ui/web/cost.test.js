import assert from "node:assert/strict";
import test from "node:test";
import { MEANS, totalOf } from "../../../explorer_core/ui/web/cost.js";
import { Editor } from "../../../explorer_core/ui/web/stage/editing.js";

const SQUARED = [1, 4, 9];

test("a cost is the sum or the maximum of any power", () => {
  const costs = (combine) => [1, 2, 3].map((power) => totalOf(SQUARED, { power, combine }));
  assert.deepEqual(costs("sum"), [6, 14, 36]);
  assert.deepEqual(costs("max"), [3, 9, 27]);
});

test("a sample's weight scales a sum and not a maximum", () => {
  const costs = (combine) => [1, 2, 3].map((power) => totalOf(SQUARED, { power, combine }, 10));
  assert.deepEqual(costs("sum"), [60, 140, 360]);
  assert.deepEqual(costs("max"), [3, 9, 27]);
});

test("sites in the hand cost what all rows would, not only the sample drawn", () => {
  const points = { flat: [1, 0, 0, 2, 3, 0], stride: 2, n: 3, weight: 10, sampled: true };
  const editor = new Editor({ points, data: { run: { objective: MEANS } }, plot: { redraw() {} } });
  editor.show([[0, 0]]);
  assert.equal(editor.draft.cost, 140);
  assert.ok(editor.draft.estimated);
});
