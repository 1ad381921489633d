//! Shared test helpers: a temporary home and project, data captured from Claude Code, and a scripted model.

pub mod codex;
pub mod fakes;
mod model;
mod sandbox;
mod tree;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use model::{Model, Request, Step};
pub use sandbox::{Ran, Run, Sandbox};
pub use tree::tree_of;

/// The path of a file in `fixtures/`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

/// The real Claude Code, which `scripts/test` installs.
pub fn claude_program() -> PathBuf {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/claude-code/bin/claude");
    assert!(program.is_file(), "Claude Code is not installed at {}: run scripts/test", program.display());
    program
}

/// Another real agent, which `scripts/test` installs. `path` is relative to its `node_modules`.
pub fn agent_program(agent: &str, path: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/agents").join(agent);
    let program = folder.join("node_modules").join(path);
    assert!(program.is_file(), "{agent} is not installed at {}: run scripts/test", program.display());
    program
}

/// Waits until `condition` is true. The time limit only keeps a broken test from hanging.
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
