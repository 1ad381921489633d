// Which entries the overview is about.
/* global searchTest */
/* exported FILTER_NAMES, matching */
"use strict";

/** @typedef {Record<typeof FILTER_NAMES[number], string>} Filters */

const FILTER_NAMES = /** @type {const} */ (["text", "agent", "project", "branch", "type", "from", "to"]);

/** Both dates are whole local days. @param {Entry[]} entries @param {Filters} filters */
function matching(entries, { text, agent, project, branch, type, from, to }) {
  const holdsText = searchTest(text);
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
      holdsText(entry),
  );
}
