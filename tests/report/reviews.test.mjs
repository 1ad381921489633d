// What the page shows of how each session ended.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, entry, openReport, openSession } from "./harness.mjs";

const at = (minute) => new Date(Date.UTC(2026, 3, 20, 9, minute)).toISOString();
const gate = (ending, more = {}) => {
  const outcome = ending === "passed" ? "pass" : "fail";
  return ["audit_result", `audit a: ${ending}`, { audit: "a", outcome, ending, checks: [{ name: "tests", outcome }], ...more }];
};
const changed = (name) => ({ path: `/home/dev/shop/${name}`, change: "modified", added: 3, removed: 1 });
const end = (message, more = {}) => ["turn_end", message, { checkpoint: "c", changed_files: [changed("cart.py")], ...more }];
const verdicts = (page) => card(page, "Sessions").locator(".ending").allTextContents();

/** Sessions in the order given, each named after its prompt. */
function sessions(stepsByPrompt) {
  let minute = 0;
  return Object.entries(stepsByPrompt).flatMap(([prompt, steps]) => {
    const all = [["user_prompt", prompt, { awaits_end: true }], ["tool_use", "make"], ...steps];
    return all.map(([type, message, fields]) => entry(at(minute++), type, message, { ...fields, session_name: prompt }));
  });
}

test("the page opens on the sessions that need attention, each with its last message and files", async (t) => {
  const many = Array.from({ length: 8 }, (_, index) => changed(`<b>${index}.py`));
  const page = await openReport(t, sessions({
    failed: [gate("let_go"), end("All <i>tests</i> pass.", { changed_files: many })],
    cut: [],
    doubtful: [gate("passed", { stashes: ["stash@{0}"] }), end("Done.")],
    ungated: [end("Done.")],
    moved: [gate("passed", { trees: [{ path: "/home/dev/gone", sha256: "0" }] }), end("Done.")],
    passed: [gate("passed"), end("Done.")],
  }));
  assert.deepEqual(await verdicts(page), ["Failed", "Cut off", "Doubtful", "Not audited", "Changed since", "Passed"]);
  const row = card(page, "Sessions").getByRole("link").first();
  assert.match(await row.textContent(), /audit a fails \(tests\).*All <i>tests<\/i> pass\..*<b>0\.py \+3 −1.*and 3 other files/);
  const { y, height } = await row.boundingBox();
  assert.ok(y + height < page.viewportSize().height, "it is in view");
  await openSession(page, row);
  assert.equal(await card(page, "Review").locator(".file").count(), 8);
});

test("a pass is held against the files as they are", async (t) => {
  const project = { ".ccaudit/audits/a/audit.yaml": "", ".ccaudit/audits/a/ok.sh": "# ---\n# name: ok\n# ---\ntrue\n" };
  const stop = { hook_event_name: "Stop", last_assistant_message: "Finished." };
  const page = await openReport(t, [], { project, hooks: [["a", stop]] });
  assert.deepEqual(await verdicts(page), ["Passed"]);
  assert.match(await card(page, "Sessions").textContent(), /Finished\./);
});

test("a report with filters has the whole session's verdict, and nothing that they leave out", async (t) => {
  const entries = sessions({ failed: [gate("let_go"), end("A private remark.")] });
  const page = await openReport(t, entries, { filters: ["--type", "tool_use"] });
  assert.deepEqual(await verdicts(page), ["Failed"]);
  assert.doesNotMatch(await page.content(), /private remark|cart\.py/);
});
