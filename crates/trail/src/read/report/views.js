// The overview, and one session's timeline.
/* global element, counted, formatTime, formatTimes, formatDuration, folderName, paged, tally, groupBySession, asText,
   asList, badgeOf, headlineOf, reasonsOf, tagsOf, highlighted, excerpt, unshownMatches, FIGURES,
   activityChart, periodOf, verdictBadge, reviewLines, reviewCard */
/* exported overview, sessionView, TIMELINE */
"use strict";

/**
 * @typedef {object} ViewContext
 * @property {Filters} filters
 * @property {boolean} namesAgents Whether the report has more than one agent
 * @property {(entry?: Entry) => string} addressOf An entry's place in its session, or else the overview
 * @property {(changes: Partial<Filters>) => string} addressWith The overview of what is shown, with further filters
 * @property {(title: string) => Paging} pagingOf Where a list was left
 */

const TIMELINE = "Timeline";
const LIST_PAGE = 12;
const TIMELINE_PAGE = 200;

/** @param {Entry} entry @param {string} search */
function badge(entry, search) {
  const { text, tone } = badgeOf(entry);
  return element(`span.badge.${tone}`, {}, ...highlighted(text, search));
}

/** @param {Entry} entry @param {string} search @param {boolean} isOneLine */
function headline(entry, search, isOneLine) {
  const { text, isCode } = headlineOf(entry);
  if (!text) return element("span.headline.quiet", {}, "No text");
  return element(isCode ? "code.headline" : "span.headline", {}, ...highlighted(isOneLine ? excerpt(text, search) : text, search));
}

/** @param {Entry} entry @param {boolean} namesAgents */
function describeLocation({ agent, project, branch }, namesAgents) {
  return joinWithDots(namesAgents && agent, folderName(project), branch);
}

/** @param {(string | false)[]} parts */
function joinWithDots(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {ReturnType<typeof tally>} counts */
function describeWork({ prompts, commands, files, audits }) {
  const counts = Object.entries({ prompt: prompts, command: commands, file: files, audit: audits });
  return joinWithDots(...counts.map(([noun, count]) => count > 0 && counted(count, noun)));
}

/** @param {Session} session */
function sessionTitle({ name, turns }) {
  if (!name) return "Terminal and CI runs";
  return turns.find(({ prompt }) => prompt?.message.trim())?.prompt?.message ?? `Session ${name}`;
}

/** @param {string} label @param {Child[]} value */
function figure(label, ...value) {
  return element("div", {}, element("dt.quiet", {}, label), element("dd", {}, ...value));
}

/** @param {Entry[]} entries @param {ViewContext} context @param {number} sessions */
function figures(entries, { addressWith }, sessions = 0) {
  const { prompts, commands, files, denied, asked, audits, failedAudits, cost } = tally(entries);
  /** @type {(only: string, count: number, tone?: string, note?: string) => HTMLElement} */
  const linked = (only, count, tone = "plain", note = "") => {
    const label = FIGURES.get(only)?.label ?? only;
    const small = note && element("small.quiet", {}, ` ${note}`);
    if (!count) return figure(label, "0", small);
    const text = count.toLocaleString();
    const link = element(`a.${tone}`, { href: addressWith({ only }), "aria-label": `${label}: ${text}` }, text);
    const cell = figure(label, link, small);
    cell.addEventListener("click", ({ target }) => {
      if (target !== link) link.click();
    });
    return cell;
  };
  return element(
    "dl.card.figures",
    {},
    sessions > 0 && figure("Sessions", sessions.toLocaleString()),
    linked("prompts", prompts),
    linked("commands", commands),
    linked("files", files),
    linked("denied", denied, "bad"),
    linked("asked", asked, "caution"),
    linked("failed", failedAudits, "bad", audits ? `of ${audits.toLocaleString()}` : ""),
    cost > 0 && figure("Audit cost", `$${cost.toFixed(2)}`),
  );
}

/** @param {Entry} entry @param {ViewContext} context */
function entryLink(entry, { addressOf, filters, namesAgents }) {
  const reason = reasonsOf(entry)[0] ?? (entry.kind === "prompt" ? "" : entry.turn.prompt?.message);
  const place = describeLocation(entry, namesAgents);
  const matches = unshownMatches(entry, filters.text, [badgeOf(entry).text, headlineOf(entry).text, place]);
  const note = joinWithDots(place, ...(matches.length ? matches : [reason ?? ""]));
  return element(
    "a.row",
    { href: addressOf(entry), "data-row": "" },
    element("span.line", {}, badge(entry, filters.text), headline(entry, filters.text, true), element("time.quiet", {}, formatTime(entry.time, "brief"))),
    element("span.note.quiet", {}, ...highlighted(note, filters.text)),
  );
}

/** @param {Entry[]} entries The matching entries of one session @param {ViewContext} context */
function sessionLink(entries, { addressOf, namesAgents }) {
  const latest = entries[entries.length - 1];
  const counts = tally(entries);
  const flagged = entries.filter((entry) => entry.needsAttention).length;
  const fixed = entries.filter((entry) => entry.passedLater).length;
  return element(
    "a.row",
    { href: addressOf(entries[0]), "data-row": "" },
    element(
      "span.line",
      {},
      verdictBadge(latest.session),
      element("span.headline", {}, sessionTitle(latest.session)),
      flagged > 0 && element(flagged > counts.asked ? "span.badge.bad" : "span.badge.caution", {}, `${flagged} to review`),
      element("time.quiet", {}, formatTimes(periodOf(latest.session.entries))),
    ),
    element("span.note.quiet", {}, joinWithDots(describeLocation(latest, namesAgents), describeWork(counts), fixed > 0 && `${counted(fixed, "failure")} fixed`)),
    ...reviewLines(latest.session),
  );
}

/**
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T, context: ViewContext) => HTMLElement} renderItem
 * @param {ViewContext} context
 */
function listCard(title, items, renderItem, context, whenEmpty = "") {
  const options = { size: LIST_PAGE, ...context.pagingOf(title) };
  return element(
    "section.card",
    { "aria-label": title },
    element("header", {}, element("h2", {}, title), element("span.quiet", {}, items.length.toLocaleString())),
    items.length
      ? paged(items, options, (page) => page.map((item) => renderItem(item, context)))
      : element("p.empty.quiet", {}, whenEmpty),
  );
}

/** @param {Entry[]} entries @param {ViewContext} context */
function attentionCard(entries, context) {
  const flagged = entries.filter((entry) => entry.needsAttention);
  return listCard("Needs attention", flagged, entryLink, context, "No denials, questions from the guard or audits that still fail.");
}

/** @param {Entry[]} entries The entries that match the filters @param {ViewContext} context */
function overview(entries, context) {
  const sessions = groupBySession(entries);
  const newestFirst = entries.toReversed();
  const { text, type, hour, only } = context.filters;
  const isLookingForEntries = Boolean(text.trim() || type || hour || only);
  return element(
    "div.stack",
    {},
    figures(entries, context, sessions.length),
    isLookingForEntries && listCard("Matching entries", newestFirst, entryLink, context),
    element(
      "div.columns",
      {},
      listCard("Sessions", sessions, sessionLink, context),
      element(
        "div.stack",
        {},
        activityChart(entries, (period) => (location.hash = context.addressWith(period))),
        attentionCard(newestFirst, context),
      ),
    ),
  );
}

/** Lists the entry's other fields, under the trail's own key names. @param {Entry} entry */
function entryFacts({ fields, checks }) {
  const facts = element("dl.facts");
  /** @type {(term: string, value: string) => void} */
  const add = (term, value) => facts.append(element("dt.quiet", {}, term), element("dd", {}, value));
  for (const { name, outcome, reason, cached } of checks) {
    add(joinWithDots("check", outcome, cached && "cached"), reason ? `${name}: ${reason}` : name);
  }
  for (const [key, value] of Object.entries(fields)) {
    if (["message", "checks", "answers"].includes(key) || value === null) continue;
    if (typeof value !== "object" || Array.isArray(value)) add(key, asList(value).map(asText).join(", "));
    else for (const [inner, part] of Object.entries(value)) add(`${key}.${inner}`, asText(part));
  }
  return facts;
}

/** @param {Entry} entry @param {Entry} chosen @param {string} search */
function timelineEntry(entry, chosen, search) {
  const tags = tagsOf(entry).map(({ text, tone }) => element(`span.tag.${tone}`, {}, ...highlighted(text, search)));
  const reasons = reasonsOf(entry);
  if (entry === chosen) {
    const labels = [badgeOf(entry), headlineOf(entry), ...tagsOf(entry)].map(({ text }) => text);
    reasons.push(...unshownMatches(entry, search, [...labels, ...reasons, describeLocation(entry, true)]));
  }
  const summary = element(
    "summary",
    { "data-row": "", "aria-current": String(entry === chosen) },
    element("time.quiet", {}, formatTime(entry.time, "clock")),
    badge(entry, search),
    element(
      "span.body",
      {},
      element("span.line", {}, headline(entry, search, false), ...tags),
      ...reasons.map((reason) => element("span.reason.quiet", {}, ...highlighted(reason, search))),
    ),
  );
  const details = element(entry === entry.turn.prompt ? "details.entry.opening" : "details.entry", {}, summary);
  details.addEventListener("toggle", () => details.append(entryFacts(entry)), { once: true });
  return details;
}

/** @param {Entry[]} entries One page, turn by turn @param {Entry} chosen @param {string} search */
function timelinePage(entries, chosen, search) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  let shownDay = "";
  entries.forEach((entry, index) => {
    const { turn } = entry;
    const startsBlock = turn !== entries[index - 1]?.turn;
    if (startsBlock) blocks.push(element("article.turn"));
    const block = blocks[blocks.length - 1];
    const day = formatTime(entry.time, "date");
    if (day !== shownDay) block.append(element("h3.day.quiet", {}, day));
    shownDay = day;
    if (startsBlock && entry !== turn.prompt && entry.session.name) {
      const note = turn.prompt ? `Continued: ${turn.prompt.message}` : "The prompt is not in this report";
      block.append(element("p.note.quiet", {}, note));
    }
    block.append(timelineEntry(entry, chosen, search));
  });
  return blocks;
}

/**
 * The whole session, whatever the filters, since an entry is judged by its context.
 * @param {Entry} chosen
 * @param {ViewContext} context
 */
function sessionView(chosen, context) {
  const { session } = chosen;
  const inTurnOrder = session.turns.flatMap((turn) => turn.entries);
  const prompts = session.entries.filter((entry) => entry.kind === "prompt");
  const period = periodOf(session.entries);
  const duration = period ? formatDuration(period.last - period.first) : "";
  const agent = context.namesAgents && chosen.agent;
  const about = joinWithDots(agent, chosen.project, chosen.branch, formatTimes(period), duration, session.name);
  /** @type {(entry: Entry) => HTMLElement} */
  const promptLink = (entry) =>
    element(
      "a.row",
      { href: context.addressOf(entry) },
      element("span.line", {}, headline(entry, context.filters.text, true)),
      element("span.note.quiet", {}, joinWithDots(formatTime(entry.time, "hour"), describeWork({ ...tally(entry.turn.entries), prompts: 0 }))),
    );
  const paging = { size: TIMELINE_PAGE, showing: inTurnOrder.indexOf(chosen), ...context.pagingOf(TIMELINE) };
  const timeline = paged(inTurnOrder, paging, (page) => timelinePage(page, chosen, context.filters.text));
  return element(
    "div.stack",
    {},
    element(
      "header.session",
      {},
      element("a", { href: context.addressOf() }, "← Overview"),
      element("h2", {}, sessionTitle(session)),
      element("p.line.quiet", {}, verdictBadge(session), about),
    ),
    reviewCard(session),
    figures(session.entries, context),
    element(
      "div.columns.with-aside",
      {},
      element("section.card.timeline", { "aria-label": TIMELINE }, timeline),
      element(
        "aside.stack",
        {},
        attentionCard(inTurnOrder, context),
        prompts.length > 1 && listCard("Prompts", prompts, promptLink, context),
      ),
    ),
  );
}
