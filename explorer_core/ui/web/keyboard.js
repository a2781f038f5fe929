// Keys that a whole page listens to, without taking them from the control that they were meant for.

const PRESSABLE = "button, a, summary";

// A click leaves its button focused, where Space would press it again. Only a control reached by Tab keeps that key.
// :focus-visible cannot tell the two apart later on, as any key turns it on.
let tabbed = Boolean(document.activeElement?.matches(":focus-visible"));
document.addEventListener(
  "pointerdown",
  () => {
    tabbed = false;
  },
  true,
);
document.addEventListener(
  "keydown",
  (event) => {
    tabbed ||= event.key === "Tab";
  },
  true,
);

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} target
 * @param {HTMLElement} root
 */
function isFree(event, target, root) {
  if (event.altKey) return false;
  if (event.key === " " && target.matches(PRESSABLE)) return !tabbed;
  return root.contains(target) ? !target.matches("select, [type=search]") : target.matches("body, main, section");
}

/**
 * Offer keys to `take`, which says whether it has used one, while `root` is on the page.
 * @param {HTMLElement} root
 * @param {(event: KeyboardEvent) => boolean} take
 * @param {{fromAnywhere?: boolean}} options For a page that has no other controls to steer.
 * @returns {() => void} Stops listening.
 */
export function listenToKeys(root, take, { fromAnywhere = false } = {}) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
    if (!root.isConnected || !(fromAnywhere || isFree(event, target, root)) || !take(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === " ") target.blur(); // or some browsers press it when the key comes up
  };
  document.addEventListener("keydown", listener, true);
  return () => document.removeEventListener("keydown", listener, true);
}
