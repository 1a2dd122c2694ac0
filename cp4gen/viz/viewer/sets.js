// One case's sets, drawn over the figure that Python made of them. Its `meta.views` say where they go.

import { plotly } from "./chart.js";
import { complexity, regionAt } from "./geometry.js";
import { axisOf, Layer } from "./layer.js";
import { isCovered } from "./marks.js";
import { drawFan, drawTracks } from "./paths.js";
import { escaped } from "./reflow.js";
import { drawBands, drawLine, linePlaces } from "./sets1d.js";
import { drawPlane, planePlaces } from "./sets2d.js";
import { drawSpace } from "./sets3d.js";
import { drawTrip } from "./trip.js";
import { volume } from "./volume.js";
import { counted, number } from "./words.js";

/** @import {Axis} from "./layer.js" */
/** @import {Band, Bands, Fit, Plot, Region, Scene, View} from "./types.js" */

/** @type {WeakMap<Fit, {threshold: number, region: Region, volume: number}>} */
const latest = new WeakMap();

/**
 * The set and its volume. A drag of K leaves PCP's as it is, and a drag of the outcome both.
 * @param {Fit} fit
 * @param {number} threshold
 */
export function measured(fit, threshold) {
  let known = latest.get(fit);
  if (known?.threshold !== threshold) {
    const region = regionAt(fit, threshold);
    known = { threshold, region, volume: volume(region) };
    latest.set(fit, known);
  }
  return known;
}

/**
 * For a view in which points can be dragged, their pixels and the way back.
 * @param {Plot} plot
 * @param {View} view
 */
export const placesOf = (plot, view) => (view.kind === "line" ? linePlaces : planePlaces)(plot, view);

/**
 * @param {Layer} layer
 * @param {number} panel
 * @param {Scene} scene
 * @param {number} unit
 */
function caption(layer, panel, scene, unit) {
  const { region, volume } = measured(scene.fit, scene.threshold);
  const { titles, names, remarks } = layer.plot.layout.meta;
  const size = (/** @type {string} */ text) =>
    text.replace("{size}", number(unit * volume)).replace("{pieces}", counted(complexity(region), "piece"));
  const [colour, words] = isCovered(scene)
    ? [layer.colours.covered, "◆ covered"]
    : [layer.colours.missed, "✖ missed"];
  const remark = !complexity(region) ? remarks.empty : scene.threshold === Infinity ? remarks.whole : "";
  // Stacked panels are headed by their methods, since no card stands above them.
  const named = layer.plot.layout.annotations.some((/** @type {any} */ note) => note.named);
  layer.relabel(
    `title-${panel}`,
    () => `${named ? `<b>${escaped(names[panel])}</b><br>` : ""}${size(titles[panel])}`,
  );
  if (scene.outcome)
    layer.relabel(`verdict-${panel}`, (old) => `${old.split("<")[0]}<b style="color:${colour}">${words}</b>`);
  layer.relabel(`remarks-${panel}`, () => [remarks.always[panel], remark].filter(Boolean).join("<br>"));
}

/**
 * The outcome's score against the threshold, in words and as a mark on a rule.
 * @param {Layer} layer
 * @param {View} view
 * @param {Scene} scene
 */
function meter(layer, view, scene) {
  // It stays clear of the set: among the bands in 1-d, and otherwise under the panel, in its axis title's place.
  const bands = layer.plot.layout.meta.views.find(
    (/** @type {View} */ { kind, panel }) => kind === "bands" && panel === view.panel,
  );
  /** @type {Axis[]} */
  const axes = bands
    ? bands.axes.map((/** @type {string} */ name) => axisOf(layer.plot, name))
    : placesOf(layer.plot, view).axes;
  const [across, up] = axes[0].upright ? axes.toReversed() : axes;
  const { ink, paper, muted, covered, missed } = layer.colours;
  const [right, foot] = [across.start + across.length, up.start + up.length];
  const titled = layer.plot.layout[view.axes[0]].title?.text;
  if (!bands) layer.hide(`.g-${view.axes[0].replace("axis", "")}title`);
  const row = bands ? foot - 14 : Math.min(foot + (titled ? 37 : 12), layer.plot.clientHeight - 9);
  const left = Math.min(across.start + 125, right - 50);
  const [width, middle] = [right - left, (left + right) / 2];
  const best = Math.min(...scene.fit.offsets);
  const reach = Math.max(scene.score - best, 0) / (scene.threshold - best);
  const share = isCovered(scene) ? reach / 2 || 0 : reach > 0 ? 1 - 0.5 / reach : 1;
  layer.block([across.start, row - 9], [right, row + 9], paper, 0.88);
  const words = `score ${number(scene.score)} ${isCovered(scene) ? "≤" : ">"} ${number(scene.threshold)}`;
  layer.text(words, [across.start + 2, row], { colour: ink, align: "left" });
  layer.line(
    [
      [left + 6, row],
      [right - 6, row],
    ],
    muted,
    1,
  );
  layer.line(
    [
      [left + 6, row],
      [middle, row],
    ],
    scene.colour,
    4,
  );
  layer.line(
    [
      [middle, row - 7],
      [middle, row + 7],
    ],
    ink,
    1.5,
  );
  layer.mark(
    [left + 6 + share * (width - 12), row],
    isCovered(scene) ? covered : missed,
    11,
    isCovered(scene) ? "diamond" : "x",
    1,
  );
}

/**
 * WebGL's traces cannot be hidden by a style, so they are switched off and on.
 * @param {Plot} plot
 * @param {boolean} shown
 */
function showSolids(plot, shown) {
  const wrong = plot.data.flatMap((/** @type {any} */ trace, /** @type {number} */ i) =>
    trace.scene && trace.uid?.startsWith("live") && (trace.visible !== "legendonly") !== shown ? [i] : [],
  );
  if (!wrong.length) return;
  const moved = () => plot.dispatchEvent(new Event("cp-moved", { bubbles: true }));
  plotly()
    .restyle(plot, { visible: shown || "legendonly" }, wrong)
    .then(() => requestAnimationFrame(moved));
}

/**
 * @param {Plot} plot
 * @param {Scene[]} scenes One for each panel.
 * @param {{unit: number, metered: boolean, ends?: number[], bands?: Bands, panels?: Band[]}} more
 */
export function drawSets(plot, scenes, { unit, metered, ends, bands, panels }) {
  const layer = Layer.of(plot);
  showSolids(plot, false);
  layer.frame(() => {
    layer.hide('.trace[class*="tracelive"]');
    for (const key of /** @type {const} */ (["shapes", "annotations"])) {
      const node = key === "shapes" ? ".shape-group" : ".annotation";
      plot.layout[key]?.forEach((/** @type {any} */ part, /** @type {number} */ i) => {
        if (part.name === "live") layer.hide(`${node}[data-index="${i}"]`);
      });
    }
    for (const view of /** @type {View[]} */ (plot.layout.meta.views)) {
      const scene = scenes[view.panel];
      if (view.kind === "line") drawLine(layer, view, scene, metered);
      else if (view.kind === "plane") drawPlane(layer, view, scene);
      else if (view.kind === "space") drawSpace(layer, view, scene);
      else if (view.kind === "fan") drawFan(layer, view, scene);
      else if (view.kind === "tracks") drawTracks(layer, view, scene);
      else if (bands && panels) drawBands(layer, view, scene, bands, panels[view.panel]);
      if (ends) drawTrip(layer, view, scene, ends);
      if (metered && view.draggable && scene.outcome) meter(layer, view, scene);
    }
    scenes.forEach((scene, panel) => {
      caption(layer, panel, scene, unit);
    });
  });
}

/**
 * Give the picture back to Plotly.
 * @param {Plot} plot
 */
export function clearSets(plot) {
  showSolids(plot, true);
  plot.cpLayer?.clear();
}
