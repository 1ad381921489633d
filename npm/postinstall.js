// Conveniences for a global install. ccaudit works without them, so none may fail it.
"use strict";

const { execFileSync } = require("node:child_process");
const { linkSync, renameSync, rmSync } = require("node:fs");
const { join } = require("node:path");
const { findNativeBinary } = require("./native.js");

const TIMEOUT_MS = 10_000;

/**
 * Hooks call `ccaudit` from PATH, and starting Node would cost each call about 100 ms.
 * @param {string} binary
 */
function replaceLauncher(binary) {
  // On Windows, and under other package managers, PATH holds a script that hands our file to Node.
  if (process.platform === "win32" || !process.env.npm_config_user_agent?.startsWith("npm/")) return;
  execFileSync(binary, ["--version"], { stdio: "ignore", timeout: TIMEOUT_MS });
  const launcher = join(__dirname, "bin", "ccaudit");
  const replacement = `${launcher}.${process.pid}`;
  try {
    linkSync(binary, replacement);
    renameSync(replacement, launcher);
  } finally {
    rmSync(replacement, { force: true });
  }
}

/** @param {string} binary */
function installCompletion(binary) {
  // Under sudo this could leave folders that root owns in the user's home.
  if (process.env.SUDO_USER) return;
  execFileSync(binary, ["completion", "--install"], { stdio: ["ignore", "inherit", "inherit"], timeout: TIMEOUT_MS });
}

if (process.env.npm_config_global === "true" || process.env.npm_config_location === "global") {
  for (const step of [replaceLauncher, installCompletion]) {
    try {
      step(findNativeBinary());
    } catch (error) {
      console.warn(`ccaudit: skipped an optional step: ${error instanceof Error ? error.message : error}`);
    }
  }
}
