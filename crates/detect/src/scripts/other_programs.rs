//! Works out the effect of a command that is not a known checking tool.

use crate::hazard::Hazard::{
    self, Installs, NeedsServices, Publishes, Rewrites, Serves, Unreadable, Watches,
};
use crate::paths;
use crate::project::Project;
use crate::step::Effect::{self, Hazardous, Nothing, Prepares, Unknown};

/// Programs, some with their subcommand. The longest match counts.
#[rustfmt::skip]
const EFFECTS: &[(Effect, &[&str])] = &[
    (Nothing, &[
        ":", "[", "[[", "awk", "basename", "cat", "command", "cut", "date", "dirname", "echo", "exit", "false", "find",
        "git ls-files", "git rev-parse", "go env", "go list", "grep", "head", "ls", "printf", "pwd", "read", "sed",
        "set", "sleep", "sort", "tail", "tee", "test", "tr", "true", "uname", "wait", "wc", "which",
    ]),
    (Prepares, &[
        "babel", "cargo build", "cargo doc", "cc", "clang", "cmake", "coverage", "cp", "esbuild", "g++", "gcc",
        "go build", "go tool cover", "mkdir", "next build", "ng build", "rollup", "svelte-kit sync", "swc", "touch",
        "tsdown", "tsup", "unbuild", "vite build", "webpack",
    ]),
    (Hazardous(Watches), &[
        "air", "bacon", "cargo watch", "chokidar", "cypress open", "entr", "less", "nodemon", "onchange", "open",
        "ptw", "pytest-watch", "tsc-watch", "watch", "watchexec", "watchmedo", "xdg-open",
    ]),
    (Hazardous(Serves), &[
        "flask run", "gunicorn", "http-server", "http.server", "live-server", "next", "serve", "server-test",
        "start-server-and-test", "start-test", "storybook", "uvicorn", "vite", "webpack serve", "webpack-dev-server",
    ]),
    (Hazardous(Publishes), &[
        "ansible-playbook", "aws", "az", "cdk", "changeset", "codecov", "coveralls", "docker push", "firebase", "fly",
        "flyctl", "gcloud", "gh", "gh-pages", "git push", "goreleaser", "helm", "heroku", "kubectl", "netlify", "np",
        "pulumi", "release-it", "rsync", "scp", "semantic-release", "serverless", "sls", "ssh", "terraform", "twine",
        "vercel", "wrangler",
    ]),
    (Hazardous(Rewrites), &[
        "add-trailing-comma", "autoflake", "autopep8", "cargo fix", "cargo insta", "clang-format", "docformatter",
        "doctoc", "dprint fmt", "git add", "git apply", "git checkout", "git clean", "git commit", "git reset",
        "git restore", "git stash", "git tag", "go fix", "go fmt", "go generate", "go mod", "golangci-lint fmt",
        "lint-staged", "patch", "pip-compile", "poetry lock", "pre-commit", "prek", "pretty-quick", "pyupgrade",
        "rustfmt", "sort-package-json", "uv lock", "yapf",
    ]),
    (Hazardous(Installs), &[
        "apt", "apt-get", "brew", "bundle install", "go get", "go mod download", "hatch", "husky", "nox", "pip", "pip3",
        "pipx", "poetry sync", "rustup", "tox", "uv pip", "uv sync", "uv tool", "uv venv", "uvx", "venv", "virtualenv",
    ]),
    (Hazardous(NeedsServices), &[
        "curl", "cypress", "docker", "docker-compose", "karma", "playwright", "podman", "wdio", "wget",
    ]),
    (Hazardous(Unreadable), &["eval", "grunt", "gulp", "invoke", "just", "poe", "sudo", "task", "wireit"]),
];

/// Folders that hold only build output, even if they are committed.
const OUTPUT_FOLDERS: [&str; 6] = ["build", "coverage", "dist", "out", "target", "tmp"];

pub(crate) fn effect(words: &[&str], folder: &str, project: &Project) -> Effect {
    let Some((program, arguments)) = words.split_first() else { return Nothing };
    let has = |options: &[&str]| arguments.iter().any(|word| options.contains(word));
    let operands = || arguments.iter().copied().filter(|word| !word.starts_with('-'));
    let changing = |changes_source: bool| if changes_source { Hazardous(Rewrites) } else { Prepares };
    match *program {
        "rm" | "rimraf" | "del" | "del-cli" | "premove" | "mv" => {
            return changing(operands().any(|path| is_source(path, folder, project)));
        }
        "cp" => return changing(operands().next_back().is_some_and(|path| is_source(path, folder, project))),
        "tee" if operands().any(|path| is_source(path, folder, project)) => return Hazardous(Rewrites),
        "sed" | "perl"
            if arguments
                .iter()
                .any(|word| ["-i", "-pi", "--in-place"].iter().any(|start| word.starts_with(start))) =>
        {
            return Hazardous(Rewrites);
        }
        // A script with this command regenerates files, and then checks that they did not change.
        "git" if has(&["diff"]) && has(&["--exit-code", "--quiet"]) => return Hazardous(Rewrites),
        "find" if has(&["-delete"]) && !has(&["-name"]) => return Hazardous(Rewrites),
        "find" if has(&["-delete"]) => return Prepares,
        _ if program.contains('$') => return Hazardous(Unreadable),
        _ => {}
    }
    let known = EFFECTS.iter().flat_map(|(effect, names)| names.iter().map(move |name| (*name, *effect)));
    let matching = known.filter(|(name, _)| words.starts_with(&name.split(' ').collect::<Vec<_>>()));
    match matching.max_by_key(|(name, _)| name.len()).map_or(Unknown, |(_, effect)| effect) {
        Prepares if has(&["--watch", "-w", "--serve"]) => Hazardous(Watches),
        Unknown if has(&["-w"]) => Hazardous(Watches),
        Unknown if has(&["-u", "-i"]) => Hazardous(Rewrites),
        Unknown => {
            let options =
                arguments.iter().copied().filter(|word| word.starts_with("--") && !word.starts_with("--no-"));
            let options = options
                .filter(|option| !option.ends_with("=false") && !["--release", "--debug"].contains(option));
            let names = [*program].into_iter().chain(operands().take(1)).map(paths::file_name);
            // A file such as `server_test.py` does not start a server.
            let names = names.filter(|name| !name.contains("test") && !name.contains("spec"));
            names.chain(options).filter_map(Hazard::of_name).max().map_or(Unknown, Hazardous)
        }
        effect => effect,
    }
}

/// Whether writing or deleting this path could change a file that someone wrote.
pub(crate) fn is_source(path: &str, folder: &str, project: &Project) -> bool {
    if path.starts_with("/dev/") || path.starts_with("/tmp/") {
        return false;
    }
    let full = paths::join(folder, path);
    if paths::is_outside(&full) || path.contains('$') || project.is_over_match_limit() {
        return true;
    }
    let out_dir = project.tree(folder, "tsconfig.json").at(&["compilerOptions", "outDir"]);
    let out_dir = out_dir.text().map(|dir| paths::join(folder, dir)).filter(|dir| dir != folder);
    if full.split('/').any(|part| OUTPUT_FOLDERS.contains(&part))
        || out_dir.is_some_and(|dir| paths::is_within(&full, &dir))
    {
        return false;
    }
    project.may_have_match(&full)
}
