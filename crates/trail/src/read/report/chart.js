// Draws activity over time as bars. Choosing a bar filters the overview to its period.
/* global element, counted, formatTime, formatPeriod */
/* exported HOUR, activityChart, periodOf */
"use strict";

/**
 * @typedef {object} TimeUnit
 * @property {string} name
 * @property {number} hours Roughly, to choose a unit
 * @property {keyof typeof TIME_FORMATS} tick
 * @property {(from: Date, steps: number) => Date} start The start of the unit that lies `steps` after the one holding `from`
 *
 * @typedef {{ start: number, end: number, prompts: number, actions: number, attention: number }} Bar
 */

const HOUR = 3_600_000;
const MAX_BARS = 72;
const MIN_BARS = 12;
const TICKS = 6;

/** @type {TimeUnit[]} */
const TIME_UNITS = [
  { name: "hour", hours: 1, tick: "hour", start: (from, steps) => new Date(new Date(from).setMinutes(0, 0, 0) + steps * HOUR) },
  { name: "day", hours: 24, tick: "day", start: (from, steps) => daysAfter(from, steps) },
  { name: "week", hours: 168, tick: "day", start: (from, steps) => daysAfter(from, 7 * steps - ((from.getDay() + 6) % 7)) },
  { name: "month", hours: 730, tick: "month", start: (from, steps) => new Date(from.getFullYear(), from.getMonth() + steps) },
  { name: "year", hours: 8766, tick: "year", start: (from, steps) => new Date(from.getFullYear() + steps, 0) },
];

/** @param {Date} date @param {number} days */
function daysAfter(date, days) {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);
}

/** The local day, as a date input takes it. @param {number} time */
function dayOf(time) {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** @param {Entry[]} entries */
function periodOf(entries) {
  let first = Infinity;
  let last = -Infinity;
  for (const { time } of entries) {
    if (time < first) first = time;
    if (time > last) last = time;
  }
  return first <= last ? { first, last } : undefined;
}

/** @param {Entry[]} entries @param {{ first: number, last: number }} period */
function barsOf(entries, { first, last }) {
  const longest = TIME_UNITS[TIME_UNITS.length - 1];
  const unit = TIME_UNITS.find(({ hours }) => last - first <= hours * HOUR * MAX_BARS) ?? longest;
  // Only a wrong clock spans more years than there are bars.
  const stride = Math.max(1, Math.ceil((last - first) / (unit.hours * HOUR * MAX_BARS)));
  const edge = (/** @type {number} */ index) => unit.start(new Date(first), index * stride).getTime();
  /** @type {Bar[]} */
  const bars = [];
  for (let index = 0; index < MIN_BARS || edge(index) <= last; index++) {
    bars.push({ start: edge(index), end: edge(index + 1), prompts: 0, actions: 0, attention: 0 });
  }
  for (const { time, kind, needsAttention } of entries) {
    const bar = bars.find(({ end }) => time < end);
    if (bar) bar[needsAttention ? "attention" : kind === "prompt" ? "prompts" : "actions"]++;
  }
  return { unit, bars };
}

/** @param {Bar} bar @param {TimeUnit} unit */
function describeBar({ start, end, prompts, actions, attention }, unit) {
  const when = unit.name === "hour" ? formatTime(start, "full") : formatPeriod(start, end - 1);
  return `${when}: ${counted(prompts, "prompt")}, ${counted(actions, "action")}, ${attention} needing attention`;
}

/** @param {Bar} bar @param {TimeUnit} unit */
function filtersOf({ start, end }, unit) {
  return unit.name === "hour" ? { hour: new Date(start).toISOString() } : { from: dayOf(start), to: dayOf(end - 1) };
}

/** The next even number with few digits, so that the middle line has a round label too. @param {number} count */
function scaleTop(count) {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(count / 4)));
  return Math.ceil(count / step) * step;
}

/** The bars are one tab stop, with arrow keys between them. @param {HTMLElement} plot @param {HTMLElement[]} buttons */
function addArrowKeys(plot, buttons) {
  buttons[buttons.length - 1].tabIndex = 0;
  plot.addEventListener("keydown", (event) => {
    const at = buttons.findIndex((button) => button === event.target);
    const target = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 }[event.key] ?? -1];
    if (!target || event.altKey || event.metaKey) return;
    event.preventDefault();
    for (const button of buttons) button.tabIndex = button === target ? 0 : -1;
    target.focus();
  });
}

/** @param {Entry[]} entries @param {(period: Partial<Filters>) => void} narrow */
function activityChart(entries, narrow) {
  const period = periodOf(entries);
  if (!period) return undefined;
  const { unit, bars } = barsOf(entries, period);
  const totalOf = (/** @type {Bar} */ bar) => bar.prompts + bar.actions + bar.attention;
  const top = scaleTop(Math.max(1, ...bars.map(totalOf)));
  const readout = element("p.readout.quiet");

  const columns = bars.map((bar) => {
    if (!totalOf(bar)) return element("span.bar");
    const label = describeBar(bar, unit);
    const parts = /** @type {const} */ (["attention", "actions", "prompts"]).map(
      (part) => bar[part] > 0 && element(`span.${part}`, { style: `height: ${(100 * bar[part]) / top}%` }),
    );
    const button = element("button.bar", { type: "button", tabindex: "-1", "aria-label": label }, ...parts);
    button.addEventListener("click", () => narrow(filtersOf(bar, unit)));
    for (const name of ["pointerenter", "focus"]) button.addEventListener(name, () => readout.replaceChildren(label));
    for (const name of ["pointerleave", "blur"]) button.addEventListener(name, () => readout.replaceChildren());
    return button;
  });
  const plot = element("div.plot", { role: "toolbar", "aria-label": "Choose a period" }, ...columns);
  addArrowKeys(plot, columns.filter((column) => column.matches("button")));

  const barsPerTick = Math.ceil(bars.length / TICKS);
  const ticks = bars.flatMap(({ start }, index) => {
    const style = `left: ${(100 * index) / bars.length}%`;
    const hasTick = index % barsPerTick === 0 && index < 0.92 * bars.length;
    // There is no room for both the date and the hour, so the date is shown where it changes.
    const isNewDay = unit.name === "hour" && dayOf(start) !== dayOf((bars[index - barsPerTick] ?? bars[0]).start);
    return hasTick ? [element("span", { style }, formatTime(start, isNewDay ? "day" : unit.tick))] : [];
  });
  const levels = [top, top / 2, 0].map((level) => element("span", {}, level.toLocaleString()));
  const legend = Object.entries({ prompts: "Prompts", actions: "Actions", attention: "Needs attention" }).map(
    ([part, label]) => element("span", {}, element(`i.${part}`), label),
  );
  return element(
    "section.card.activity",
    { "aria-label": "Activity" },
    element("header", {}, element("h2", {}, `Activity by ${unit.name}`), readout, element("p.legend.quiet", {}, ...legend)),
    element(
      "div.chart",
      {},
      element("div.levels.quiet", { "aria-hidden": "true" }, ...levels),
      plot,
      element("div.ticks.quiet", { "aria-hidden": "true" }, ...ticks),
    ),
  );
}
