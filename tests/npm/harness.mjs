// A throwaway home and project, in which programs run with nothing of the real environment.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const binary = resolve(process.env.CCAUDIT_BINARY ?? join(root, "target/debug/ccaudit"));
export const version = readFileSync(join(root, "Cargo.toml"), "utf8").match(/^version = "(.+)"$/m)[1];

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

export class Sandbox {
  /** Without a test, the caller removes it. */
  constructor(test) {
    this.dir = realpathSync(mkdtempSync(join(tmpdir(), "ccaudit-test-")));
    this.home = join(this.dir, "home");
    this.project = join(this.dir, "a project");
    this.bin = join(this.dir, "bin");
    for (const folder of [this.home, this.project, this.bin]) mkdirSync(folder);
    this.env = {
      HOME: this.home,
      PATH: [this.bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
      SHELL: "/bin/bash",
      npm_config_offline: "true",
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
    };
    test?.after(() => this.remove());
  }

  remove() {
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  putOnPath(name, program) {
    symlinkSync(program, join(this.bin, name));
  }

  write(path, text) {
    const file = join(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  run(program, args, { input = "", env = {} } = {}) {
    const options = { cwd: this.project, env: { ...this.env, ...env }, input, encoding: "utf8", timeout: 300_000 };
    const result = spawnSync(program, args, options);
    assert.ifError(result.error);
    return result;
  }

  /** Returns stdout. */
  succeed(program, args, options) {
    const { status, stdout, stderr } = this.run(program, args, options);
    assert.equal(status, 0, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  event(name, fields) {
    return JSON.stringify({ session_id: "one", cwd: this.project, hook_event_name: name, ...fields });
  }

  userHooks() {
    return readJson(this.home, ".claude/settings.json").hooks;
  }
}
