// @ts-nocheck
// The chart of a proof's progress: the best cost and the proven bound against time.

import { component, PALETTE, rowsOf } from "./kit.js";
import { Plot } from "./plot.js";
import { offerSaving } from "./saving.js";

export default component((root) => {
  let data = null;
  const plot = new Plot(({ width, height, theme }) => {
    if (!data) return;
    const history = rowsOf(data.history), [end, , bound] = history.at(-1), top = history[0][1];
    // The bound starts at 0. The scale begins at its first useful value, or the last few percent could not be seen.
    const floor = history.find((row) => row[2] >= 0.8 * bound)[2], span = Math.max(top - floor, 1e-3 * top) || 1;
    const at = (seconds, value) => [8 + ((width - 16) * seconds) / (end || 1), 26 + ((height - 54) * (top - value)) / span];
    const stairs = (column) => [...history.flatMap((row, i) => [at(row[0], history[Math.max(0, i - 1)][column]), at(row[0], row[column])]), at(end || 1, history.at(-1)[column])];
    const trace = (pixels) => (ctx) => pixels.forEach(([u, v]) => ctx.lineTo(u, Math.min(v, height - 22)));
    plot.mark(trace([...stairs(1), ...stairs(2).reverse()]), { fill: PALETTE.bound, alpha: 0.12 });
    plot.mark(trace(stairs(1)), { stroke: theme.text, width: 2, dash: [5, 3] });
    plot.mark(trace(stairs(2)), { stroke: PALETTE.bound, width: 2.5 });
    plot.text(data.best, [8, 13], { align: "left", weight: 600 });
    plot.text(`Bound ${data.bound}`, [8, height - 11], { align: "left", weight: 600, colour: PALETTE.bound });
    plot.text(`${end.toFixed(1)} s`, [width - 8, height - 11], { align: "right", colour: PALETTE.muted });
  }, "The best result and the proven bound over time");
  offerSaving(plot, () => ({ title: plot.canvas.ariaLabel }));
  plot.node.style.height = "118px";
  root.append(plot.node);
  return { update(next) { data = next; plot.redraw(); } };
});
