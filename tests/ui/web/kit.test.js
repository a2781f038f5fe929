import assert from "node:assert/strict";
import { test } from "node:test";

import { component } from "../../../explorer_core/ui/web/kit.js";

const LENGTH_BYTES = 8;

/** A message without arrays, as `pack` in canvas.py writes it. */
function pack(data) {
  const header = Buffer.from(JSON.stringify({ data, seen: 0, palette: {} }));
  const bytes = new Uint8Array(LENGTH_BYTES + header.length);
  new DataView(bytes.buffer).setUint32(0, header.length, true);
  bytes.set(header, LENGTH_BYTES);
  return bytes;
}

/** A component that notes what happens to it. `deliver(data)` plays Streamlit, and gives that call's cleanup. */
function onPage() {
  const root = { isConnected: true };
  const heard = [];
  const render = component(() => ({ update: (data) => heard.push(data), close: () => heard.push("closed") }));
  const deliver = (data) => render({ parentElement: { querySelector: () => root }, data: pack(data) });
  return { root, heard, deliver };
}

test("a component stays open when one update overtakes another", () => {
  const { heard, deliver } = onPage();
  const cleanUpOvertaken = deliver("first");
  cleanUpOvertaken();
  deliver("second");
  assert.deepEqual(heard, ["first", "second"]);
});

test("a component is closed when it has left the page", () => {
  const { root, heard, deliver } = onPage();
  const cleanUp = deliver("first");
  root.isConnected = false;
  cleanUp();
  assert.deepEqual(heard, ["first", "closed"]);
});
