// The dashboard's one component. Each mount is a chart, a control of ours, or bytes that were sent ahead.

import { show } from "../chart.js";
import { element } from "../controls.js";
import { Explorer } from "../explorer.js";
import { allowTrips } from "../trip.js";
import { unpack } from "../unpack.js";
import { allowWhatIfs } from "../whatif.js";
import { dials, playButton } from "./dials.js";
import { tidyHistory } from "./history.js";
import { followLesson } from "./lesson.js";
import { pad } from "./pad.js";
import { read, watch } from "./sliders.js";

/** @import {Plot} from "../types.js" */
/** @import {Frames} from "./lesson.js" */

/** @typedef {{data: any, parentElement: Plot, setTriggerValue: (name: string, value: unknown) => void}} Mount */

const explorer = new Explorer(document.body);
/** @type {Record<string, import("../types.js").Table>} */
const tables = {};
/** @type {Frames | undefined} */
let frames;
/** @type {{edits: Record<string, number[] | null>, size: number, send: (edits: object) => void} | undefined} */
let whatIf;

let linkedAlpha = 0;

function follow() {
  // A link may name an alpha between the slider's steps.
  const alpha = Math.abs(read("alpha") - linkedAlpha) < 0.0051 ? linkedAlpha : read("alpha");
  explorer.update({ setting: { k: read("k"), alpha } });
  followLesson(frames);
  askForMore();
}

/** @type {(() => unknown) | undefined} */
let nextTurn;

/** @type {(() => unknown) | undefined} */
let askForRest;

/**
 * The server goes on once the charts are drawn. It works ahead only for a tab that is in sight, and not under
 * a drag that needs nothing more.
 */
function askForMore() {
  if (document.querySelector(".cp-chart[aria-busy=true]")) return;
  askForRest?.();
  askForRest = undefined;
  if (document.hidden || (explorer.held && explorer.plots.every((plot) => explorer.follows(plot)))) return;
  nextTurn?.();
  nextTurn = undefined;
}

tidyHistory();
// On a phone the sidebar is the menu of pages, and would go on covering the one that was chosen.
addEventListener("click", ({ target }) => {
  if (!(/** @type {Element} */ (target).closest?.('[data-testid="stSidebarNavLink"]'))) return;
  /** @type {HTMLElement | null} */ (
    document.querySelector('[data-testid="stSidebarCollapseButton"] button')
  )?.click();
});
watch(follow);
for (const type of ["visibilitychange", "cp-drawn"]) document.addEventListener(type, askForMore);
for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(
    type,
    ({ target }) => {
      const onSlider = /** @type {Element} */ (target).closest?.(".stSlider, .cp-slider");
      if (type !== "pointerdown" || onSlider) explorer.update({ held: type === "pointerdown" });
      askForMore();
    },
    true,
  );
}
/** @type {((ends: number[]) => void) | undefined} */
let sendTrip;
allowTrips(explorer, (ends) => sendTrip?.(ends));
allowWhatIfs(explorer, true, (what, point) => {
  if (!whatIf) return;
  whatIf.edits[what === "new" ? whatIf.size++ : what] = point;
  whatIf.send(whatIf.edits);
});

/**
 * A control outlives reruns, for as long as `name` stays the same.
 * @template {{node: HTMLElement}} Control
 * @param {Plot} holder
 * @param {unknown} name
 * @param {() => Control} build
 * @returns {Control}
 */
function built(holder, name, build) {
  if (holder.cpSeen !== name || !holder.contains(holder.cpControl.node)) {
    holder.cpControl?.node.remove();
    Object.assign(holder, { cpSeen: name, cpControl: build() }).append(holder.cpControl.node);
  }
  return holder.cpControl;
}

/** @type {Record<string, (mount: Mount, send: (value: unknown) => void) => void>} */
const KINDS = {
  chart({ data, parentElement }, send) {
    const plot = /** @type {Plot} */ (
      parentElement.querySelector(".cp-chart") ?? parentElement.appendChild(element("div"))
    );
    const seen = [data.figure, data.height, data.scale, getComputedStyle(plot).color].join();
    const onClick = data.clicks ? (/** @type {number} */ x, /** @type {number} */ y) => send([x, y]) : null;
    plot.cpCaption = data.caption;
    if (seen === plot.cpSeen) return;
    Object.assign(plot, { cpSeen: seen, cpSent: { ...data, figure: JSON.parse(data.figure), onClick } });
    plot.dataset.name = data.name;
    show(plot, plot.cpSent);
  },
  dials({ data, parentElement }, send) {
    linkedAlpha = data.alpha;
    built(parentElement, data.members, () => ({ node: dials(data, send) }));
  },
  play({ data, parentElement }, send) {
    built(parentElement, data.ks.join(), () => ({ node: playButton(explorer, data.ks, send) }));
  },
  pad({ data, parentElement }, send) {
    const { set } = built(parentElement, "", () => pad(data, send));
    if (parentElement.cpDrawing !== data.drawing) set(data.drawing);
    parentElement.cpDrawing = data.drawing;
  },
  again({ parentElement }, send) {
    nextTurn = () => parentElement.isConnected && send(Math.random());
  },
  rest({ parentElement }, send) {
    askForRest = () => parentElement.isConnected && send(Math.random());
  },
  echo({ parentElement }, send) {
    if (!parentElement.cpSeen) send(Math.random());
    parentElement.cpSeen = true;
  },
  top({ data, parentElement }) {
    if ((parentElement.cpSeen ?? data.of) !== data.of) document.querySelector(".stMain")?.scrollTo(0, 0);
    parentElement.cpSeen = data.of;
  },
  trip(_, send) {
    sendTrip = send;
  },
  "what-if"({ data: { on, edits, size } }, send) {
    whatIf = { edits: { ...edits }, size, send };
    // An answer has come; whatever the hand did before is in it, or has been reset.
    explorer.update(on ? { metered: true } : { metered: false, moved: undefined });
  },
};

/**
 * @param {Plot} holder
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function receive(holder, bytes) {
  const checksum = bytes.slice(-8).join(); // gzip's own
  if (holder.cpSeen === checksum) return;
  holder.cpSeen = checksum;
  holder.ariaBusy = "true";
  const { kind, ...sent } = await unpack(bytes);
  if (holder.cpSeen !== checksum) return;
  if (kind === "frames") frames = sent;
  else if (kind === "case") explorer.update({ case: sent });
  else if (kind === "bands") explorer.update({ bands: sent });
  else {
    tables[kind] = sent;
    explorer.update({ tables: [tables.table, tables["first-table"]].filter(Boolean) });
  }
  holder.ariaBusy = "false";
}

/** @param {Mount} mount */
export default async function render(mount) {
  const { data, parentElement, setTriggerValue } = mount;
  parentElement.cpTrigger = setTriggerValue;
  if (data instanceof Uint8Array) await receive(parentElement, /** @type {Uint8Array<ArrayBuffer>} */ (data));
  else KINDS[data.kind]?.(mount, (value) => parentElement.cpTrigger("sent", value));
  follow();
}
