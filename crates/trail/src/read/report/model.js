// Reads the report's data into entries, turns and sessions.
/* exported readTrail, isFailedAudit, tally, groupBySession, asText, asFields, asList */
"use strict";

/**
 * @typedef {Record<string, unknown>} Fields
 * @typedef {"prompt" | "answer" | "command" | "call" | "file" | "verdict" | "audit" | "stop" | "end" | "other"} Kind
 * @typedef {{ name: string, outcome: string, reason: string, failingLines: string[], cached: boolean }} Check
 *
 * @typedef {object} Entry
 * @property {string} id
 * @property {number} time NaN if the timestamp is unreadable
 * @property {string} type
 * @property {Kind} kind
 * @property {string} message
 * @property {string} agent Empty for a run outside any session
 * @property {string} project
 * @property {string} branch
 * @property {string} path The file that the call changed
 * @property {string} result The guard's verdict, the audit's outcome or `deny`, or what became of the file
 * @property {string} subject The call that the guard or an audit judged
 * @property {Check[]} checks
 * @property {boolean} needsAttention
 * @property {boolean} [passedLater] For an audit that failed
 * @property {Fields} fields
 * @property {Session} session
 * @property {Turn} turn
 * @property {string} [searchText]
 *
 * @typedef {{ prompt?: Entry, entries: Entry[] }} Turn
 *
 * @typedef {{ path: string, change: string, added?: number, removed?: number }} ChangedFile
 *
 * @typedef {object} Review
 * @property {string} verdict
 * @property {number} rank A session with a lower rank needs more attention
 * @property {string[]} reasons
 * @property {string} lastMessage
 * @property {ChangedFile[]} files
 * @property {number} fileCount Includes the files that are not listed
 *
 * @typedef {object} Session
 * @property {Review} [review]
 * @property {string} name Empty for a project's terminal and CI runs
 * @property {Entry[]} entries
 * @property {Turn[]} turns
 * @property {Map<string, Turn>} turnsByPromptId
 * @property {Turn} [promptedTurn] The turn of the latest prompt
 *
 * @typedef {object} Trail
 * @property {number} generated
 * @property {string} filters
 * @property {number} omitted
 * @property {string[]} damaged
 * @property {Entry[]} entries
 */

/** @type {Map<string, Kind>} */
const KIND_OF_TYPE = new Map([
  ["user_prompt", "prompt"],
  ["tool_answer", "answer"],
  ["tool_use", "command"],
  ["guard_verdict", "verdict"],
  ["audit_result", "audit"],
  ["agent_stop", "stop"],
  ["turn_end", "end"],
]);

/** @param {unknown} value */
function asText(value) {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @param {unknown} value */
function asFields(value) {
  return /** @type {Fields} */ (typeof value === "object" && value !== null ? value : {});
}

/** @param {unknown} value @returns {unknown[]} */
function asList(value) {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null ? [] : [value];
}

/** @param {string} json @returns {Trail} */
function readTrail(json) {
  const data = asFields(JSON.parse(json));
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  const entries = asList(data.entries).map((fields) => readEntry(asFields(fields), sessions));
  for (const session of sessions.values()) if (session.name) markFixedAudits(session);
  for (const fields of asList(data.reviews).map(asFields)) {
    const session = sessions.get(`session ${asText(fields.session)}`);
    if (session) session.review = readReview(fields);
  }
  return {
    generated: Date.parse(asText(data.generated)),
    filters: asText(data.filters),
    omitted: Number(data.omitted) || 0,
    damaged: asList(data.damaged).map(asText),
    entries,
  };
}

/** @param {Fields} fields @param {Map<string, Session>} sessions @returns {Entry} */
function readEntry(fields, sessions) {
  const type = asText(fields.event_type);
  const path = asText(asFields(fields.file).path);
  const kind = kindOf(type, path, fields);
  const result = resultOf(kind, fields);
  const project = asText(fields.directory);
  const session = sessionFor(asText(fields.session_name), project, sessions);
  const turn = turnFor(session, asText(fields.prompt_id), kind);
  /** @type {Entry} */
  const entry = {
    id: asText(fields.id),
    time: Date.parse(asText(fields.timestamp)),
    type,
    kind,
    message: asList(fields.answers).map(readAnswer).join("\n") || asText(fields.message),
    agent: asText(fields.agent),
    project,
    branch: asText(fields.branch),
    path,
    result,
    subject: asText(fields.subject),
    checks: asList(fields.checks).map(readCheck),
    needsAttention: ["deny", "ask", "fail", "error"].includes(result),
    fields,
    session,
    turn,
  };
  session.entries.push(entry);
  if (kind === "prompt") session.promptedTurn = turn;
  if (kind === "prompt" && !turn.prompt) {
    // Hooks run in parallel, so a verdict on a prompt can be stamped before the prompt itself.
    turn.prompt = entry;
    turn.entries.unshift(entry);
  } else {
    turn.entries.push(entry);
  }
  return entry;
}

/** @param {string} type @param {string} path @param {Fields} fields @returns {Kind} */
function kindOf(type, path, fields) {
  if (type === "tool_use" && (path || fields.files)) return "file";
  if (type === "tool_use" && fields.tool_input !== undefined) return "call";
  return KIND_OF_TYPE.get(type) ?? "other";
}

/** @param {Kind} kind @param {Fields} fields */
function resultOf(kind, { verdict, outcome, file, denied, hook_event: event }) {
  if (kind === "verdict" || kind === "end") return asText(verdict);
  // An entry from before the key `denied` shows a denial only by its event.
  if (kind === "audit") return (denied ?? (event === "PreToolUse" && outcome === "fail")) === true ? "deny" : asText(outcome);
  if (asFields(file).deleted === true) return "deleted";
  return asFields(file).moved_to ? "moved" : "";
}

/** @param {Fields} fields @returns {Review} */
function readReview({ verdict, rank, reasons, last_message: lastMessage, files, file_count: fileCount }) {
  return {
    verdict: asText(verdict),
    rank: Number(rank),
    reasons: asList(reasons).map(asText),
    lastMessage: asText(lastMessage),
    files: asList(files).map(readChangedFile),
    fileCount: Number(fileCount) || 0,
  };
}

/** @param {unknown} value @returns {ChangedFile} */
function readChangedFile(value) {
  const { path, change, added, removed } = asFields(value);
  const lines = typeof added === "number" && typeof removed === "number" ? { added, removed } : {};
  return { path: asText(path), change: asText(change), ...lines };
}

/** @param {unknown} value */
function readAnswer(value) {
  const { question, answer } = asFields(value);
  return `${asText(question)} → ${asText(answer)}`;
}

/** @param {unknown} value @returns {Check} */
function readCheck(value) {
  const { name, outcome, reason, cached, failing_lines: lines } = asFields(value);
  return {
    name: asText(name ?? value),
    outcome: asText(outcome),
    reason: asText(reason),
    failingLines: asList(lines).map(asText),
    cached: cached === true,
  };
}

/** @param {string} recordedName @param {string} project @param {Map<string, Session>} sessions */
function sessionFor(recordedName, project, sessions) {
  const name = recordedName === "unknown" ? "" : recordedName;
  const key = name ? `session ${name}` : `runs ${project}`;
  let session = sessions.get(key);
  if (!session) {
    session = { name, entries: [], turns: [], turnsByPromptId: new Map() };
    sessions.set(key, session);
  }
  return session;
}

/** @param {Session} session @param {string} promptId @param {Kind} kind */
function turnFor(session, promptId, kind) {
  const current = kind === "prompt" ? undefined : (session.promptedTurn ?? session.turns.at(-1));
  const known = promptId ? session.turnsByPromptId.get(promptId) : current;
  if (known) return known;
  /** @type {Turn} */
  const turn = { entries: [] };
  session.turns.push(turn);
  if (promptId) session.turnsByPromptId.set(promptId, turn);
  return turn;
}

/** @param {Entry} entry */
function isFailedAudit({ kind, result }) {
  return kind === "audit" && ["deny", "fail", "error"].includes(result);
}

/** An audit that ran no check, or judged one call or prompt, says nothing of how the work stands. @param {Entry} entry */
function isAuditOfWork({ kind, result, checks, fields }) {
  const ranNoCheck = checks.length > 0 && checks.every(({ outcome }) => outcome === "skip");
  const isSkipped = result === "skip" || (result === "pass" && (ranNoCheck || fields.ending === "skipped"));
  const isAboutOneStep = fields.tool_name || "denied" in fields || /ToolUse|Prompt/.test(asText(fields.hook_event));
  return kind === "audit" && !isSkipped && !isAboutOneStep;
}

/** A failure needs no attention once each of its failed checks has passed in a later run. @param {Session} session */
function markFixedAudits({ entries }) {
  const passed = new Set();
  for (const entry of entries.filter(isAuditOfWork).reverse()) {
    const keyOf = (checkName = "") => JSON.stringify([entry.project, entry.fields.audit, checkName]);
    /** @type {(...outcomes: string[]) => string[]} */
    const keysOfChecks = (...outcomes) => entry.checks.filter(({ outcome }) => outcomes.includes(outcome)).map(({ name }) => keyOf(name));
    if (entry.result === "pass") {
      for (const key of [keyOf(), ...keysOfChecks("pass")]) passed.add(key);
    } else if (entry.needsAttention && [keyOf(), ...keysOfChecks("fail", "error")].every((key) => passed.has(key))) {
      entry.needsAttention = false;
      entry.passedLater = true;
    }
  }
}

/** @param {Entry[]} entries */
function tally(entries) {
  const counts = { prompts: 0, commands: 0, files: 0, denied: 0, asked: 0, audits: 0, failedAudits: 0, cost: 0 };
  const files = new Set();
  for (const entry of entries) {
    const { kind, result, project, path, fields } = entry;
    if (kind === "prompt") counts.prompts++;
    if (kind === "command" || kind === "call") counts.commands++;
    if (kind === "file" && path) files.add(path.startsWith("/") ? path : `${project}/${path}`);
    if (kind === "file") for (const listed of asList(fields.files)) files.add(listed);
    if (kind === "end") for (const listed of asList(fields.changed_files)) files.add(asFields(listed).path);
    if (result === "deny") counts.denied++;
    if (kind === "verdict" && result === "ask") counts.asked++;
    if (kind === "audit" && result !== "skip") counts.audits++;
    if (isFailedAudit(entry)) counts.failedAudits++;
    if (typeof fields.cost_usd === "number") counts.cost += fields.cost_usd;
  }
  return { ...counts, files: files.size };
}

/** Each session with its share of `entries`: those that need attention first, and then the latest active. @param {Entry[]} entries */
function groupBySession(entries) {
  /** @type {Map<Session, Entry[]>} */
  const groups = new Map();
  for (const entry of entries.toReversed()) {
    const group = groups.get(entry.session);
    if (group) group.push(entry);
    else groups.set(entry.session, [entry]);
  }
  const rankOf = (/** @type {Entry[]} */ [{ session }]) => session.review?.rank ?? Number.MAX_SAFE_INTEGER;
  return [...groups.values()].map((group) => group.reverse()).sort((one, other) => rankOf(one) - rankOf(other));
}
