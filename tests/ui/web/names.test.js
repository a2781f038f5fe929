import assert from "node:assert/strict";
import { test } from "node:test";
import { drawSiteNames, matching, placeLabels } from "../../../explorer_core/ui/web/stage/names.js";

test("a search ignores case and accents, and prefers the very name", () => {
  const names = ["niger", "nigeria", "curacao"];
  assert.deepEqual(matching(names, "NIG"), [0, 1]);
  assert.deepEqual(matching(names, "Niger "), [0]);
  assert.deepEqual(matching(names, "Curaç"), [2]);
  assert.deepEqual(matching(names, " "), []);
});

test("a name takes the first free side of its point, or is left out", () => {
  const wanted = [0, 1, 2, 3].map((i) => ({ i, pixel: [100, 100], width: 40 }));
  const onTheRight = [110, 95, 120, 105];
  const labels = placeLabels(wanted, [onTheRight], [0, 90, 200, 200], 14);
  assert.deepEqual(labels, [
    { i: 0, box: [51, 93, 91, 107] },
    { i: 1, box: [80, 109, 120, 123] },
  ]);
});

test("a site's name keeps clear of what is written already", () => {
  const lefts = [];
  const ctx = { measureText: () => ({ width: 40 }) };
  const plot = { ctx, theme: {}, width: 200, height: 200, toScreen: (at) => at, text: (_, [u]) => lefts.push(u) };
  for (const written of [[], [[130, 95, 190, 105]]]) drawSiteNames({ ...plot, written }, [[100, 100]], ["Ash"], 10, 12);
  assert.deepEqual(lefts, [116, 44]);
});
