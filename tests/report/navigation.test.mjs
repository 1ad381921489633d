// Finding things in the page, and finding one's way back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, entry, headlines, openReport, openSession, search } from "./harness.mjs";

const at = (minute) => new Date(Date.UTC(2026, 3, 20, 9, minute)).toISOString();
const denial = (minute, subject, more) => entry(at(minute), "guard_verdict", "Risky", { verdict: "deny", subject, ...more });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const focusedText = (page) => page.locator(":focus").textContent();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("Esc leaves the search as typed, and j goes on to the next row", async (t) => {
  const page = await openReport(t, [denial(0, "alpha"), denial(1, "beta"), denial(2, "gamma")]);
  // The first row is the session's.
  await press(page, "j", "j", "/", "Escape", "j");
  assert.match(await focusedText(page), /beta/);
  await press(page, "/", ..."alp", "Escape", "j");
  assert.equal(await page.getByLabel("Search").inputValue(), "alp");
  assert.match(await focusedText(page), /alpha/);
});

test("the chosen theme outlasts a reload", async (t) => {
  const page = await openReport(t, [], { colorScheme: "light" });
  await page.getByRole("button", { name: "Dark theme" }).click();
  await page.reload();
  assert.equal(await page.evaluate("getComputedStyle(document.documentElement).colorScheme"), "dark");
});

test("a link to a missing entry says so", async (t) => {
  const page = await openReport(t, [denial(0, "alpha")]);
  await page.goto(`${page.url()}#entry=gone`);
  assert.match(await page.getByRole("alert").textContent(), /not in this report/);
  await openSession(page, card(page, "Sessions").getByRole("link"));
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a list and a timeline keep their page through a reload", async (t) => {
  const page = await openReport(t, many(500, (index) => denial(index, `step ${index}`)));
  const position = (name) => card(page, name).locator(".pager span").textContent();
  const turnTwiceAndReload = async (name) => {
    for (let turn = 0; turn < 2; turn++) await card(page, name).getByRole("button", { name: "Next" }).click();
    await page.reload();
  };
  await turnTwiceAndReload("Needs attention");
  assert.equal(await position("Needs attention"), "25–36 of 500");
  await card(page, "Sessions").getByRole("link").click();
  await press(page, "Escape");
  await card(page, "Sessions").waitFor();
  assert.equal(await position("Needs attention"), "25–36 of 500");

  await card(page, "Sessions").getByRole("link").click();
  await turnTwiceAndReload("Timeline");
  assert.equal(await position("Timeline"), "401–500 of 500");
  await card(page, "Needs attention").getByRole("link").first().click();
  await page.locator("summary:focus", { hasText: "step 0" }).waitFor();
  await page.goBack();
  await card(page, "Timeline").getByText("401–500").waitFor();
});

test("Back takes back one filter, or one search however slowly it was typed", async (t) => {
  const page = await openReport(t, [denial(0, "alpha"), denial(1, "also"), denial(2, "beta"), denial(3, "x", { branch: "vat" })]);
  const shows = (count) => page.getByRole("status").filter({ hasText: count }).waitFor();
  await page.getByRole("combobox", { name: "Branch" }).selectOption("main");
  await press(page, "/", ..."al");
  await shows("2 entries");
  await press(page, "p");
  await shows("1 entry");
  await press(page, "Enter");
  await page.goBack();
  await shows("3 entries");
  assert.equal(await page.getByLabel("Search").inputValue(), "");
  await page.goBack();
  await shows("4 entries");
});

for (const before of [30, 230]) {
  test(`a denial ${before} commands into a turn has its prompt in view`, async (t) => {
    const commands = (start, count) => many(count, (index) => entry(at(start + index), "tool_use", `make ${index}`));
    const entries = [
      entry(at(0), "user_prompt", "Tidy the cart"),
      ...commands(1, before),
      denial(300, "alpha"),
      entry(at(301), "user_prompt", "Next task"),
      ...commands(302, 40),
    ];
    const page = await openReport(t, entries);
    await openSession(page, card(page, "Needs attention").getByRole("link"));
    const isOnTop = (node) => {
      const { x, y, height } = node.getBoundingClientRect();
      return node.contains(node.ownerDocument.elementFromPoint(x + 20, y + height / 2));
    };
    for (const text of ["Tidy the cart", "alpha"]) assert.ok(await card(page, "Timeline").getByText(text).evaluate(isOnTop), text);
  });
}

test("search finds what the rows show, by words in any order, and brings each match into view", async (t) => {
  const filler = "and so on\n".repeat(60);
  const checks = [{ name: "one", outcome: "fail" }, { name: "two", outcome: "fail", reason: `${filler}needle ${filler}` }];
  const page = await openReport(t, [
    denial(0, "git push --force", { rules: ["history"] }),
    entry(at(1), "tool_use", "npm test", { branch: "feature/vat", success: false, exit_code: 2 }),
    entry(at(2), "user_prompt", `${filler}apples ${filler}pears`),
    entry(at(3), "audit_result", "audit a: 2 failed", { outcome: "fail", checks }),
  ]);
  const marksInView = (marks) =>
    marks.flatMap((mark) => {
      const [box, room] = [mark, mark.parentElement].map((node) => node.getBoundingClientRect());
      return box.right <= room.right + 1 && box.bottom <= room.bottom + 1 ? [mark.textContent] : [];
    });
  for (const [text, marks] of [
    ["denied", ["Denied"]],
    ["feature/vat", ["feature/vat"]],
    ["force git", ["git", "force"]],
    ["history", ["history"]],
    ['"exit 2"', ["exit 2"]],
    ["needle", ["needle"]],
    ["pears apples", ["apples", "pears"]],
  ]) {
    assert.equal((await search(page, text)).length, 1, text);
    assert.deepEqual(await card(page, "Matching entries").locator("mark").evaluateAll(marksInView), marks);
  }
  await openSession(page, card(page, "Matching entries").getByRole("link"));
  assert.deepEqual(await card(page, "Timeline").locator("mark").evaluateAll(marksInView), ["apples", "pears"]);
  assert.deepEqual(await search(page, '"force git"'), []);
});

test("an hour's bar and a figure each lead to just their entries", async (t) => {
  const entries = [denial(0, "alpha"), entry(at(29), "tool_use", "make"), denial(30, "beta"), denial(95, "gamma", { session_name: "two" })];
  // Hours start at half past in UTC there.
  const page = await openReport(t, entries, { timezoneId: "Asia/Kolkata" });
  const listed = async () => {
    await card(page, "Matching entries").waitFor();
    return headlines(card(page, "Matching entries"));
  };
  await card(page, "Activity").getByRole("button", { name: /14:00/ }).click();
  assert.deepEqual(await listed(), ["make", "alpha"]);
  await page.getByRole("link", { name: "Remove the filter" }).click();
  await card(page, "Matching entries").waitFor({ state: "detached" });
  await page.locator(".figures").getByText("Denied").click();
  assert.deepEqual(await listed(), ["gamma", "beta", "alpha"]);
  await page.getByRole("button", { name: "Clear" }).click();
  assert.equal(await page.getByRole("status").textContent(), "4 entries");

  await openSession(page, card(page, "Needs attention").getByRole("link", { name: "alpha" }));
  await page.getByRole("link", { name: "Denied: 2" }).click();
  assert.deepEqual(await listed(), ["beta", "alpha"]);
});
