// Writes a trail in a throwaway home, has the real binary report on it, and opens the page in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const binary = resolve(process.env.CCAUDIT_BINARY ?? fileURLToPath(new URL("../../target/debug/ccaudit", import.meta.url)));

let browser;

before(async () => {
  const executablePath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  assert.ok(executablePath, "these tests need `chromium` on PATH");
  browser = await chromium.launch({ executablePath });
});

after(() => browser?.close());

/** As the old tool wrote it: no id, version or prompt_id. */
export function oldEntry(timestamp, type, message, { branch = "main", ...fields } = {}) {
  const git = { branch, last_commit: null, worktree_name: "" };
  return { timestamp, session_name: "one", directory: "/home/dev/shop", git, event_type: type, message, ...fields };
}

export function entry(...parts) {
  return { ...oldEntry(...parts), id: randomUUID(), version: 1 };
}

function fileName({ timestamp, id }, index) {
  const time = timestamp.replaceAll(":", "-");
  return `${id ? time.replace(".", "-") : time}__session__${index.toString(16).padStart(4, "0")}.json`;
}

function runHooks(home, files, hooks) {
  const cwd = join(home, "project");
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  for (const [audit, event] of hooks) {
    const input = JSON.stringify({ session_id: "one", cwd, ...event });
    execFileSync(binary, ["run", audit], { cwd, input, env: { HOME: home, PATH: "/usr/bin:/bin" }, stdio: "pipe" });
  }
}

/**
 * The test fails if the page throws, logs an error, opens a dialog or requests anything but itself.
 * `project` holds files by path, and each of `hooks` is an audit's name and the event that it is run for.
 */
export async function openReport(test, entries, { files = {}, project = {}, hooks = [], filters = [], ...pageOptions } = {}) {
  const home = mkdtempSync(join(tmpdir(), "ccaudit-report-"));
  const page = await browser.newPage({ locale: "en-US", timezoneId: "UTC", ...pageOptions });
  const faults = [];
  test.after(async () => {
    await page.close();
    rmSync(home, { recursive: true });
    assert.deepEqual(faults, []);
  });

  const folder = join(home, "trail");
  const report = join(home, "report.html");
  const ccaudit = (...args) => execFileSync(binary, args, { cwd: home, env: { HOME: home }, stdio: "pipe" });
  mkdirSync(folder);
  ccaudit("install", "--dest", folder);
  entries.forEach((body, index) => writeFileSync(join(folder, fileName(body, index)), JSON.stringify(body)));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  runHooks(home, project, hooks);
  ccaudit("trail", "report", "-o", report, ...filters);

  const address = pathToFileURL(report).href;
  page.on("request", (request) => {
    // Chromium draws the date picker's icon from a data: address of its own.
    if (!request.url().startsWith(address) && !request.url().startsWith("data:")) faults.push(`request: ${request.url()}`);
  });
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(address, { timeout: 120_000 });
  return page;
}

export function card(page, name) {
  return page.getByRole("region", { name, exact: true });
}

export function headlines(scope) {
  return scope.locator(".headline").allTextContents();
}

/** Follows a link into a session, and returns each turn's headlines. */
export async function openSession(page, link) {
  await link.click();
  await card(page, "Timeline").waitFor();
  return Promise.all((await page.locator(".turn").all()).map(headlines));
}

/** Enter applies the search at once, so nothing waits on the pause in typing. */
export async function search(page, text) {
  await page.getByLabel("Search").fill(text);
  await page.getByLabel("Search").press("Enter");
  return headlines(card(page, "Matching entries"));
}
