// Takes over the camera button of every Plotly chart. Plotly's own picture would have no background, no title and
// another font than the chart was laid out for. `chart` in widgets/page.py says what to write beside it.

import { component, themeOf } from "./kit.js";
import { pageHeadline, savePicture } from "./saving.js";

export default component((root) => {
  /** @param {MouseEvent} event */
  const clicked = (event) => {
    const chart = event.target instanceof Element && event.target.closest(".modebar-btn")?.closest(".js-plotly-plot");
    if (!chart) return;
    event.stopPropagation();
    save(chart, themeOf(root));
  };
  return {
    update: () => document.addEventListener("click", clicked, true),
    close: () => document.removeEventListener("click", clicked, true),
  };
});

/**
 * @param {Element & {layout?: {meta?: string}}} chart
 * @param {import("./saving.js").Theme} theme
 */
async function save(chart, theme) {
  const { title, names } = JSON.parse(decodeURIComponent(chart.layout?.meta ?? "{}"));
  const { width, height } = chart.getBoundingClientRect();
  const fonts = await fontRules(theme.font);
  const layers = await Promise.all([...chart.querySelectorAll(".main-svg")].map((svg) => imageOf(svg, fonts)));
  savePicture(layers, [width, height], theme, { title: title || pageHeadline(), names });
}

/**
 * An image sees none of the page's styles, and none of the other layers' gradients, so those are put inside it.
 * @param {Element} svg
 * @param {string} fonts
 */
async function imageOf(svg, fonts) {
  const copy = /** @type {Element} */ (svg.cloneNode(true));
  const texts = svg.querySelectorAll("text");
  for (const [i, text] of copy.querySelectorAll("text").entries()) text.style.fill = getComputedStyle(texts[i]).fill;
  copy.querySelector(".hoverlayer")?.remove();
  for (const shared of svg.parentElement?.querySelectorAll("defs") ?? []) copy.append(shared.cloneNode(true));
  copy.appendChild(document.createElementNS(svg.namespaceURI, "style")).textContent = fonts;
  // XML allows no control characters, which a user's label may hold.
  const xml = new XMLSerializer().serializeToString(copy).replace(/\p{Cc}/gu, " ");
  const image = new Image();
  image.src = await dataAddress(new Blob([xml], { type: "image/svg+xml" }));
  await image.decode();
  return image;
}

/**
 * The page's upright faces of these families as CSS, each with its file inside.
 * @param {string} families
 */
async function fontRules(families) {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const faces = rules.map(async (rule) => {
    if (!(rule instanceof CSSFontFaceRule) || rule.style.fontStyle === "italic") return "";
    const file = /url\("(.+?)"\)/.exec(rule.cssText)?.[1];
    if (!file || !families.includes(rule.style.fontFamily.replaceAll('"', ""))) return "";
    const answer = await fetch(new URL(file, rule.parentStyleSheet?.href ?? document.baseURI));
    return rule.cssText.replace(file, await dataAddress(await answer.blob()));
  });
  return (await Promise.all(faces)).join("");
}

/** @type {(blob: Blob) => Promise<string>} */
function dataAddress(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.readAsDataURL(blob);
  });
}
