//! The checks that enforce this repository's architecture, tested on small workspaces.

use ccaudit_testkit::{Ran, Run, Sandbox};

use crate::sandbox;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn workspace(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = sandbox();
    sandbox.shell(&format!("cp -r '{REPOSITORY}/.ccaudit' ."));
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox
}

fn run(sandbox: &Sandbox, check: &str) -> Ran {
    sandbox.ccaudit("run repo --check").arg(check).ran()
}

#[test]
fn this_repository_keeps_its_layers_and_has_no_circles() {
    let sandbox = workspace(&[]);
    sandbox.shell(&format!("ln -s '{REPOSITORY}/src' '{REPOSITORY}/crates' ."));
    for check in ["layers", "module circles"] {
        let ran = run(&sandbox, check);
        assert!(ran.code == Some(0) && ran.stdout.contains("1 passed"), "{ran}");
    }
}

#[test]
fn a_crate_needs_a_layer_and_may_only_depend_downwards() {
    let upwards = Some("config must not depend on guard");
    for (name, manifest, fault) in [
        ("config", "[dependencies]\nccaudit-sys.workspace = true\n", None),
        ("config", "[dev-dependencies]\nccaudit-testkit.workspace = true\n", None),
        ("config", "[dependencies]\nccaudit-guard.workspace = true\n", upwards),
        ("config", "[dependencies.ccaudit-guard]\nworkspace = true\n", upwards),
        ("config", "[dev-dependencies]\n[target.'cfg(unix)'.dependencies]\nccaudit-guard = {}\n", upwards),
        ("trail", "[dependencies]\nccaudit-guard.workspace = true\n", Some("trail must not depend on guard")),
        ("guard", "[dependencies]\nccaudit-git-extra = {}\n", Some("guard must not depend on git-extra")),
        ("novel", "[dependencies]\n", Some("novel has no layer")),
    ] {
        let ran = run(&workspace(&[(&format!("crates/{name}/Cargo.toml"), manifest)]), "layers");
        assert_eq!(ran.code, Some(fault.is_some().into()), "{manifest}{ran}");
        assert!(ran.stdout.contains(fault.unwrap_or("1 passed")), "{manifest}{ran}");
    }
}

/// `a` uses `b`, whose child `inner` holds `code`. `c` uses `a`.
fn circles_with(code: &str) -> Ran {
    let sandbox = workspace(&[
        (
            "crates/git/src/lib.rs",
            "mod a;\npub mod b;\nmod c;\npub use a::{Apple as Fruit};\npub struct Top;\n",
        ),
        ("crates/git/src/a.rs", "use crate::b::Bean;\npub struct Apple;\n"),
        ("crates/git/src/b/mod.rs", "mod inner;\npub struct Bean;\n"),
        ("crates/git/src/b/inner.rs", code),
        ("crates/git/src/c.rs", "use super::a;\npub struct Corn;\n"),
    ]);
    run(&sandbox, "module circles")
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    for code in [
        "use crate::a::Apple;",
        "use crate::{Top, a::{self}};",
        "use super::super::a::*;",
        "use crate::Fruit;",
        "fn new() { let _ = ('\"', crate::a::Apple, \"\"); }",
        "use crate as root;\nfn new() -> root::Fruit { todo!() }",
        "use crate::c::Corn;",
        "#[cfg(test)]\nmod tests { fn one() {} }\nuse crate::a;",
    ] {
        let ran = circles_with(code);
        assert!(ran.code == Some(1) && ran.stdout.contains("a circle: `a` uses `b`"), "{code}\n{ran}");
    }
}

#[test]
fn parents_comments_text_and_unit_tests_make_no_circle() {
    for code in [
        "use super::Bean;\nuse crate::Top;",
        "// use crate::a::Apple;\n/* crate::a::Apple */",
        "const TEXT: [&str; 2] = [\"use crate::a;\", r#\"\" crate::a::Apple\"#];",
        "use other::a::Apple;",
        "#[cfg(test)]\nmod tests {\n    fn one() {}\n    use crate::a::Apple;\n}",
    ] {
        let ran = circles_with(code);
        assert!(ran.code == Some(0) && ran.stdout.contains("1 passed"), "{code}\n{ran}");
    }
}
