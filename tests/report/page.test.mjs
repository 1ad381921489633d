import assert from "node:assert/strict";
import { test } from "node:test";
import { card, entry, headlines, oldEntry, openReport, openSession, search } from "./harness.mjs";

const at = (day, minute) => new Date(Date.UTC(2026, 3, day, 9, minute)).toISOString();
const first = { prompt_id: "first" };
const second = { prompt_id: "second" };
const billing = { session_name: "two", directory: "/home/dev/billing", branch: "vat", prompt_id: "third" };
const checks = [
  { name: "types", outcome: "pass" },
  { name: "rounding", outcome: "fail", reason: "Cents are lost" },
];

const WEEK = [
  entry(at(20, 0), "user_prompt", "Fix the checkout", first),
  entry(at(20, 1), "tool_use", "npm test", { ...first, success: false, exit_code: 2 }),
  entry(at(20, 2), "user_prompt", "And the cart", first),
  entry(at(20, 3), "tool_use", "/home/dev/shop/cart.js", { ...first, file: { path: "/home/dev/shop/cart.js", sha256: "abc123" } }),
  entry(at(20, 4), "user_prompt", "Ship it", second),
  entry(at(20, 5), "tool_use", "npm run build", { ...first, agent_id: "helper" }),
  entry(at(20, 6), "guard_verdict", "Rewrites history", { ...second, verdict: "deny", subject: "git push -f", rules: ["force-push"] }),
  entry(at(20, 7), "audit_result", "audit review: 1 failed", { audit: "review", outcome: "fail", checks }),
  entry(at(24, 0), "user_prompt", "Straße ΟΔΟΣ Привет 税率 cafe\u0301 (a+b)", billing),
  entry(at(24, 1), "guard_verdict", "Loses changes", { ...billing, verdict: "ask", subject: "git reset --hard" }),
  entry(at(24, 2), "guard_verdict", "Wide permissions", { ...billing, verdict: "warn", subject: "chmod 777 x" }),
  entry(at(26, 0), "audit_result", "audit nightly: no judge", { session_name: "unknown", outcome: "error" }),
  entry(at(26, 1), "audit_result", "audit nightly: 2 passed", { session_name: "unknown", outcome: "pass" }),
];

const focused = (page) => page.locator(":focus");
const shownCount = (page) => page.getByRole("status").textContent();

test("opens on activity and what needs attention, newest first", async (t) => {
  const page = await openReport(t, WEEK);
  assert.equal(await card(page, "Activity").getByRole("button").count(), 3);
  const flagged = ["nightly: no judge", "git reset --hard", "review: 1 failed", "git push -f"];
  assert.deepEqual(await headlines(card(page, "Needs attention")), flagged);
  assert.deepEqual(await headlines(card(page, "Sessions")), [WEEK[8].message, "Fix the checkout", "Terminal and CI runs"]);
  assert.deepEqual(await page.locator(".figures dd").allTextContents(), ["3", "4", "2", "1", "1", "1", "2 of 3"]);
});

test("a denial leads to its session, where each prompt leads to its actions", async (t) => {
  const page = await openReport(t, WEEK);
  assert.deepEqual(await openSession(page, page.getByRole("link", { name: "git push -f" })), [
    ["Fix the checkout", "npm test", "And the cart", "cart.js", "npm run build"],
    ["Ship it", "git push -f", "review: 1 failed"],
  ]);
  assert.match(await focused(page).textContent(), /Denied.*git push -f.*Rewrites history/);
  assert.deepEqual(await page.locator(".tag").allTextContents(), ["exit 2", "mid-turn", "subagent", "force-push"]);
  assert.ok(await card(page, "Timeline").getByText("rounding: Cents are lost").isVisible());
  await card(page, "Timeline").getByText("cart.js").click();
  await page.getByText("abc123", { exact: true }).waitFor();
  await page.reload();
  assert.match(await focused(page).textContent(), /git push -f/);
  await page.goBack();
  await card(page, "Sessions").waitFor();
});

test("markup stays text, and nothing is fetched", async (t) => {
  const markup = `</script><!--<script>alert(1)</script><img src="http://127.0.0.1:9/x" onerror=alert(2)>/*SCRIPT*//*DATA*/ $& '`;
  const place = { session_name: markup, directory: markup, branch: markup };
  const page = await openReport(t, [
    entry(at(20, 0), "user_prompt", markup, place),
    entry(at(20, 1), "tool_use", markup, place),
    entry(at(20, 2), "tool_use", markup, { ...place, file: { path: markup } }),
    entry(at(20, 3), "guard_verdict", markup, { ...place, verdict: "deny", subject: markup, rules: [markup] }),
    entry(at(20, 4), "audit_result", markup, { ...place, outcome: "fail", checks: [{ name: markup, outcome: "fail" }] }),
    entry(at(20, 5), markup, markup, place),
  ]);
  assert.equal((await search(page, "<img")).length, 6);
  assert.equal(await page.locator("img, script").count(), 2);
  assert.deepEqual(await openSession(page, card(page, "Sessions").getByRole("link")), [Array(6).fill(markup)]);
  for (const summary of await page.locator(".entry summary").all()) await summary.click();
  await page.locator(".facts").nth(5).waitFor();
  assert.equal(await page.locator(".reason").last().textContent(), markup);
  assert.equal(await page.locator("img, script").count(), 2);
  assert.match(await page.locator("meta[http-equiv]").getAttribute("content"), /^default-src 'none';/);
});

test("characters that could disguise a command are spelled out", async (t) => {
  const page = await openReport(t, [entry(at(20, 0), "tool_use", "echo \u202eab\u001b[2K\0")]);
  assert.deepEqual(await search(page, "echo"), ["echo \\u202eab\\u001b[2K\\u0000"]);
});

test("search ignores case in any script, and covers subjects, rules and checks", async (t) => {
  const page = await openReport(t, WEEK);
  for (const text of ["STRASSE", "οδοσ", "пРИВЕТ", "税率", "CAFÉ", "(A+B)"]) {
    assert.deepEqual(await search(page, text), [WEEK[8].message], text);
  }
  assert.deepEqual(await search(page, "FORCE-push"), ["git push -f"]);
  assert.deepEqual(await search(page, "cents"), ["review: 1 failed"]);
  assert.deepEqual(await search(page, ".*"), []);
  assert.ok(await page.getByText("No entries match").isVisible());
  await page.getByLabel("Search").fill("SHIP");
  await card(page, "Matching entries").locator("mark", { hasText: "Ship" }).first().waitFor();
});

test("each filter narrows the page, and they combine", async (t) => {
  const page = await openReport(t, WEEK);
  const choose = (name, label) => page.getByRole("combobox", { name }).selectOption({ label });
  const setDate = (name, day) => page.getByLabel(name, { exact: true }).fill(day);
  const cases = [
    ["3 entries", () => choose("Project", "billing")],
    ["10 entries", () => choose("Branch", "main")],
    ["4 entries", () => choose("Type", "Prompts")],
    ["5 entries", () => setDate("From", "2026-04-24")],
    ["11 entries", () => setDate("To", "2026-04-24")],
    ["1 entry", () => choose("Project", "shop").then(() => choose("Type", "Guard verdicts"))],
  ];
  for (const [expected, narrow] of cases) {
    await narrow();
    assert.equal(await shownCount(page), expected);
    await page.getByRole("button", { name: "Clear" }).click();
    assert.equal(await shownCount(page), "13 entries");
  }
});

test("days are the reader's own", async (t) => {
  const page = await openReport(t, WEEK, { timezoneId: "Pacific/Honolulu" });
  await page.getByRole("button", { name: /^Apr 19/ }).click();
  await page.getByText("Activity by hour").waitFor();
  assert.equal(await page.getByLabel("From").inputValue(), "2026-04-19");
  assert.equal(await shownCount(page), "8 entries");
});

test("works by keyboard, with visible focus", async (t) => {
  const page = await openReport(t, WEEK);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const stops = [];
  while (!stops.at(-1)?.includes("no judge")) {
    assert.ok(stops.length < 30, "Tab reaches the first row");
    await press("Tab");
    const { text, outline } = await page.locator(":focus-within").last().evaluate((node) => ({
      text: node.ariaLabel ?? node.textContent,
      outline: node.ownerDocument.defaultView.getComputedStyle(node).outlineStyle,
    }));
    assert.notEqual(outline, "none", text);
    stops.push(text);
  }
  await press("j", "j", "k", "Enter");
  await card(page, "Timeline").waitFor();
  assert.match(await focused(page).textContent(), /git reset --hard/);
  await press("Enter");
  await page.locator(".facts").waitFor();
  await press("Escape");
  await card(page, "Sessions").waitFor();
  assert.match(await focused(page).textContent(), /git reset --hard/);

  await press("Shift+Tab", "Shift+Tab", "ArrowLeft", "Enter");
  await page.getByText("Activity by hour").waitFor();
  assert.equal(await shownCount(page), "3 entries");
  await press("/", ..."chmod", "Enter");
  assert.match(await focused(page).textContent(), /chmod 777/);
});

for (const [system, other] of [["light", "dark"], ["dark", "light"]]) {
  test(`follows a ${system} system theme until toggled`, async (t) => {
    const page = await openReport(t, WEEK, { colorScheme: system });
    const shownTheme = async () => {
      const colour = await page.evaluate("getComputedStyle(document.body).backgroundColor");
      return Number(colour.match(/\d+/)[0]) > 127 ? "light" : "dark";
    };
    assert.equal(await shownTheme(), system);
    await page.getByRole("button", { name: `${other} theme` }).click();
    assert.equal(await shownTheme(), other);
  });
}

test("fits 400 pixels, long words too", async (t) => {
  const long = "x".repeat(500);
  const entries = [...WEEK, entry(at(27, 0), "user_prompt", long, { session_name: long, directory: long, branch: long })];
  const page = await openReport(t, entries, { viewport: { width: 400, height: 800 } });
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
  await openSession(page, card(page, "Sessions").getByRole("link").first());
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
});

test("an empty trail says how to start one", async (t) => {
  const page = await openReport(t, []);
  assert.match(await page.getByRole("main").textContent(), /No entries.*ccaudit install/);
});

test("the old tool's answers belong to the prompt before them", async (t) => {
  const page = await openReport(t, [
    oldEntry(at(20, 0), "user_prompt", "Pick a database"),
    oldEntry(at(20, 1), "user_prompt", "Elsewhere", { session_name: "two", git: null }),
    oldEntry(at(20, 2), "tool_answer", '{"Which?":"SQLite"}', { tool_name: "AskUserQuestion" }),
    oldEntry(at(20, 3), "user_prompt", ""),
  ]);
  const turns = await openSession(page, page.getByRole("link", { name: "Pick a database" }));
  assert.deepEqual(turns, [["Pick a database", "Which? → SQLite"], ["No text"]]);
});

test("unknown types and odd values are shown, and damaged files are named", async (t) => {
  const entries = [
    entry(at(20, 0), "constructor", "From a later version"),
    entry(at(20, 1), "audit_result", "Odd checks", { outcome: 7, checks: [null, "bare", { name: {} }], cost_usd: "free" }),
    entry(at(20, 2), "guard_verdict", "Odd verdict", { verdict: ["deny"], rules: "one", file: 3 }),
  ];
  const page = await openReport(t, entries, { files: { "2026-04-20T10-00-00-000Z__cut.json": '{"timestamp' } });
  const turns = await openSession(page, card(page, "Sessions").getByRole("link"));
  assert.deepEqual(turns, [["From a later version", "Odd checks", "Odd verdict"]]);
  for (const summary of await page.locator(".entry summary").all()) await summary.click();
  await page.locator(".facts").nth(2).waitFor();
  assert.match(await page.locator(".notice").textContent(), /1 file could not be read.*cut\.json/);
});

test("50,000 entries keep the document small, even in one long turn", async (t) => {
  const entries = Array.from({ length: 50_000 }, (_, index) => {
    const session = { session_name: index < 25_000 ? "long" : `short-${Math.floor(index / 10)}` };
    if (index % 100 === 99) return entry(at(1, index), "guard_verdict", `step ${index}.`, { ...session, verdict: "deny" });
    return entry(at(1, index), index ? "tool_use" : "user_prompt", `step ${index}.`, session);
  });
  const page = await openReport(t, entries);
  const assertSmall = async () => assert.ok((await page.locator("*").count()) < 3_000);
  assert.equal(await shownCount(page), "50,000 entries");
  await assertSmall();
  assert.equal((await search(page, "step"))[0], "step 49999.");
  await assertSmall();
  await card(page, "Matching entries").getByRole("button", { name: "Next" }).click();
  assert.equal((await headlines(card(page, "Matching entries")))[0], "step 49987.");
  await search(page, "step 12345.");
  await openSession(page, card(page, "Matching entries").getByRole("link"));
  assert.match(await focused(page).textContent(), /step 12345\./);
  assert.ok(await page.getByText("Continued: step 0.").isVisible());
  await assertSmall();
});

test("agents are named and can be filtered only where there are several", async (t) => {
  const alone = await openReport(t, WEEK);
  assert.ok(await alone.getByLabel("Agent").isHidden());

  const codex = { session_name: "three", agent: "codex" };
  const page = await openReport(t, [...WEEK, entry(at(25, 0), "user_prompt", "Tidy up", codex)]);
  const choices = page.getByRole("combobox", { name: "Agent" });
  assert.deepEqual(await choices.locator("option").allTextContents(), ["All", "claude", "codex"]);
  await choices.selectOption("claude");
  assert.match(await shownCount(page), /^11 entries/);
  await choices.selectOption("codex");
  await page.reload();
  assert.deepEqual(await headlines(card(page, "Sessions")), ["Tidy up"]);
  assert.match(await card(page, "Sessions").locator(".note").textContent(), /^codex/);
});

test("a patch shows what became of each file, and an MCP call shows its input", async (t) => {
  const file = (name, more) => ({ file: { path: `/home/dev/shop/${name}`, sha256: null, ...more } });
  const page = await openReport(t, [
    entry(at(20, 0), "tool_use", "gone.js", file("gone.js", { deleted: true })),
    entry(at(20, 1), "tool_use", "old.js", file("old.js", { moved_to: "/home/dev/shop/new.js" })),
    entry(at(20, 2), "tool_use", "mcp__notes__lookup", { tool_input: { key: "roadmap" } }),
  ]);
  assert.deepEqual(await search(page, "roadmap"), ["mcp__notes__lookup"]);
  await openSession(page, card(page, "Sessions").getByRole("link"));
  assert.deepEqual(await card(page, "Timeline").locator(".entry .badge").allTextContents(), ["Deleted", "Moved", "Called"]);
  assert.ok(await card(page, "Timeline").getByText("to new.js").isVisible());
});

test("each question is shown with its answer, however the agent pairs them", async (t) => {
  const questions = [{ id: "db", question: "Which <b>store</b>?" }, { id: "os", question: "Where?" }];
  const answer = (minute, reply, input) =>
    entry(at(20, minute), "tool_answer", typeof reply === "string" ? reply : JSON.stringify(reply), { tool_input: input });
  const page = await openReport(t, [
    answer(0, { "Which <b>store</b>?": "SQLite", "Where?": "Linux, macOS" }, { questions }),
    answer(1, { 0: "SQLite", 1: "Linux, macOS" }, { questions }),
    answer(2, { answers: { db: { answers: ["SQLite"] }, os: { answers: ["Linux", "macOS"] } } }, { questions }),
    answer(3, "Yes", { question: "Go on?" }),
    answer(4, '{"retries":3}', { plan: "Add settings" }),
  ]);
  const both = "Which <b>store</b>? → SQLite\nWhere? → Linux, macOS";
  const turns = await openSession(page, card(page, "Sessions").getByRole("link"));
  assert.deepEqual(turns, [[both, both, both, "Go on? → Yes", '{"retries":3}']]);
  await page.locator(".entry summary").first().click();
  assert.doesNotMatch(await page.locator(".facts").textContent(), /[{}]/);
});
