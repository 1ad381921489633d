// A session's review: its verdict with the reasons, the agent's last message, and the files that changed. The verdict
// is the one that `ccaudit review` gives; the page only shows it.
/* global element, counted, relativePath, verdictBadgeOf */
/* exported verdictBadge, reviewLines, reviewCard */
"use strict";

const MAX_FILES_IN_ROW = 5;

/** @param {Session} session */
function verdictBadge({ review }) {
  if (!review) return undefined;
  const { text, tone } = verdictBadgeOf(review.verdict);
  return element(`span.badge.ending.${tone}`, {}, text);
}

/** @param {string} label @param {Child[]} content */
function labelled(label, ...content) {
  return element("span.labelled", {}, element("span.quiet", {}, label), element("span.content", {}, ...content));
}

/** @param {ChangedFile} file @param {string} project */
function describeFile({ path, change, added, removed }, project) {
  const lines = added === undefined ? "" : ` +${added} −${removed}`;
  return element("span.file", {}, element("code", {}, relativePath(path, project)), element("span.quiet", {}, change === "deleted" ? " deleted" : lines));
}

/** @param {Session} session @param {number} maxFiles */
function reviewLines({ review, entries }, maxFiles = MAX_FILES_IN_ROW) {
  if (!review) return [];
  const { reasons, lastMessage, files, fileCount } = review;
  const shown = files.slice(0, maxFiles).map((file) => describeFile(file, entries[0].project));
  const others = fileCount - shown.length;
  return [
    reasons.length > 0 && labelled("Why", reasons.join("; ")),
    lastMessage && labelled("Agent said", lastMessage),
    shown.length > 0 && labelled("Changed", ...shown, others > 0 && element("span.quiet", {}, `and ${counted(others, "other file")}`)),
  ];
}

/** @param {Session} session */
function reviewCard(session) {
  const lines = reviewLines(session, Infinity);
  return lines.some(Boolean) && element("section.card.review", { "aria-label": "Review" }, ...lines);
}
