// Fits a figure to its width: panels that would be too narrow stack, and headings wrap. Python, which does
// not know the width, lays every figure out for a wide screen.

import { scenesOf } from "./camera.js";

/**
 * Axes that belong together, or a scene: their share of the plotting area, the lines of text above them,
 * and how many of those wrapping has added.
 * @typedef {{names: string[], x: number[], y: number[], notes: any[], lines: number, added: number}} Cell
 */

const TOOLBAR = 26;
const NARROW = 560;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string} text */
export const escaped = (text) => text.replace(/[&<>$%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/**
 * Head each panel of sets with its method, where no card above it does.
 * @param {any} layout
 */
export function namePanels(layout) {
  for (const [i, name] of (layout.meta?.names ?? []).entries()) {
    const note = layout.annotations.find((/** @type {any} */ each) => each.name === `title-${i}`);
    if (!note || note.named) continue;
    Object.assign(note, { text: `<b>${escaped(name)}</b><br>${note.text}`, named: true });
    if (!i) layout.margin = Object.assign(layout.margin ?? {}, { t: (layout.margin?.t ?? 30) + 17 });
  }
}

/**
 * The width of Plotly's marked-up text, erring on the wide side.
 * @param {string} text
 * @param {string} font
 */
function widthOf(text, font) {
  ruler.font = font;
  const lines = text.split("<br>").map((line) => line.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "x"));
  const weight = /^<span[^>]*font-size/.test(text) ? 0.95 : 1.04;
  return Math.max(...lines.map((line) => ruler.measureText(line).width)) * weight + 4;
}

/**
 * The text in lines of at most `room` pixels. A heading's quieter note starts a line of its own.
 * @param {string} text
 * @param {string} font
 * @param {number} room
 */
export function wrapped(text, font, room) {
  if (widthOf(text, font) <= room) return [text];
  return text.split(/ {2}(?=<span)|<br>/).flatMap((part) => {
    const lines = [""];
    for (const word of part.split(/ (?![^<]*>)/)) {
      const longer = `${lines.at(-1)} ${word}`.trimStart();
      if (lines.at(-1) && widthOf(longer, font) > room) lines.push(word);
      else lines[lines.length - 1] = longer;
    }
    return lines;
  });
}

/**
 * @param {any} layout
 * @returns {Cell[]} In reading order.
 */
function cellsOf(layout) {
  /** @type {Set<string>[]} */
  let groups = [];
  for (const name of Object.keys(layout).filter((key) => /^[xy]axis\d*$/.test(key))) {
    const anchor = layout[name].anchor ?? (name[0] === "x" ? "y" : "x");
    const pair = [name, `${anchor[0]}axis${anchor.slice(1)}`].filter((each) => each in layout);
    const joined = groups.filter((group) => pair.some((each) => group.has(each)));
    groups = [
      ...groups.filter((group) => !joined.includes(group)),
      new Set([...pair, ...joined.flatMap((group) => [...group])]),
    ];
  }
  const cells = [...groups.map((group) => [...group]), ...scenesOf(layout).map((name) => [name])].map(
    (names) => {
      const [x, y] = ["x", "y"].map((letter) => {
        const ends = names.flatMap((name) =>
          name[0] === "s"
            ? (layout[name].domain?.[letter] ?? [0, 1])
            : name[0] === letter
              ? (layout[name].domain ?? [0, 1])
              : [],
        );
        return ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 1];
      });
      return { names, x, y, notes: /** @type {any[]} */ ([]), lines: 1, added: 0 };
    },
  );
  const beyond = (/** @type {number} */ value, /** @type {number[]} */ [low, high]) =>
    Math.max(low - value, value - high, 0);
  for (const note of layout.annotations ?? []) {
    if (note.xref !== "paper" || note.yref !== "paper" || !cells.length) continue;
    // A left-anchored note heads the cell that starts after it rather than the one that ends there.
    const x = note.x + (note.xanchor === "left" ? 0.02 : 0);
    const gaps = cells.map((cell) => beyond(x, cell.x) + beyond(note.y, cell.y));
    cells[gaps.indexOf(Math.min(...gaps))].notes.push(note);
  }
  return cells.sort((a, b) => b.y[1] - a.y[1] || a.x[0] - b.x[0]);
}

/**
 * Wrap a cell's headings and axis titles, and count the lines that stand above it.
 * @param {any} layout
 * @param {Cell} cell
 * @param {number} width
 * @param {number} spare Pixels to the right that a heading may run into.
 * @param {{size: number, family: string}} type
 * @returns {number} The extra lines under it.
 */
function wrap(layout, cell, width, spare, { size, family }) {
  const fontOf = (/** @type {any} */ part) => `${part.font?.size ?? size}px ${family}`;
  const shown = cell.notes.filter((note) => !note.textangle);
  const right = shown.find(
    (note) => note.xanchor === "right" && note.yanchor === "bottom" && note.visible !== false,
  );
  // A verdict too wide for its panel keeps only its coloured part.
  if (right && widthOf(right.text, fontOf(right)) > width) right.text = right.text.replace(/^[^<]*(?=<)/, "");
  for (const note of shown.filter(({ xanchor }) => xanchor === "left")) {
    const above = note.yanchor === "bottom";
    const beside = above && right ? widthOf(right.text, fontOf(right)) + 10 : 0;
    // The panels of one case raise their titles together.
    const isTitle = (/** @type {any} */ each) => each.name?.startsWith("title-");
    /** @type {any[]} */
    const twins = isTitle(note) ? layout.annotations.filter(isTitle) : [note];
    const raised = beside > 0 && twins.some(({ text }) => widthOf(text, fontOf(note)) > width - beside);
    const lines = wrapped(note.text, fontOf(note), width + spare);
    const added = lines.join("<br>").split("<br>").length - note.text.split("<br>").length + Number(raised);
    Object.assign(note, { text: lines.join("<br>"), align: "left", room: width + spare });
    if (raised) note.yshift = (note.yshift ?? 0) + 1.3 * size;
    if (!above) continue;
    cell.added = Math.max(cell.added, added);
    cell.lines = Math.max(cell.lines, note.text.split("<br>").length + (note.yshift ?? 0) / (1.3 * size));
  }
  let under = 0;
  for (const axis of cell.names.filter((name) => name[0] === "x").map((name) => layout[name])) {
    const [from, to] = axis.domain ?? [0, 1];
    const lines = wrapped(
      axis.title?.text ?? "",
      `${size - 1}px ${family}`,
      (width * (to - from)) / (cell.x[1] - cell.x[0]) + 30,
    );
    if (lines.length > 1) axis.title.text = lines.join("<br>");
    under = Math.max(under, lines.length - 1);
  }
  return under;
}

/**
 * Move a cell to other shares of the plotting area, with its notes and the shapes on its axes.
 * @param {any} layout
 * @param {Cell} cell
 * @param {{x: number[], y: number[]}} target
 */
function move(layout, cell, target) {
  const ids = cell.names.map((name) => name.replace("axis", ""));
  const shapes = (layout.shapes ?? []).filter((/** @type {any} */ { xref = "x", yref = "y" }) =>
    [xref, yref].some((ref) => ids.includes(ref.split(" ")[0])),
  );
  const notes = (layout.annotations ?? []).filter((/** @type {any} */ { xref = "x", yref = "y" }) =>
    [xref, yref].some((ref) => ids.includes(ref)),
  );
  for (const letter of /** @type {const} */ (["x", "y"])) {
    const [[from, to], [start, end]] = [cell[letter], target[letter]];
    const place = (/** @type {number} */ value) =>
      Math.min(Math.max(start + ((value - from) * (end - start)) / (to - from), start), end);
    for (const name of cell.names) {
      if (name[0] === "s") layout[name].domain = { ...layout[name].domain, [letter]: [start, end] };
      else if (name[0] === letter) layout[name].domain = (layout[name].domain ?? [0, 1]).map(place);
    }
    for (const part of [...cell.notes, ...notes, ...shapes].filter(
      (each) => each[`${letter}ref`] === "paper",
    )) {
      for (const key of [letter, `${letter}0`, `${letter}1`]) if (key in part) part[key] = place(part[key]);
    }
  }
  // An axis that leaned on its neighbour's labels now needs its own.
  for (const axis of cell.names.filter((name) => name[0] === "y").map((name) => layout[name])) {
    const model = axis.matches && layout[`yaxis${axis.matches.slice(1)}`];
    if (model) Object.assign(axis, { showticklabels: model.showticklabels, title: model.title });
  }
}

/**
 * Put the legend under everything, and return the pixels that it needs there.
 * @param {any} layout
 * @param {any[]} data
 * @param {{size: number, family: string}} type
 */
function legendBelow(layout, data, { size, family }) {
  const names = data.filter((trace) => trace.name && trace.showlegend !== false).map((trace) => trace.name);
  if (layout.showlegend === false || !(layout.showlegend || layout.legend) || !names.length) return 0;
  const widths = names.map((name) => widthOf(name, `${size - 1}px ${family}`) + 46);
  const fits = widths.reduce((a, b) => a + b) < layout.width - 12;
  const rows = fits
    ? 1
    : Math.ceil(names.length / Math.max(1, Math.floor((layout.width - 12) / Math.max(...widths))));
  const corner = { x: 0, y: 0, xref: "container", yref: "container", xanchor: "left", yanchor: "bottom" };
  layout.legend = { ...layout.legend, ...corner, orientation: "h", maxheight: 400 };
  return 8 + rows * 1.5 * size;
}

/**
 * On a phone, flat pictures of one case stay in a row under their cards, and give up their labels for that.
 * @param {any} layout
 * @param {{l: number, r: number, t: number, b: number}} margin
 */
function keepAbreast(layout, margin) {
  const views = /** @type {{kind: string}[]} */ (layout.meta?.views ?? []);
  const flat = views.length > 1 && views.every(({ kind }) => kind === "plane" || kind === "tracks");
  if (!flat || layout.width >= NARROW || layout.meta.trip) return false;
  for (const name of Object.keys(layout).filter((key) => /^[xy]axis\d*$/.test(key))) {
    Object.assign(layout[name], { showticklabels: false, ticks: "", automargin: false });
  }
  Object.assign(margin, { l: layout.yaxis.title?.text ? 22 : 1, r: 1, b: layout.xaxis.title?.text ? 24 : 2 });
  const broken = (/** @type {string} */ title) => title.replace(", ", ",<br>");
  for (const note of layout.annotations) {
    if (note.xshift && note.xref !== "paper")
      Object.assign(note, { xanchor: "center", xshift: 0, yshift: -15 });
    if (note.name?.startsWith("title-")) note.text = broken(note.text);
  }
  margin.t += 17;
  layout.meta.titles = layout.meta.titles.map(broken);
  layout.modebar = { orientation: "h" };
  layout.height = Math.min(layout.height, 235);
  return true;
}

/**
 * Changes the layout in place, its height included.
 * @param {any} layout
 * @param {any[]} data
 */
export function reflow(layout, data) {
  const template = layout.template?.layout;
  if (!template) return;
  const [type, cells] = [template.font, cellsOf(layout)];
  const line = 1.3 * type.size;
  const margin = { ...template.margin, ...layout.margin };
  // The toolbar stands upright in the margin, where it hides nothing.
  layout.modebar = { orientation: "v" };
  layout.margin = Object.assign(margin, { r: Math.max(margin.r, TOOLBAR) });
  const abreast = keepAbreast(layout, margin);
  if (layout.legend?.x > 1 && layout.legend.xref !== "container")
    Object.assign(layout.legend, { xref: "container", xanchor: "right", x: 1 - TOOLBAR / layout.width });
  const inner = layout.width - margin.l - margin.r;
  const widthIn = (/** @type {Cell} */ { x }) => inner * (x[1] - x[0]);
  const least = (/** @type {Cell} */ { names }) =>
    names[0][0] === "s" ? 205 : 55 + 100 * names.filter((name) => name[0] === "x").length;
  const stacked = !abreast && cells.some((cell) => widthIn(cell) < Math.min(least(cell), 0.8 * inner));
  if (stacked) namePanels(layout);
  const under = Math.max(
    0,
    ...cells.map((cell) => {
      const next = cells.find(({ x, y }) => x[0] >= cell.x[1] && y[1] > cell.y[0] && y[0] < cell.y[1]);
      const spare = stacked || !next ? 0 : Math.max(0, inner * (next.x[0] - cell.x[1]) - 14);
      return wrap(layout, cell, stacked ? inner : widthIn(cell), spare, type);
    }),
  );
  const tops = cells.filter(({ y }, i) => (stacked ? i === 0 : y[1] > 0.99));
  const more = line * Math.max(0, ...tops.map(({ added }) => added));
  const legend = stacked || layout.width < NARROW ? legendBelow(layout, data, type) : 0;
  const titled = (/** @type {Cell} */ { names }) =>
    names.some((name) => name[0] === "x" && layout[name].title?.text);
  const foot = (/** @type {Cell | undefined} */ cell) =>
    cell && titled(cell) ? (2.5 + under) * line : cell?.names[0][0] === "s" ? 0 : 1.5 * line;
  const before = margin.t + margin.b;
  // Heights go by the window's, which on an upright screen would make a tower of a chart.
  layout.height = Math.min(layout.height, Math.max(Math.round(1.15 * layout.width), 420));
  margin.t += more;
  margin.b = legend ? foot(cells.at(-1)) + legend : margin.b + under * line;
  layout.height += Math.max(0, margin.t + margin.b - before);
  if (!stacked) return;

  const tall = (/** @type {Cell} */ { names, y }) =>
    layout.dragmode === false || y[1] - y[0] < 0.45
      ? 125
      : Math.min(inner * (names[0][0] === "s" ? 0.9 : 0.72), 300);
  const gaps = cells.map((cell, i) => (i ? foot(cells[i - 1]) + (cell.lines + 0.7) * line : 0));
  const needed = cells.reduce((sum, cell, i) => sum + tall(cell) + gaps[i], 0);
  const total = Math.max(needed, layout.height - margin.t - margin.b);
  let top = total;
  cells.forEach((cell, i) => {
    const height = tall(cell) + (total - needed) / cells.length;
    top -= gaps[i] + height;
    move(layout, cell, { x: [0, 1], y: [Math.max(top, 0) / total, Math.min((top + height) / total, 1)] });
  });
  layout.height = Math.round(total + margin.t + margin.b);
}
