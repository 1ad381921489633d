// Loaded first by every Node process of a check in a worktree. It notes in a file when the process reads a
// workspace package from another checkout. node.rs defines `settings` above this line.
/* global settings */
const childProcess = require("node:child_process");
const fs = require("node:fs");
const nodeModule = require("node:module");
const path = require("node:path");
const url = require("node:url");

const { openSync, writeSync, closeSync } = fs;
const realPath = fs.realpathSync.native;
const reported = new Set();

function report(line) {
  if (reported.has(line)) return;
  reported.add(line);
  const file = openSync(settings.report, "a");
  writeSync(file, `${line}\n`);
  closeSync(file);
}

function isWithin(file, folder) {
  return file.startsWith(folder + path.sep);
}

function noteRead(name) {
  try {
    const isUrl = name instanceof URL || String(name).startsWith("file:");
    const file = realPath(isUrl ? url.fileURLToPath(name) : name);
    // Package managers and crawlers read every package.json, without running anything of the package.
    if (isWithin(file, settings.worktree) || path.basename(file) === "package.json") return;
    for (const folder of settings.packages) {
      if (isWithin(file, folder) && !file.slice(folder.length).split(path.sep).includes("node_modules")) {
        report(folder);
      }
    }
  } catch {
    // It is a descriptor or a missing file, and the caller is about to find that out.
  }
}

// Calls `note` with the first two arguments of each call of a method.
function watch(owner, method, note) {
  const original = owner[method];
  if (typeof original !== "function") return;
  owner[method] = new Proxy(original, {
    apply(target, self, values) {
      note(values[0], values[1]);
      return Reflect.apply(target, self, values);
    },
  });
}

// A command that sets NODE_OPTIONS anew, or a tool that is not Node, reads without our seeing it.
function noteCommand(line) {
  const dropsWatcher = line.includes("NODE_OPTIONS=") && !/\$\{?NODE_OPTIONS/.test(line);
  const isNative = line.split(/[\s;&|]+/).some((word) => settings.nativeTools.includes(word));
  if (dropsWatcher || isNative) report("");
}

// From version 7, `tsc` only starts a native program.
function noteProgram(file) {
  if (String(file).split(path.sep).includes("@typescript")) report("");
}

for (const method of ["readFileSync", "readFile", "openSync", "open"]) watch(fs, method, noteRead);
for (const method of ["readFile", "open"]) watch(fs.promises, method, noteRead);
watch(childProcess.ChildProcess.prototype, "spawn", (options) => noteCommand((options.args ?? []).join(" ")));
watch(childProcess, "execSync", (line) => noteCommand(String(line)));
watch(childProcess, "spawnSync", (file, words) => noteCommand([file].concat(words).join(" ")));
watch(childProcess, "execFileSync", noteProgram);
watch(process, "execve", noteProgram);
nodeModule.syncBuiltinESMExports();

// Where Node has these hooks, its loader of ES modules no longer reads through the functions above.
nodeModule.registerHooks?.({
  resolve(specifier, context, next) {
    const resolved = next(specifier, context);
    noteRead(resolved.url);
    return resolved;
  },
});
