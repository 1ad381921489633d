// What a row says about an entry or a session. The views show these words, and the search looks in them.
/* global asText, asFields, asList, relativePath */
/* exported badgeOf, headlineOf, reasonsOf, tagsOf, verdictBadgeOf */
"use strict";

const MAX_CHECKS_INLINE = 5;

/** @type {Map<string, [label: string, tone: string]>} */
const BADGES = new Map([
  ["prompt", ["Prompt", "accent"]],
  ["answer", ["Answer", "accent"]],
  ["command", ["Ran", "plain"]],
  ["call", ["Called", "plain"]],
  ["file", ["Changed", "plain"]],
  ["file deleted", ["Deleted", "plain"]],
  ["file moved", ["Moved", "plain"]],
  ["verdict deny", ["Denied", "bad"]],
  ["verdict ask", ["Asked", "caution"]],
  ["verdict warn", ["Warned", "neutral"]],
  ["verdict redact", ["Redacted", "neutral"]],
  ["audit deny", ["Denied", "bad"]],
  ["audit pass", ["Audit passed", "good"]],
  ["audit fail", ["Audit failed", "bad"]],
  ["audit error", ["Audit error", "caution"]],
  ["audit skip", ["Audit skipped", "neutral"]],
  ["stop", ["Said", "plain"]],
  ["end passed", ["Passed", "good"]],
  ["end doubtful", ["Doubtful", "caution"]],
  ["end failed", ["Failed", "bad"]],
  ["end cut_off", ["Cut off", "bad"]],
  ["end not_audited", ["Not audited", "neutral"]],
  ["end changed_since", ["Changed since", "neutral"]],
]);

/** @param {string} verdict */
function verdictBadgeOf(verdict) {
  return badgeOf({ kind: "end", result: verdict, type: "" });
}

/** @param {Pick<Entry, "kind" | "result" | "type">} entry */
function badgeOf({ kind, result, type }) {
  const [text, tone] = BADGES.get(`${kind} ${result}`.trim()) ?? [result || type || "Unknown", "neutral"];
  return { text, tone };
}

/** @param {Entry} entry */
function headlineOf({ kind, message, path, project, subject, result }) {
  const code = kind === "command" || kind === "call" ? message : relativePath(kind === "file" ? path : subject, project);
  // The badge already says that it is an audit, unless it says "Denied".
  const text = code || (kind === "audit" && result !== "deny" ? message.replace(/^audit /, "") : message);
  return { text, isCode: Boolean(code) };
}

/** @param {Check} check */
function describeFailure({ name, reason, failingLines }) {
  const cause = failingLines.join("\n") || reason;
  return cause ? `${name}: ${cause}` : name;
}

/** Why the guard or the audit decided as it did, or else what a call was about. @param {Entry} entry */
function reasonsOf({ kind, message, checks, fields, project, result, subject }) {
  if (kind === "call") return [asText(fields.tool_input)];
  if (kind === "file" && result === "moved") return [`to ${relativePath(asText(asFields(fields.file).moved_to), project)}`];
  if (kind === "end") return asList(fields.reasons).map(asText);
  if (kind === "verdict") return subject ? [message] : [];
  const failed = checks.filter(({ outcome }) => outcome === "fail" || outcome === "error");
  const problems = [...asList(fields.mistakes).map(asText), ...failed.map(describeFailure)];
  const reasons = problems.slice(0, MAX_CHECKS_INLINE);
  if (problems.length > reasons.length) reasons.push(`and ${problems.length - reasons.length} more`);
  return subject ? [...reasons, message] : reasons;
}

/** @param {Entry} entry */
function tagsOf(entry) {
  const { success, exit_code: exitCode, agent_id: agent, rules, redacted } = entry.fields;
  const failure = typeof exitCode === "number" ? `exit ${exitCode}` : "failed";
  const remarks = [
    asList(rules).map(asText).join(", "),
    agent ? "subagent" : "",
    asList(redacted).length ? "secret redacted" : "",
    entry.kind === "prompt" && entry !== entry.turn.prompt ? "mid-turn" : "",
    entry.passedLater ? "passed later" : "",
  ];
  const tags = remarks.filter(Boolean).map((text) => ({ text, tone: "quiet" }));
  return success === false ? [{ text: failure, tone: "bad" }, ...tags] : tags;
}
