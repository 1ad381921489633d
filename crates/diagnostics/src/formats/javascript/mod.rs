//! JavaScript's and TypeScript's linters, type checkers, test runners and package managers.

mod biome;
mod eslint;
mod failures;
mod istanbul;
mod jest;
mod mocha;
mod node;
mod node_test;
mod npm;
mod pnpm;
mod prettier;
mod tsc;
mod tslint;
mod vitest;
mod yarn;

use super::Format;

/// The runners share marks such as `FAIL` and `✔`, so those whose reports have a clear start come first.
pub(super) const FORMATS: &[Format] = &[
    pnpm::FORMAT,
    istanbul::FORMAT,
    vitest::FORMAT,
    jest::FORMAT,
    node_test::FORMAT,
    mocha::FORMAT,
    biome::FORMAT,
    eslint::FORMAT,
    prettier::FORMAT,
    tsc::FORMAT,
    tslint::FORMAT,
    node::FORMAT,
    npm::FORMAT,
    yarn::FORMAT,
];
