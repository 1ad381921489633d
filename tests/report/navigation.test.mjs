// Finding things in the page, and finding one's way back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, entry, openReport, openSession } from "./harness.mjs";

const at = (minute) => new Date(Date.UTC(2026, 3, 20, 9, minute)).toISOString();
const denial = (minute, subject, more) => entry(at(minute), "guard_verdict", "Risky", { verdict: "deny", subject, ...more });
const focusedText = (page) => page.locator(":focus").textContent();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("Esc leaves the search as typed, and j goes on to the next row", async (t) => {
  const page = await openReport(t, [denial(0, "alpha"), denial(1, "beta"), denial(2, "gamma")]);
  await press(page, "j", "/", "Escape", "j");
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
