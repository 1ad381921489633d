// Builds elements, and formats numbers and times. Strings only ever enter the page as text nodes or attribute values.
/* exported byId, counted, formatTime, formatPeriod, formatTimes, formatDuration, folderName, relativePath, paged */
"use strict";

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {{ page?: number, onTurn: (page: number) => void }} Paging Pages count from 1 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tagAndClasses Such as `span.badge.deny`
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function element(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) if (child) node.append(typeof child === "string" ? revealControls(child) : child);
  return node;
}

/** Escapes and direction overrides could make a command read as another. @param {string} text */
function revealControls(text) {
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (control) => {
    return `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

/** @param {number} count @param {string} one */
function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

const TIME_FORMATS = {
  clock: new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" }),
  hour: new Intl.DateTimeFormat([], { timeStyle: "short", hourCycle: "h23" }),
  day: new Intl.DateTimeFormat([], { month: "short", day: "numeric" }),
  month: new Intl.DateTimeFormat([], { month: "short", year: "numeric" }),
  year: new Intl.DateTimeFormat([], { year: "numeric" }),
  date: new Intl.DateTimeFormat([], { dateStyle: "medium" }),
  brief: new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  full: new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" }),
};

/** @param {number} time @param {keyof typeof TIME_FORMATS} format */
function formatTime(time, format) {
  if (Number.isNaN(time)) return "No time";
  const needsYear = format === "brief" && new Date(time).getFullYear() !== new Date().getFullYear();
  return TIME_FORMATS[needsYear ? "full" : format].format(time);
}

/** @param {number} start @param {number} end */
function formatPeriod(start, end) {
  return TIME_FORMATS.date.formatRange(start, end);
}

/** @param {{ first: number, last: number } | undefined} period */
function formatTimes(period) {
  if (!period) return formatTime(NaN, "brief");
  const isOneDay = formatTime(period.first, "date") === formatTime(period.last, "date");
  const start = formatTime(period.first, "brief");
  return period.last - period.first < 60_000 ? start : `${start}–${formatTime(period.last, isOneDay ? "hour" : "brief")}`;
}

/** @param {number} milliseconds */
function formatDuration(milliseconds) {
  const minutes = Math.round(milliseconds / 60_000);
  if (!(minutes >= 1)) return "";
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return counted(Math.round(minutes / (24 * 60)), "day");
}

/** @param {string} path */
function folderName(path) {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** @param {string} path @param {string} folder */
function relativePath(path, folder) {
  return folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/**
 * Shows one page of `items` at a time, which keeps the document small however long the trail is.
 * @template T
 * @param {T[]} items
 * @param {Paging & { size: number, showing?: number }} options Without a page, it opens at the item `showing`
 * @param {(items: T[]) => HTMLElement[]} render
 */
function paged(items, { size, page, showing = 0, onTurn }, render) {
  const list = element("div.page");
  const position = element("span.quiet", { "aria-live": "polite" });
  const previous = element("button", { type: "button" }, "Previous");
  const next = element("button", { type: "button" }, "Next");
  let start = Math.floor(Math.max(0, Math.min(page ? (page - 1) * size : showing, items.length - 1)) / size) * size;

  function show() {
    const end = Math.min(start + size, items.length);
    list.replaceChildren(...render(items.slice(start, end)));
    position.textContent = `${(start + 1).toLocaleString()}–${end.toLocaleString()} of ${items.length.toLocaleString()}`;
    // A button that was really disabled would drop the keyboard's focus.
    previous.ariaDisabled = String(start === 0);
    next.ariaDisabled = String(end === items.length);
  }

  /** @param {number} step */
  function turn(step) {
    if (start + step < 0 || start + step >= items.length) return;
    start += step;
    show();
    onTurn(start / size + 1);
    if (list.offsetHeight > innerHeight || list.getBoundingClientRect().top < 0) {
      list.scrollIntoView();
      /** @type {HTMLElement | null} */ (list.querySelector("[data-row]"))?.focus();
    }
  }

  previous.addEventListener("click", () => turn(-size));
  next.addEventListener("click", () => turn(size));
  show();
  return element("div", {}, list, items.length > size && element("div.pager", {}, position, previous, next));
}
