import assert from "node:assert/strict";
import test from "node:test";
import { MEANS } from "../../../explorer_core/ui/web/cost.js";
import { narrate } from "../../../explorer_core/ui/web/stage/narration.js";
import { Run } from "../../../explorer_core/ui/web/stage/run.js";

/** What the stage says while sites on a line move from `before` to `after`. */
function wordsOfMove(places, before, after, more = {}) {
  const onLine = (values) => Float64Array.from(values.flatMap((x) => [x, 0]));
  const points = { flat: onLine(places), stride: 2, n: places.length, weight: 1 };
  const sites = Object.assign(onLine([...before, ...after]), { shape: [2 * before.length, 2] });
  const objective = { ...MEANS, site: "the mean of its cluster" };
  const data = { k: before.length, fixed: 0, sites, costs: [2, 1], kinds: ["start", "lloyd"], objective, ...more };
  return new Run(data, points).frameAt(2.5).words;
}

test("sites that have points go to their means", () => {
  assert.equal(wordsOfMove([0, 2, 10], [0, 9], [1, 10]), "Each site goes to the mean of its cluster.");
});

test("a site with no points is said to jump", () => {
  assert.match(wordsOfMove([0, 2, 10], [0, 99], [4, 10]), /^Site 2 is left with no points, so it jumps.* Each other/);
});

test("so is one whose last points are taken in the same round", () => {
  assert.match(wordsOfMove([-6, -4, 4, 5, 5, 5, 11], [-9, 0, 9], [-6, 11, 6.5]), /^Site 2 is left with no points/);
});

test("a pinned site neither jumps nor goes to its mean", () => {
  assert.equal(wordsOfMove([0, 2], [99, 0], [99, 1], { fixed: 1 }), "Each new site goes to the mean of its cluster.");
});

test("a stopped search says so on an uploaded file too, where a finished one offers Play", () => {
  const frame = { sites: [[0, 0]], cost: 1, phase: "Done", words: "You stopped the search." };
  const stage = { editor: {}, player: { ended: true }, tool: null, points: { n: 3 } };
  const said = (stopped) =>
    narrate({ ...stage, data: { mode: "result", run: { stopped, costName: "spread" } } }, frame);
  assert.deepEqual(said(true), { phase: "Stopped", words: frame.words, cost: "Spread 1" });
  assert.match(said(false).words, /^Play shows/);
});
