import assert from "node:assert/strict";
import test from "node:test";
import { totalOf } from "../../../explorer_core/ui/web/cost.js";
import { traceCells } from "../../../explorer_core/ui/web/stage/cells.js";
import { brokenAtCut, invert, project, RADIUS } from "../../../explorer_core/ui/web/stage/globe.js";
import { assign, assignerFor, siteAt } from "../../../explorer_core/ui/web/stage/measure.js";
import { Run } from "../../../explorer_core/ui/web/stage/run.js";

const AXES = [
  [0, 1, 0],
  [0, 0, 1],
  [1, 0, 0],
];
const near = (a, b) => assert.ok(Math.abs(a - b) < 1e-3, `${a} is not ${b}`);
const onEquator = (degrees) => [Math.cos, Math.sin, () => 0].map((f) => RADIUS * f((degrees * Math.PI) / 180));

test("weights scale a sum, and a weight of 0 counts for nothing however far it is", () => {
  const cost = (power, combine) => totalOf([4, 9, Infinity], { power, combine }, 1, [3, 1, 0]);
  assert.deepEqual([cost(1, "sum"), cost(2, "sum"), cost(1, "max")], [9, 21, 3]);
});

test("both projections can be undone, and agree with geometry/map_projection.py", () => {
  for (const [wholeWorld, x] of [
    [false, RADIUS],
    [true, (RADIUS * Math.PI) / Math.sqrt(12)],
  ]) {
    const map = { axes: AXES, wholeWorld };
    near(project(map, onEquator(60))[0], x);
    for (const [c, value] of project(map, invert(map, [-3000, 5000])).entries()) near(value, [-3000, 5000][c]);
  }
});

test("distances go along the ground, across the 180th meridian, where a line is broken", () => {
  const map = { axes: AXES, wholeWorld: true };
  const points = { flat: onEquator(179), n: 1, stride: 3, onGlobe: true };
  const sites = [170, -179].map((degrees) => [...project(map, onEquator(degrees)), ...onEquator(degrees)]);
  const { labels, squared } = assign(points, sites);
  assert.equal(labels[0], 1);
  near(Math.sqrt(squared[0]), 222.39);
  assert.equal(brokenAtCut(map, sites).length, 2);
});

test("a table decides who goes where, and a dragged site snaps to a candidate", () => {
  const sites = [0, 1, 2].map((column) => [10 * column, 0, column]);
  const candidates = { sites, xy: sites.flatMap((site) => site.slice(0, 2)) };
  const points = { flat: [5, 1, 9, Infinity, Infinity, 2], n: 2, stride: 3, byTable: true, candidates };
  assert.deepEqual([...assign(points, sites.slice(0, 2)).labels], [1, -1]);
  const dragged = assignerFor(points, sites.slice(0, 2), 1)(siteAt(points, [18, 3], false));
  assert.deepEqual([...dragged.labels, ...dragged.squared], [0, 1, 25, 4]);
});

test("under limits the stored labels are shown, and rows past their nearest site are marked", () => {
  const flat = [0, 0, 1, 0, 2, 0, 10, 0];
  const sites = Object.assign(Float64Array.of(0.5, 0, 6, 0), { shape: [2, 2] });
  const data = { k: 2, fixed: 0, sites, costs: [32.5], kinds: ["start"], moves: [0, 2, 1, 0, 3, 1] };
  const frame = new Run({ ...data, offsets: Float64Array.of(20, 0) }, { flat, n: 4, stride: 2 }).frameAt(2);
  assert.deepEqual([[...frame.labels], frame.strays, frame.offsets], [[0, 0, 1, 1], [2], [20, 0]]);
});

test("a border is traced between the grid's corners", () => {
  const rising = Float64Array.from({ length: 12 }, (_, i) => i % 4);
  const { borders } = traceCells([rising, new Float64Array(12).fill(1.25)], 4);
  assert.equal(borders.length, 4);
  for (const [x] of borders.flat()) near(x, 1.25);
});
