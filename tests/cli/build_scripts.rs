//! `scripts/build` and `scripts/install`, with stand-ins for cargo and the other tools that they start.

use ccaudit_testkit::{Ran, Run, Sandbox};

use crate::sandbox;

/// A checkout whose linker script expects 1,000 bytes of hook code, on a made-up Linux machine. The "binary" holds
/// the text of `$BUILT`.
fn checkout() -> Sandbox {
    let sandbox = sandbox();
    let scripts = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts");
    sandbox.shell(&format!(
        "mkdir scripts; cp {scripts:?}/{{build,install}} scripts
         sed -E 's/Bytes: [0-9]+/Bytes: 1000/' {scripts:?}/hook-code.ld > scripts/hook-code.ld"
    ));
    sandbox.program(
        "cargo",
        r#"[[ -z $FAILS ]] || exit 101
           folder=${CARGO_TARGET_DIR:-target}/release; mkdir -p "$folder"; echo "$BUILT" > "$folder/ccaudit""#,
    );
    sandbox.program("uname", r#"if [[ $1 == -sm ]]; then echo Linux x86_64; else echo Linux; fi"#);
    sandbox.program(
        "size",
        r#"echo ".text 5000 0"; [[ $HOOK_BYTES == none ]] || echo ".text.hook ${HOOK_BYTES:-1000} 0""#,
    );
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.command("bash").args(["-c", line]).ran()
}

#[test]
fn build_warns_when_the_linker_script_covers_under_nine_tenths_of_what_it_did() {
    let sandbox = checkout();
    for (bytes, is_stale) in [("1200", false), ("900", false), ("899", true), ("none", true)] {
        let ran = run(&sandbox, &format!("HOOK_BYTES={bytes} scripts/build"));
        assert_eq!(
            (ran.code, ran.stderr.contains("hook-code.ld is stale")),
            (Some(0), is_stale),
            "{bytes}: {ran}"
        );
    }
    assert_eq!(run(&sandbox, "HOOK_BYTES=1 CARGO_OPTIONS='--profile dev' scripts/build").stderr, "");
}

#[test]
fn install_puts_the_binary_in_cargos_folder_and_says_if_that_is_not_on_the_path() {
    let sandbox = checkout();
    let folder = sandbox.home.join(".cargo/bin").display().to_string();
    let ran = run(&sandbox, "BUILT=first CARGO_TARGET_DIR=elsewhere scripts/install");
    assert_eq!(ran.stdout, format!("Installed {folder}/ccaudit\nAdd {folder} to your PATH.\n"));
    assert_eq!(sandbox.shell("cd ~/.cargo/bin; test -x ccaudit && cat ccaudit"), "first\n");

    let ran = run(&sandbox, "CARGO_HOME=~/rust PATH=$PATH:~/rust/bin scripts/install");
    assert_eq!(ran.stdout, format!("Installed {}/rust/bin/ccaudit\n", sandbox.home.display()));
}

#[test]
fn install_replaces_the_file_and_leaves_the_old_one_whole_for_a_running_hook() {
    let sandbox = checkout();
    sandbox.shell(
        "cd ~; BUILT=first ../project/scripts/install 'my bin'; ln 'my bin/ccaudit' running
         BUILT=second ../project/scripts/install 'my bin'",
    );
    assert_eq!(
        sandbox.shell("cd ~; cat running 'my bin/ccaudit'; ls -A 'my bin'"),
        "first\nsecond\nccaudit\n"
    );
}

#[test]
fn install_changes_nothing_after_a_failed_build_or_wrong_arguments() {
    let sandbox = checkout();
    sandbox.shell("BUILT=first scripts/install bin; BUILT=second scripts/build");
    assert_eq!(run(&sandbox, "FAILS=1 scripts/install bin").code, Some(101));
    for arguments in ["--help", "bin other"] {
        let ran = run(&sandbox, &format!("scripts/install {arguments}"));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(1), "usage: scripts/install [FOLDER]\n"));
    }
    assert_eq!(sandbox.read("bin/ccaudit"), "first\n");
}
