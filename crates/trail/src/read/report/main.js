// Start-up, controls and keys. The address holds the filters, the open entry and each list's page, so Back,
// reloading and bookmarks work.
/* global FILTER_NAMES, FIGURES, readTrail, matching, byId, element, counted, formatTime, formatPeriod, folderName,
   periodOf, overview, sessionView, TIMELINE */
"use strict";

const TYPING_PAUSE_MS = 120;
const MAX_DAMAGED_SHOWN = 100;
const PAGE_PREFIX = "page.";
const THEME_KEY = "ccaudit-theme";
const TYPE_LABELS = new Map([
  ["user_prompt", "Prompts"],
  ["tool_answer", "Answers"],
  ["tool_use", "Commands and files"],
  ["guard_verdict", "Guard verdicts"],
  ["audit_result", "Audit results"],
  ["agent_stop", "Stops"],
  ["turn_end", "Ends of turns"],
]);

const trail = readTrail(byId("data").textContent ?? "");
const namesAgents = new Set(trail.entries.map((entry) => entry.agent).filter(Boolean)).size > 1;
const filterForm = /** @type {HTMLFormElement} */ (byId("filters"));

/** The pages at which each view was left, for a link that names none. @type {Map<string, Map<string, number>>} */
const pagesByView = new Map();
/** The link that was last followed from the overview, to take the focus again on return. */
let lastFollowedLink = "";
let typingTimer = 0;
/** The control that is being typed in. All its changes make one step in the history. @type {EventTarget | null} */
let editedControl = null;
/** @type {HTMLElement | null} */
let rowBeforeSearch = null;

/** @param {keyof Filters} name */
function control(name) {
  return /** @type {HTMLInputElement} */ (filterForm.elements.namedItem(name));
}

/** @param {(name: keyof Filters) => string} valueOf */
function filtersFrom(valueOf) {
  return /** @type {Filters} */ (Object.fromEntries(FILTER_NAMES.map((name) => [name, valueOf(name)])));
}

function currentPlace() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const id = parameters.get("entry");
  const entry = id ? trail.entries.find((entry) => entry.id === id) : undefined;
  return {
    filters: filtersFrom((name) => parameters.get(name) ?? ""),
    entry,
    isEntryMissing: Boolean(id && !entry),
  };
}

/** @param {Filters} filters @param {Entry} [entry] */
function addressOf(filters, entry) {
  const pairs = Object.entries({ ...filters, entry: entry?.id ?? "" });
  return `#${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

/** @param {Session} session */
function sessionFilters(session) {
  return { ...filtersFrom(() => ""), session: session.entries[0].id };
}

/** The filters that have no control, each as a link that takes it off. @param {Filters} filters */
function chips(filters) {
  const labels = {
    hour: filters.hour && `The hour from ${formatTime(Date.parse(filters.hour), "brief")}`,
    only: FIGURES.get(filters.only)?.label,
    session: filters.session && "One session",
  };
  return Object.entries(labels).flatMap(([name, label]) => {
    const attributes = { href: addressOf({ ...filters, [name]: "" }), "aria-label": `Remove the filter: ${label}` };
    return label ? [element("a.chip", attributes, `${label} ×`)] : [];
  });
}

/** @param {string} title @param {string} advice */
function emptyView(title, advice) {
  return element("section.card.empty", {}, element("h2", {}, title), element("p.quiet", {}, advice));
}

/** @param {Map<string, number>} pages By the list's title */
function writePages(pages) {
  const { filters, entry } = currentPlace();
  const parameters = new URLSearchParams(addressOf(filters, entry).slice(1));
  for (const [title, page] of pages) parameters.set(PAGE_PREFIX + title, String(page));
  history.replaceState({ isVisited: true }, "", pages.size ? `#${parameters}` : undefined);
}

/** @param {string} viewKey */
function restorePages(viewKey) {
  const named = [...new URLSearchParams(location.hash.slice(1))].filter(([key, page]) => {
    return key.startsWith(PAGE_PREFIX) && /^\d+$/.test(page);
  });
  let pages = new Map(named.map(([key, page]) => [key.slice(PAGE_PREFIX.length), Number(page)]));
  if (!pages.size && !history.state?.isVisited) {
    pages = new Map(pagesByView.get(viewKey));
    // A link that was just followed opens the timeline at its entry.
    pages.delete(TIMELINE);
  }
  pagesByView.set(viewKey, pages);
  writePages(pages);
  return pages;
}

function render() {
  const { filters, entry, isEntryMissing } = currentPlace();
  byId("missing").hidden = !isEntryMissing;
  const pages = restorePages(addressOf(filters, entry?.session.entries[0]));
  /** @type {ViewContext} */
  const context = {
    filters,
    namesAgents,
    pagingOf: (title) => ({ page: pages.get(title), onTurn: (page) => writePages(pages.set(title, page)) }),
    addressOf: (target) => addressOf(filters, target),
    // A session's figures count all of it, whatever the filters.
    addressWith: (changes) => addressOf({ ...(entry ? sessionFilters(entry.session) : filters), ...changes }),
  };
  byId("clear").ariaDisabled = String(!Object.values(filters).some(Boolean));
  byId("chips").replaceChildren(...(entry ? [] : chips(filters)));
  byId("view").replaceChildren(entry ? sessionView(entry, context) : filteredOverview(context));
}

/** @param {ViewContext} context */
function filteredOverview(context) {
  const entries = matching(trail.entries, context.filters);
  byId("announcement").textContent = counted(entries.length, "entry", "entries");
  if (entries.length) return overview(entries, context);
  if (trail.entries.length) return emptyView("No entries match", "Try other words, or clear the filters.");
  const advice = trail.filters
    ? "Make the report again with wider filters."
    : "Prompts, commands, verdicts and audits are recorded once you have run ccaudit install.";
  return emptyView("No entries in this report", advice);
}

function followAddress() {
  clearTimeout(typingTimer);
  const { filters, entry } = currentPlace();
  editedControl = null;
  const wasInChart = Boolean(document.activeElement?.closest(".plot"));
  if (entry && !document.querySelector(".timeline")) lastFollowedLink = addressOf(filters, entry);
  for (const name of FILTER_NAMES) control(name).value = filters[name];
  render();

  const selector = entry
    ? "[aria-current=true]"
    : wasInChart
      ? ".bar[tabindex='0']"
      : `a.row[href="${CSS.escape(lastFollowedLink)}"]`;
  const target = /** @type {HTMLElement | null} */ (document.querySelector(selector));
  if (!entry) lastFollowedLink = "";
  if (!target) return;
  scrollTo(0, 0);
  target.focus({ preventScroll: true });
  if (target.getBoundingClientRect().bottom > innerHeight) target.scrollIntoView({ block: "center" });
}

/** Leaves the controls alone, since writing to a half-typed date would wipe it. */
function applyControls() {
  clearTimeout(typingTimer);
  const address = addressOf(filtersFrom((name) => control(name).value));
  const { filters, entry } = currentPlace();
  if (address === addressOf(filters, entry)) return;
  const typedIn = filterForm.querySelector("input:focus");
  history[typedIn && typedIn === editedControl ? "replaceState" : "pushState"](null, "", address);
  editedControl = typedIn;
  render();
}

/** @param {"agent" | "project" | "branch" | "type"} name @param {(value: string, all: string[]) => string} labelOf */
function fillChoices(name, labelOf) {
  const values = [...new Set(trail.entries.map((entry) => entry[name]))].filter(Boolean);
  const choices = values.map((value) => ({ value, label: labelOf(value, values) }));
  choices.sort((one, other) => one.label.localeCompare(other.label));
  for (const { value, label } of choices) control(name).append(element("option", { value }, label));
}

/** Keeps what was typed, which a browser would clear from a search box. @param {KeyboardEvent} event */
function leaveControlOnEscape(event) {
  if (event.key !== "Escape" || event.isComposing || !(event.target instanceof HTMLElement)) return;
  event.preventDefault();
  event.stopPropagation();
  if (control("text").value !== currentPlace().filters.text) applyControls();
  event.target.blur();
  if (rowBeforeSearch?.isConnected) rowBeforeSearch.focus();
  rowBeforeSearch = null;
}

function focusSearch() {
  rowBeforeSearch = document.querySelector("[data-row]:focus");
  control("text").focus();
}

function setUpFilters() {
  filterForm.hidden = trail.entries.length === 0;
  fillChoices("project", (path, all) => {
    const name = folderName(path);
    return all.some((other) => other !== path && other.includes(name) && folderName(other) === name) ? path : name;
  });
  byId("agent-filter").hidden = !namesAgents;
  fillChoices("agent", (agent) => agent);
  fillChoices("branch", (branch) => branch);
  fillChoices("type", (type) => TYPE_LABELS.get(type) ?? type);
  filterForm.addEventListener("input", (event) => {
    clearTimeout(typingTimer);
    if (event.target === control("text")) typingTimer = window.setTimeout(applyControls, TYPING_PAUSE_MS);
    else applyControls();
  });
  control("text").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    applyControls();
    editedControl = null;
    moveAmongRows(1);
  });
  filterForm.addEventListener("keydown", leaveControlOnEscape);
  filterForm.addEventListener("focusout", () => (editedControl = null));
  filterForm.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => {
    for (const name of FILTER_NAMES) control(name).value = "";
    applyControls();
  });
}

/** A browser may refuse storage to a local file. @template T @param {(storage: Storage) => T} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const label = () => byId("theme").replaceChildren(isDark() ? "Light theme" : "Dark theme");
  byId("theme").addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    dataset.theme = theme;
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    label();
  });
  const stored = withStorage((storage) => storage.getItem(THEME_KEY));
  if (stored === "light" || stored === "dark") dataset.theme = stored;
  system.addEventListener("change", label);
  label();
}

function describeReport() {
  const { entries, filters, omitted, damaged, generated } = trail;
  const period = periodOf(entries);
  const coverage = [period && formatPeriod(period.first, period.last), counted(entries.length, "entry", "entries"), filters];
  byId("coverage").textContent = coverage.filter(Boolean).join(" · ");
  const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  byId("origin").textContent = `Made by ccaudit on ${formatTime(generated, "full")}. Times are in ${zone}.`;
  if (omitted) {
    const notice = `${counted(omitted, "older entry is", "older entries are")} left out. To see them, make a report with --until.`;
    byId("notices").append(element("p.notice", {}, notice));
  }
  if (damaged.length) {
    const lines = damaged.slice(0, MAX_DAMAGED_SHOWN);
    if (damaged.length > lines.length) lines.push(`and ${(damaged.length - lines.length).toLocaleString()} more`);
    const summary = element("summary", {}, `${counted(damaged.length, "file")} could not be read`);
    byId("notices").append(element("details.notice", {}, summary, ...lines.map((line) => element("p", {}, line))));
  }
}

/** @param {1 | -1} step */
function moveAmongRows(step) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-row]")]);
  rows[rows.findIndex((row) => row === document.activeElement) + step]?.focus();
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") focusSearch();
  else if (event.key === "j") moveAmongRows(1);
  else if (event.key === "k") moveAmongRows(-1);
  else if (event.key === "Escape" && currentPlace().entry) location.hash = addressOf(currentPlace().filters);
  else return;
  event.preventDefault();
}

/** A link to where we already are changes no address, yet the reader may have scrolled away. @param {MouseEvent} event */
function followLinkToHere({ target }) {
  if (target instanceof Element && target.closest("a")?.href === location.href) followAddress();
}

describeReport();
setUpFilters();
setUpTheme();
addEventListener("keydown", handleShortcut);
addEventListener("click", followLinkToHere);
addEventListener("hashchange", followAddress);
followAddress();
