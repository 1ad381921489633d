//! What a name says about whether a tool can make a file again. It is only a hint: git outranks it.

use super::file_name;
use crate::wildcard::listed;

/// People keep nothing of their own under these names.
const CACHES: &str = "node_modules bower_components __pycache__ .venv venv .tox .nox .*cache .next .nuxt .turbo \
    .svelte-kit .angular .vite .gradle .terraform .nyc_output .ds_store deriveddata htmlcov .coverage .hypothesis \
    *.egg-info *.pyc *.o *.class *.tmp *.log *.orig *.rej *.swp *.pid *.sock *.tsbuildinfo *.lock *.lockb \
    package-lock.json pnpm-lock.yaml nohup.out";
/// Usual for a build's output, but people also keep their own work under them.
const OUTPUTS: &str = "target dist build out obj coverage pods _build tmp temp";
/// As `OUTPUTS`, but too common to count without git's word.
const OUTPUTS_IF_IGNORED: &str = "bin lib vendor gen generated cache logs site _site public release debug .output \
    .build .dart_tool .expo .vercel .docusaurus .astro .yarn .pnpm-store dist-* build-* *-build cmake-build-* \
    *-report test-results storybook-static *.exe *.dll *.so *.dylib *.a *.wasm *.map *.js *.d.ts *.css *.jar *.whl \
    *.tgz *.out *.test *.prof *.generated.* *.gen.* *_pb2.py *.pb.go";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hint {
    None,
    OutputIfIgnored,
    Output,
    Cache,
}

/// The strongest hint among the names in a path. Pass only the part below a project's root.
pub(crate) fn hint_in(path: &str) -> Hint {
    let path = path.to_ascii_lowercase();
    let hint = path.split('/').map(hint_of_name).max().unwrap_or(Hint::None);
    if hint < Hint::Cache && is_database(&path) { Hint::None } else { hint }
}

/// For a path in no project that we know, where only its own name and the two nearest folders count.
pub(crate) fn is_disposable(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let mut names = path.trim_end_matches('/').rsplit('/');
    let is_generated = |name: &str| hint_of_name(name) >= Hint::Output;
    path.contains("/node_modules/")
        || names.next().is_some_and(is_generated)
        || names.take(2).any(|folder| !listed("tmp temp", folder) && is_generated(folder))
}

fn hint_of_name(name: &str) -> Hint {
    if listed(CACHES, name) {
        Hint::Cache
    } else if listed(OUTPUTS, name) {
        Hint::Output
    } else if listed(OUTPUTS_IF_IGNORED, name) {
        Hint::OutputIfIgnored
    } else {
        Hint::None
    }
}

pub(crate) fn is_database(path: &str) -> bool {
    listed("*.db *.sqlite *.sqlite3 *.duckdb", file_name(path))
}
