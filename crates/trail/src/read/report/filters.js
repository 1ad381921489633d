// Chooses the entries that the overview shows.
/* global asList, searchPredicate, isFailedAudit, HOUR */
/* exported FILTER_NAMES, FIGURES, matching */
"use strict";

/** @typedef {Record<typeof FILTER_NAMES[number], string>} Filters */

const FILTER_NAMES = /** @type {const} */ (["text", "agent", "project", "branch", "type", "from", "to", "hour", "only", "session"]);

/** The entries behind each figure, by its value in the filter `only`. @type {Map<string, { label: string, test: (entry: Entry) => boolean }>} */
const FIGURES = new Map([
  ["prompts", { label: "Prompts", test: ({ kind }) => kind === "prompt" }],
  ["commands", { label: "Commands", test: ({ kind }) => kind === "command" || kind === "call" }],
  ["files", { label: "Files changed", test: ({ kind, fields }) => kind === "file" || asList(fields.changed_files).length > 0 }],
  ["denied", { label: "Denied", test: ({ result }) => result === "deny" }],
  ["asked", { label: "Asked", test: ({ result }) => result === "ask" }],
  ["failed", { label: "Failed audits", test: isFailedAudit }],
]);

/**
 * Both dates are whole local days. `hour` is the time at which one starts, and `session` the id of its first entry.
 * @param {Entry[]} entries
 * @param {Filters} filters
 */
function matching(entries, { text, agent, project, branch, type, from, to, hour, only, session }) {
  const hourStart = Date.parse(hour);
  const figure = FIGURES.get(only);
  const matchesText = searchPredicate(text);
  const earliest = Date.parse(`${from}T00:00:00`);
  const latest = Date.parse(`${to}T23:59:59.999`);
  return entries.filter(
    (entry) =>
      (!agent || entry.agent === agent) &&
      (!project || entry.project === project) &&
      (!branch || entry.branch === branch) &&
      (!type || entry.type === type) &&
      (!from || entry.time >= earliest) &&
      (!to || entry.time <= latest) &&
      (!hour || (entry.time >= hourStart && entry.time < hourStart + HOUR)) &&
      (!figure || figure.test(entry)) &&
      (!session || entry.session.entries[0].id === session) &&
      matchesText(entry),
  );
}
