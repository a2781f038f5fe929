// The presentation's buttons and keys. The scene is counted here and sent whole, so each press moves exactly one
// scene, however late or often the server hears of it.

import { listenToKeys } from "./keyboard.js";
import { component, el } from "./kit.js";

/** @typedef {{scene: number, count: number}} Place */

export default component((root, send) => {
  /** @type {Place} */
  let place = { scene: 0, count: 1 };
  const counter = el("span", { class: "counter number" });

  /** @param {Place} next */
  function show(next) {
    place = next;
    counter.textContent = `${place.scene + 1} of ${place.count}`;
  }

  /** @param {number} steps */
  function move(steps) {
    show({ ...place, scene: (place.scene + steps + place.count) % place.count });
    send({ scene: place.scene, exit: null });
  }

  const back = () => move(-1);
  const next = () => move(1);
  const leave = () => send({ scene: place.scene, exit: "leave" });
  const explore = () => send({ scene: place.scene, exit: "explore" });
  /** @type {Record<string, () => void>} */
  const actions = { PageDown: next, ArrowRight: next, PageUp: back, ArrowLeft: back, Escape: leave };

  root.className = "bar clicker";
  root.append(
    el("button", { class: "quiet", title: "Back to your own work (Esc)", onclick: leave }, "Leave"),
    el("button", { class: "quiet", title: "Open this scene with all the controls", onclick: explore }, "Explore"),
    counter,
    el("button", { title: "Page Up or ←", onclick: back }, "Back"),
    el("button", { title: "Page Down or →", onclick: next }, "Next"),
  );

  /** @param {KeyboardEvent} event */
  function take(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in actions)) return false;
    if (!event.repeat) actions[event.key](); // a clicker's button is often held a moment too long
    return true;
  }

  return { update: show, close: listenToKeys(root, take, { fromAnywhere: true }) };
});
