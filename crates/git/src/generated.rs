//! Guesses from a name whether a file is build output or a cache. It is only a hint: a tracked file is never one.

/// How sure a name makes it that a tool can make the file again, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    None,
    /// As `Output`, but too common a name to count unless git ignores it.
    OutputIfIgnored,
    /// Usual for a build's output, but people also keep their own work under such a name.
    Output,
    /// People keep nothing of their own under such a name.
    Cache,
}

/// The strongest hint that applies to one file's or folder's name, which is in lower case.
pub fn hint_of_name(name: &str) -> Hint {
    hint_of_whole_name(name).max(hint_of_extension(name)).max(hint_of_part(name))
}

/// Tools write into such a folder, and so do people.
pub fn is_scratch_folder(name: &str) -> bool {
    matches!(name, "tmp" | "temp")
}

fn hint_of_whole_name(name: &str) -> Hint {
    match name {
        "node_modules" | "bower_components" | "__pycache__" | ".venv" | "venv" | ".tox" | ".nox"
        | ".next" | ".nuxt" | ".turbo" | ".svelte-kit" | ".angular" | ".vite" | ".gradle" | ".terraform"
        | ".nyc_output" | ".ds_store" | "deriveddata" | "htmlcov" | ".coverage" | ".hypothesis"
        | "package-lock.json" | "pnpm-lock.yaml" | "nohup.out" => Hint::Cache,
        "target" | "dist" | "build" | "out" | "obj" | "coverage" | "pods" | "_build" => Hint::Output,
        _ if is_scratch_folder(name) => Hint::Output,
        "bin" | "lib" | "vendor" | "gen" | "generated" | "cache" | "logs" | "site" | "_site" | "public"
        | "release" | "debug" | ".output" | ".build" | ".dart_tool" | ".expo" | ".vercel" | ".docusaurus"
        | ".astro" | ".yarn" | ".pnpm-store" | "test-results" | "storybook-static" => Hint::OutputIfIgnored,
        _ => Hint::None,
    }
}

fn hint_of_extension(name: &str) -> Hint {
    match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "egg-info" | "pyc" | "o" | "class" | "tmp" | "log" | "orig" | "rej" | "swp" | "pid" | "sock"
        | "tsbuildinfo" | "lock" | "lockb" => Hint::Cache,
        "exe" | "dll" | "so" | "dylib" | "a" | "wasm" | "map" | "js" | "css" | "jar" | "whl" | "tgz"
        | "out" | "test" | "prof" => Hint::OutputIfIgnored,
        _ => Hint::None,
    }
}

fn hint_of_part(name: &str) -> Hint {
    if name.starts_with('.') && name.ends_with("cache") {
        Hint::Cache
    } else if ["dist-", "build-", "cmake-build-"].iter().any(|start| name.starts_with(start))
        || ["-build", "-report", ".d.ts", "_pb2.py", ".pb.go"].iter().any(|end| name.ends_with(end))
        || [".generated.", ".gen."].iter().any(|part| name.contains(part))
    {
        Hint::OutputIfIgnored
    } else {
        Hint::None
    }
}
