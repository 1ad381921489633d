// Runs the native binary, and ends as it does.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { findNativeBinary } = require("./native.js");

const BLOCKS_CLAUDE_CODE = 2;

/** @type {NodeJS.Signals[]} */
const ENDING_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

/** @param {unknown} error */
function fail(error) {
  console.error(`ccaudit: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}

/** @param {NodeJS.Signals} signal */
function endBy(signal) {
  // Node gives some signals, such as SIGPIPE and SIGUSR1, a meaning of its own. These end as a shell reports them.
  process.exitCode = 128 + constants.signals[signal];
  if (ENDING_SIGNALS.includes(signal)) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
}

function launch() {
  const binary = findNativeBinary();
  for (const signal of ENDING_SIGNALS) {
    process.on(signal, () => {
      // Windows gives Ctrl-C to the child too, and `kill` there would end it before it had stopped its checks.
      if (process.platform !== "win32") child.kill(signal);
    });
  }
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot start the program (${error.message}); install the package again`));
  child.on("exit", (status, signal) => {
    if (signal) endBy(signal);
    else process.exitCode = status === BLOCKS_CLAUDE_CODE ? 1 : (status ?? 1);
  });
}

try {
  launch();
} catch (error) {
  fail(error);
}
