// The search: which texts of an entry it covers, and how a match is brought into view.
/* global element, folderName, asText, asList, badgeOf, headlineOf, reasonsOf, tagsOf */
/* exported searchPredicate, highlighted, excerpt, unshownMatches */
"use strict";

const MAX_MARKS = 20;
/** How many characters an excerpt keeps on each side of a match. */
const EXCERPT_MARGIN = 20;

/** Lower case alone would keep ß apart from SS, ς from σ and İ from i. @param {string} text */
function foldCase(text) {
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase();
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ").replaceAll("i\u0307", "i").normalize();
}

/** Splits a search into words, and phrases in double quotes. @param {string} search */
function termsOf(search) {
  return [...search.matchAll(/"([^"]+)"(?!\S)|\S+/g)].map(([word, phrase]) => phrase ?? word);
}

/** @param {string[]} terms */
function patternOf(terms) {
  const longestFirst = terms.toSorted((one, other) => other.length - one.length);
  return new RegExp(longestFirst.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "giu");
}

/** The texts that a search covers: first those that the entry's row shows, and then the rest. @param {Entry} entry */
function searchedTexts(entry) {
  const { audit, tool_name: tool, files, mistakes } = entry.fields;
  const labels = [badgeOf(entry), headlineOf(entry), ...tagsOf(entry)].map(({ text }) => text);
  const place = [entry.agent, folderName(entry.project), entry.branch, entry.session.name];
  const checks = entry.checks.flatMap(({ name, failingLines, reason }) => [name, ...failingLines, reason]);
  const rest = [entry.message, entry.path, entry.subject, entry.result, audit, tool, ...asList(files), ...asList(mistakes)];
  return [...labels, ...reasonsOf(entry), ...place, ...checks, ...rest.map(asText)];
}

/** An entry must hold every term, in any order. @param {string} search @returns {(entry: Entry) => boolean} */
function searchPredicate(search) {
  const terms = termsOf(search).map(foldCase);
  return (entry) => terms.every((term) => (entry.searchText ??= foldCase(searchedTexts(entry).join("\n"))).includes(term));
}

/** Excerpts that hold the terms which `shown` lacks. @param {Entry} entry @param {string} search @param {string[]} shown */
function unshownMatches(entry, search, shown) {
  /** @type {string[]} */
  const found = [];
  for (const term of termsOf(search).map(foldCase)) {
    const containsTerm = (/** @type {string} */ text) => foldCase(text).includes(term);
    const text = [...shown, ...found].some(containsTerm) ? undefined : searchedTexts(entry).find(containsTerm);
    if (text) found.push(text);
  }
  return found.map((text, index) => {
    const part = excerpt(text, search);
    return index < found.length - 1 ? cutAfterMatches(part, search) : part;
  });
}

/** Where each term first occurs, in order. @param {string} text @param {string} search */
function firstMatches(text, search) {
  const matches = termsOf(search).map((term) => ({ start: text.search(patternOf([term])), length: term.length }));
  const spans = matches.filter(({ start }) => start >= 0).map(({ start, length }) => ({ start, end: start + length }));
  return spans.sort((one, other) => one.start - other.start);
}

/** @param {string} text @param {string} search */
function cutAfterMatches(text, search) {
  const end = (firstMatches(text, search).at(-1)?.end ?? 0) + EXCERPT_MARGIN;
  return end < text.length ? `${text.slice(0, end)}…` : text;
}

/** Drops long stretches before and between the matches, so that they fit one line. @param {string} text @param {string} search */
function excerpt(text, search) {
  let kept = "";
  let keptTo = 0;
  for (const { start, end } of firstMatches(text, search)) {
    if (start - keptTo > 2 * EXCERPT_MARGIN) {
      kept += `${keptTo ? text.slice(keptTo, keptTo + EXCERPT_MARGIN) : ""}…`;
      keptTo = start - EXCERPT_MARGIN;
    }
    kept += text.slice(keptTo, end);
    keptTo = Math.max(keptTo, end);
  }
  return kept + text.slice(keptTo);
}

/** @param {string} text @param {string} search */
function highlighted(text, search) {
  const terms = termsOf(search);
  const matches = terms.length ? [...text.matchAll(patternOf(terms))].slice(0, MAX_MARKS) : [];
  let shownTo = 0;
  /** @type {Child[]} */
  const parts = [];
  for (const match of matches) {
    parts.push(text.slice(shownTo, match.index), element("mark", {}, match[0]));
    shownTo = match.index + match[0].length;
  }
  return [...parts, text.slice(shownTo)];
}
