// What the page shows of audits.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, entry, headlines, openReport, openSession } from "./harness.mjs";

const at = (minute) => new Date(Date.UTC(2026, 3, 20, 9, minute)).toISOString();
const figure = (page, label) => page.locator(".figures div", { hasText: label }).locator("dd").textContent();
const call = (event, command) => ({ hook_event_name: event, tool_name: "Bash", tool_input: { command } });
const auditWith = (script) => ({
  ".ccaudit/audits/a/audit.yaml": "",
  ".ccaudit/audits/a/rule.sh": `# ---\n# name: rule\n# ---\n${script}\n`,
});

test("a call that an audit denies counts as denied, with its command", async (t) => {
  const hooks = [["a", call("PreToolUse", "echo <b>before</b>")], ["a", call("PostToolUse", "echo after")]];
  const page = await openReport(t, [], { project: auditWith("echo Not today; false"), hooks });
  assert.equal(await figure(page, "Denied"), "1");
  assert.deepEqual(await headlines(card(page, "Needs attention")), ["echo after", "echo <b>before</b>"]);
  await openSession(page, page.getByRole("link", { name: "before" }));
  assert.match(await page.locator(":focus").textContent(), /Denied.*echo <b>before<\/b>.*Not today.*audit a/s);
});

test("an older entry of a failed audit before a call counts as denied", async (t) => {
  const failed = (minute, more) => entry(at(minute), "audit_result", "audit a: 1 failed", { outcome: "fail", ...more });
  const before = { hook_event: "PreToolUse" };
  const page = await openReport(t, [failed(0, before), failed(1, { ...before, denied: false }), failed(2, { hook_event: "Stop" })]);
  assert.equal(await figure(page, "Denied"), "1");
});

test("the line that failed is shown, however much stands around it", async (t) => {
  const passing = (from, to) => `for n in $(seq ${from} ${to}); do echo "case $n ${"of many ".repeat(30)}is fine"; done`;
  const project = auditWith(`${passing(1, 20)}; echo "case 21 FAILED: <i>cents</i> are lost"; ${passing(22, 40)}; false`);
  const page = await openReport(t, [], { project, hooks: [["a", { hook_event_name: "Stop" }]] });
  const row = card(page, "Needs attention").getByRole("link");
  assert.match(await row.textContent(), /rule: case 21 FAILED: <i>cents<\/i> are lost$/);
  await openSession(page, row);
  assert.equal(await page.locator(".reason").textContent(), "rule: case 21 FAILED: <i>cents</i> are lost");
  await page.locator(".entry summary").click();
  assert.match(await page.locator(".facts").textContent(), /case 1 .*case 40 /s);
});

test("an audit that does not load shows the file and the mistake", async (t) => {
  const project = { ".ccaudit/audits/a/audit.yaml": "checks:\n  - *.sh\n" };
  const page = await openReport(t, [], { project, hooks: [["a", { hook_event_name: "Stop" }]] });
  assert.match(await card(page, "Needs attention").textContent(), /audits\/a\/audit\.yaml:2:5: error: this is not valid YAML/);
});

const stop = (minute, outcome) =>
  entry(at(minute), "audit_result", `audit a: ${outcome}`, { audit: "a", outcome, checks: [{ name: "tests", outcome }], ending: outcome === "pass" ? "passed" : "blocked" });

test("a session whose audit failed and then passed shows its times, and that it ended well", async (t) => {
  const failures = Array.from({ length: 17 }, (_, index) => stop(index + 1, "fail"));
  const page = await openReport(t, [entry(at(0), "user_prompt", "Fix the cart"), ...failures, stop(45, "pass")]);
  const row = card(page, "Sessions").getByRole("link");
  assert.deepEqual(await row.locator(".badge").allTextContents(), ["Passed"]);
  assert.match(await row.textContent(), /09:00–09:45.*17 failures fixed/);
  assert.deepEqual(await headlines(card(page, "Needs attention")), []);
  assert.equal(await figure(page, "Failed audits"), "17 of 18");
  await openSession(page, row);
  assert.match(await page.locator(".session").textContent(), /Passed/);
  assert.equal(await page.getByText("passed later").count(), 17);
});
