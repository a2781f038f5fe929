import assert from "node:assert/strict";
import { test } from "node:test";
import { isFast } from "../../../explorer_core/ui/web/preload.js";

/** @type {(transferSize: number, milliseconds: number) => Parameters<typeof isFast>[0][0]} */
const file = (transferSize, milliseconds) => ({ transferSize, responseStart: 50, responseEnd: 50 + milliseconds });

test("only a large file that came quickly over the link shows that the link is fast", () => {
  assert.ok(isFast([file(900, 300), file(2_000_000, 100)]));
  assert.ok(!isFast([file(2_000_000, 4000)]));
  assert.ok(!isFast([file(20_000, 0), file(0, 0)]));
});
