"use strict";

/** @type {{ name: string, version: string, optionalDependencies: Record<string, string> }} */
const manifest = JSON.parse(require("node:fs").readFileSync(`${__dirname}/package.json`, "utf8"));

/**
 * @returns {string} The path of the binary for this machine.
 * @throws {Error} With what to do, if there is none.
 */
function findNativeBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `${manifest.name}-${platform}`;
  if (!(name in manifest.optionalDependencies)) {
    throw new Error(`there is no package for ${platform}; run \`cargo install --locked --path .\` in a clone of ccaudit`);
  }
  try {
    return require.resolve(`${name}/ccaudit${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    const tarball = `${name.replace("@", "").replace("/", "-")}-${manifest.version}.tgz`;
    throw new Error(
      `the package ${name}, which holds the program, is missing; install again with \`--offline\`, ` +
        `and name the tarball ${tarball} too`,
    );
  }
}

module.exports = { findNativeBinary };
