// Packs the binary, and installs the tarballs as a user would.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Sandbox, binary, readJson, root, version } from "./harness.mjs";

const platform = `${process.platform}-${process.arch}`;
const { name } = readJson(root, "npm/package.json");
const tarballName = name.replace("@", "").replace("/", "-");
const COMPLETION = ".local/share/bash-completion/completions/ccaudit";

const packing = new Sandbox();
const packed = join(packing.dir, "ccaudit");
const mainTarball = join(packing.dir, `${tarballName}-${version}.tgz`);
const tarballs = [mainTarball, join(packing.dir, `${tarballName}-${platform}-${version}.tgz`)];

before(() => {
  // Debug information would make packing, and each install, several times slower.
  packing.succeed("strip", ["-o", packed, binary]);
  packing.succeed(join(root, "scripts/package"), ["--binary", packed, "--out", packing.dir]);
});

after(() => packing.remove());

/** Returns the `ccaudit` that is now on PATH. */
function installGlobally(sandbox, args, env) {
  sandbox.succeed("npm", ["install", "--global", "--prefix", sandbox.dir, ...args], { env });
  return join(sandbox.bin, "ccaudit");
}

const installed = (sandbox, path) => join(sandbox.dir, "lib/node_modules", name, path);
const isNative = (file) => readFileSync(file).equals(readFileSync(packed));

function writeAudit(sandbox) {
  sandbox.write(".ccaudit/audits/first/audit.yaml", "");
  sandbox.write(".ccaudit/audits/first/check.sh", "# ---\n# name: fine\n# ---\ntrue\n");
}

function assertWiresLastingBinary(sandbox) {
  const programs = Object.values(sandbox.userHooks()).map(([group]) => group.hooks[0].command);
  const copy = join(sandbox.home, ".local/share/ccaudit/bin/ccaudit");
  assert.deepEqual([...new Set(programs)], [copy]);
  assert.ok(isNative(copy));
}

test("a global install puts the native binary on PATH, and sets up completion", (t) => {
  const sandbox = new Sandbox(t);
  const ccaudit = installGlobally(sandbox, tarballs);
  assert.ok(isNative(ccaudit));
  assert.match(readFileSync(join(sandbox.home, COMPLETION), "utf8"), /CCAUDIT_COMPLETE/);
  assert.deepEqual(readdirSync(sandbox.home).sort(), [".local", ".npm"]);

  sandbox.succeed("npm", ["rebuild", "--global", "--prefix", sandbox.dir]);
  assert.deepEqual(readdirSync(installed(sandbox, "bin")), ["ccaudit"]);
  sandbox.succeed(join(root, "scripts/smoke"), [ccaudit]);
  sandbox.succeed(ccaudit, ["install"]);
  assertWiresLastingBinary(sandbox);
});

for (const [occasion, env] of [["for an unknown shell", { SHELL: "/bin/tcsh" }], ["under sudo", { SUDO_USER: "dev" }]]) {
  test(`a global install ${occasion} succeeds without completion`, (t) => {
    const sandbox = new Sandbox(t);
    assert.ok(isNative(installGlobally(sandbox, tarballs, env)));
    assert.deepEqual(readdirSync(sandbox.home), [".npm"]);
  });
}

test("with --ignore-scripts the launcher does every job, and hooks still get the native binary", (t) => {
  const sandbox = new Sandbox(t);
  const ccaudit = installGlobally(sandbox, ["--ignore-scripts", ...tarballs]);
  assert.ok(!isNative(ccaudit));
  sandbox.succeed(join(root, "scripts/smoke"), [ccaudit]);
  sandbox.succeed(ccaudit, ["install"]);
  assertWiresLastingBinary(sandbox);
});

test("npx runs an audit, wires a copy that outlasts its cache, and leaves the shell alone", (t) => {
  const sandbox = new Sandbox(t);
  const npx = (...args) => sandbox.succeed("npx", ["--yes", ...tarballs.map((it) => `--package=${it}`), "ccaudit", ...args]);
  writeAudit(sandbox);
  assert.match(npx("run", "first"), /1 passed/);
  npx("install");
  assertWiresLastingBinary(sandbox);
  assert.ok(!existsSync(join(sandbox.home, COMPLETION)));
});

test("the name is set in one place, and no documented command fetches it", () => {
  const search = (...args) => packing.succeed("git", ["-C", root, "-c", "safe.directory=*", "grep", ...args]).trim().split("\n");
  assert.deepEqual(search("-F", "-c", "-e", name, "-e", tarballName, "--", "npm", "scripts", "src", ".github"), ["npm/package.json:1"]);
  const commands = search("-hE", "(npx|npm|pnpm|yarn|bunx?) [^`]*(ccaudit|[.]tgz)", "--", "*.md", "*.yml");
  assert.deepEqual(commands.filter((line) => /(npx|npm|pnpm|yarn|bunx?) (-|i |install|add|exec|dlx|@|ccaudit)/.test(line) && !line.includes("--offline")), []);
});

test("the main package names each platform's at its exact version, and says when it is missing", (t) => {
  const sandbox = new Sandbox(t);
  const ccaudit = installGlobally(sandbox, [mainTarball]);
  const platforms = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];
  assert.deepEqual(
    readJson(installed(sandbox, "package.json")).optionalDependencies,
    Object.fromEntries(platforms.map((it) => [`${name}-${it}`, version])),
  );
  const { status, stdout, stderr } = sandbox.run(ccaudit, ["--version"]);
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, new RegExp(`${name}-${platform}.* is missing; install again with .--offline`));
});

test("the launcher", async (t) => {
  const sandbox = new Sandbox(t);
  const ccaudit = installGlobally(sandbox, ["--ignore-scripts", ...tarballs]);
  const native = installed(sandbox, `../ccaudit-${platform}/ccaudit`);
  const standIn = (script) => writeFileSync(native, `#!/bin/sh\n${script}\n`);

  await t.test("passes on arguments, streams and status", () => {
    standIn('printf "[%s]" "$@"; cat >&2; exit 7');
    const { status, stdout, stderr } = sandbox.run(ccaudit, ["a b", "", "--help", "$HOME*"], { input: "é" });
    assert.deepEqual([status, stdout, stderr], [7, "[a b][][--help][$HOME*]", "é"]);
  });

  await t.test("never exits 2", () => {
    standIn("exit 2");
    assert.equal(sandbox.run(ccaudit, []).status, 1);
  });

  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) {
    await t.test(`passes on ${signal}, waits for the program, and ends as it did`, { timeout: 30_000 }, async () => {
      const name = signal.slice(3);
      standIn(`trap 'echo tidied; trap - ${name}; kill -${name} $$' ${name}; echo ready; for _ in $(seq 200); do sleep 0.1; done`);
      const launcher = spawn(ccaudit, [], { env: sandbox.env, cwd: sandbox.project });
      let output = "";
      launcher.stdout.on("data", (text) => (output += text));
      await once(launcher.stdout, "data");
      launcher.kill(signal);
      assert.deepEqual(await once(launcher, "close"), [null, signal]);
      assert.equal(output, "ready\ntidied\n");
    });
  }

  await t.test("stays in place, and says what to do, if the program cannot start", () => {
    chmodSync(native, 0o644);
    sandbox.succeed("npm", ["rebuild", "--global", "--prefix", sandbox.dir]);
    const { status, stderr } = sandbox.run(ccaudit, []);
    assert.equal(status, 1);
    assert.match(stderr, /cannot start the program .*EACCES.*install the package again/);
  });
});
