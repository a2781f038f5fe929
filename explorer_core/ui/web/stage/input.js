// @ts-nocheck
// The pointer and the keyboard on the stage.

import { clamp } from "../kit.js";
import { nearestPlace } from "./measure.js";
import { describePoint } from "./picture.js";

export const KEYS = [
  "Space: play or pause", "← →: step", "Home, End: the start, the end", "+ − 0: zoom in, out, to fit", "Shift + arrows: pan",
  "S: pick the next site; arrows then move it, Delete removes it, Esc lets go", "A: add a site in the middle", "Ctrl + Z: undo",
];

export function zoomBy(plot, factor, pixel = [plot.width / 2, plot.height / 2]) {
  const [x, y] = plot.toWorld(pixel), span = Math.max(plot.bounds[2] - plot.bounds[0], plot.bounds[3] - plot.bounds[1]) || 1;
  const scale = clamp(plot.scale * factor, 20 / span, 1e9 / span), shrink = plot.scale / scale;
  Object.assign(plot, { scale, x: x + (plot.x - x) * shrink, y: y + (plot.y - y) * shrink });
  plot.redraw();
}

function panBy(plot, right, down) {
  plot.x -= right / plot.scale;
  plot.y += down / plot.scale;
  plot.redraw();
}

export function listenToPointer(stage) {
  const { plot, hands } = stage;
  const siteUnder = (place, event) => {
    const reach = (event.pointerType === "touch" ? 26 : 17) / plot.scale;
    return stage.tool === "Sites" ? nearestPlace(stage.frame().sites.flatMap(([x, y]) => [x, y]), place, reach) : -1;
  };

  /** A press that stays put is a click: it adds a site, or removes the one under it. Else it drags that site, or pans. */
  const siteGesture = (start, pixel, event) => {
    const j = siteUnder(start, event), pressed = performance.now(), slack = event.pointerType === "touch" ? 9 : 4;
    let carry = null, from = pixel, moved = false;
    return {
      drag(place, [u, v]) {
        if (!(moved ||= Math.hypot(u - pixel[0], v - pixel[1]) > slack)) return;
        plot.tip("");
        if (j >= 0) (carry ??= hands.grab(j))(place);
        else panBy(plot, u - from[0], v - from[1]);
        from = [u, v];
      },
      release(_, __, { type }) {
        const click = !moved && type === "pointerup" && (event.pointerType !== "touch" || performance.now() - pressed < 500);
        if (carry) hands.commit();
        else if (click && stage.tool === "Sites") j >= 0 ? hands.removeSite(j) : hands.addSite(start);
      },
    };
  };

  const hover = (place, pixel, event) => {
    const j = place ? siteUnder(place, event) : -1, i = place && j < 0 ? nearestPlace(stage.points.xy, place, 12 / plot.scale) : -1;
    plot.canvas.style.cursor = j >= 0 ? "grab" : stage.tool === "Move" && i >= 0 ? "move" : stage.tool ? "crosshair" : "";
    const { names } = stage.data, label = stage.frame().labels?.[i];
    if (j >= 0) plot.tip(`${names[j] ?? `Cluster ${j + 1}`}\nDrag to move, click to remove`, pixel);
    else plot.tip(i >= 0 ? describePoint(stage.points, i, label, names, stage.category) : "", pixel);
  };

  plot.listen({
    hover,
    press(place, pixel, event) {
      const onPoints = stage.tool && stage.tool !== "Sites";
      hover(event.pointerType === "touch" && !onPoints ? place : null, pixel, event); // a held finger names a point
      const before = hands.history.at(-1), gesture = (onPoints && hands.brush(stage.tool, place)) || siteGesture(place, pixel, event);
      stage.pressed = true;
      return {
        drag: gesture.drag,
        release(...where) {
          gesture.release(...where);
          plot.tip("");
          stage.released(hands.history.at(-1) !== before);
        },
      };
    },
  });
  plot.canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomBy(plot, Math.exp(-clamp(event.deltaY, -120, 120) / 400), plot.pixelOfEvent(event));
  }, { passive: false });
}

/** Whether the stage took this key. It leaves alone those that belong to a focused control. */
export function takeKey(stage, event) {
  const { plot, player, hands } = stage, [target] = event.composedPath(), inside = stage.node.contains(target);
  const free = inside ? target.tagName !== "SELECT" : target.matches("body, main, section");
  if (!free || event.altKey || (event.key === " " && target.matches("button, summary"))) return false;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (!stage.tool) return key === " " && (player.toggle(), true);
  if (event.ctrlKey || event.metaKey) return key === "z" && (hands.undo(), true);
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key], site = hands.sites[stage.chosen];
  const pick = (j) => { stage.chosen = j; plot.redraw(); };
  const nudge = () => {
    const [u, v] = plot.toScreen(site), length = event.shiftKey ? 60 : 12;
    hands.grab(stage.chosen)(plot.toWorld([u + length * way[0], v + length * way[1]]));
    hands.commit();
  };
  const arrow = () => (site ? nudge() : event.shiftKey ? panBy(plot, -40 * way[0], -40 * way[1]) : way[0] && player.step(way[0]));
  const action = way ? arrow : {
    " ": () => player.toggle(),
    Home: () => player.jump(0),
    End: () => player.jump(player.run.beats),
    "+": () => zoomBy(plot, 1.4),
    "=": () => zoomBy(plot, 1.4),
    "-": () => zoomBy(plot, 1 / 1.4),
    0: () => plot.fit(),
    s: () => pick((stage.chosen + 1) % hands.sites.length),
    a: () => hands.addSite([plot.x, plot.y]),
    Delete: () => site && hands.removeSite(stage.chosen),
    Escape: () => pick(-1),
  }[key];
  action?.();
  return Boolean(action);
}
