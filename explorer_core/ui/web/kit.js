// What every canvas component needs: mounting, talking to Python, the theme, elements and numbers.

/**
 * A NumPy array as it arrives: flat, with its shape.
 * @typedef {(Float64Array | Int32Array) & {shape: number[]}} Shaped
 */
/**
 * @template Data
 * @typedef {{update(data: Data): void, close?(): void}} Instance
 */
/** @typedef {{parentElement: ParentNode, data: Uint8Array, setStateValue(name: string, value: unknown): void}} Host */

/** The colours of palette.py, which come with every message. */
export const PALETTE = {
  /** @type {string[]} */ clusters: [],
  /** @type {string[]} */ inks: [],
  muted: "",
  bound: "",
};

/**
 * The numbers of the edits that Python has not answered. Of all that were made before a new session on the server,
 * it takes only these.
 * @type {Set<number>}
 */
export const unanswered = new Set();

/**
 * A component's default export. `setup(root, send)` runs once, and its `update` on each change of data or theme.
 * `send(value)` hands Python a complete snapshot: of several in quick succession only the last may arrive. Data that
 * Python made before seeing the last one is skipped. If the connection drops before the answer, it may arrive twice.
 * @template Data
 * @param {(root: HTMLElement, send: (value: unknown) => void) => Instance<Data>} setup
 * @returns {(host: Host) => () => void}
 */
export function component(setup) {
  /** @type {WeakMap<HTMLElement, {host: Host, visit: string, sent: number, instance?: Instance<Data>}>} */
  const mounts = new WeakMap();
  return (host) => {
    const root = /** @type {HTMLElement} */ (host.parentElement.querySelector("[data-root]"));
    const message = unpack(host.data);
    Object.assign(PALETTE, message.palette);
    const mount = mounts.get(root) ?? { host, visit: "", sent: 0 };
    mounts.set(root, mount);
    Object.assign(mount, { host, visit: message.visit });
    unanswered.delete(message.seen);
    mount.instance ??= setup(root, (value) => {
      unanswered.delete(mount.sent);
      mount.sent = Math.max(mount.sent + 1, Date.now()); // still rising after the component is mounted anew
      unanswered.add(mount.sent);
      mount.host.setStateValue("edit", { number: mount.sent, visit: mount.visit, value });
    });
    if (message.seen >= mount.sent) mount.instance.update(message.data);
    // Streamlit also cleans up after a call that a newer one overtook, while the component is still in use.
    return () => {
      if (!root.isConnected) mount.instance?.close?.();
    };
  };
}

/**
 * The reverse of `pack` in canvas.py.
 * @param {Uint8Array} bytes
 */
function unpack(bytes) {
  const { buffer } = bytes.slice(); // the bytes arrive unaligned
  const length = new DataView(buffer).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)), (_, value) => {
    if (!value?.$array) return value;
    const Type = value.$array === "f" ? Float64Array : Int32Array;
    const shape = /** @type {number[]} */ (value.shape);
    const size = shape.reduce((a, b) => a * b, 1);
    return Object.assign(new Type(buffer, 8 + length + value.offset, size), { shape });
  });
}

/**
 * A flat array with a shape, as a list of plain rows.
 * @param {Shaped} flat
 */
export function rowsOf(flat) {
  const [n, width] = flat.shape;
  return Array.from({ length: n }, (_, i) => Array.from(flat.subarray(i * width, (i + 1) * width)));
}

/** @param {Element} node */
export function themeOf(node) {
  const style = getComputedStyle(node);
  /** @type {(name: string, otherwise: string) => string} */
  const read = (name, otherwise) => style.getPropertyValue(`--st-${name}`).trim() || otherwise;
  return {
    background: read("background-color", "#fff"),
    text: read("text-color", "#222"),
    primary: read("primary-color", "#185a96"),
    font: read("font", "sans-serif"),
  };
}

/** @param {number} cluster */
export const colourOf = (cluster) => PALETTE.clusters[cluster % PALETTE.clusters.length];

/** @type {Record<string, number[]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const reducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/**
 * An element. Functions among the attributes (`onclick`) are listeners; strings among the children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | EventListener>} attributes
 * @param {(Node | string)[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, String(value));
  }
  node.append(...children);
  return node;
}

/**
 * Set a node's text if it differs: writing the same text again would lay the page out at every frame.
 * @type {(node: HTMLElement, text: string) => void}
 */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * As `phrases.number` writes it.
 * @param {number} value
 */
export function formatNumber(value, digits = 5) {
  if (value === 0 || !Number.isFinite(value)) return String(value + 0);
  const magnitude = Math.floor(Math.log10(Math.abs(value)));
  if (magnitude <= -5 || magnitude >= 12) return Number(value.toPrecision(digits)).toExponential();
  const [whole, fraction = ""] = value.toFixed(clamp(digits - 1 - magnitude, 0, 20)).split(".");
  const decimals = fraction.replace(/0+$/, "");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (decimals && `.${decimals}`);
}

/**
 * About `count` round numbers between `low` and `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function roundTicks(low, high, count) {
  const rough = (high - low) / Math.max(1, count);
  if (!(rough > 0 && Number.isFinite(rough))) return [];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough * 0.8) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}
