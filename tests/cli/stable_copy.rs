//! The copy of the binary that hooks run has the original's modification time. With equal times, ccaudit need not
//! read both files at every start to see whether the copy is current.

use ccaudit_testkit::{Run, Sandbox};

use crate::sandbox;

const ORIGINAL: &str = "~/.npm/_npx/1/ccaudit";
const COPY: &str = "~/.local/share/ccaudit/bin/ccaudit";

/// Installs from npx's cache, which needs a copy. The original's time is 1,000,000,000.
fn installed() -> Sandbox {
    let sandbox = sandbox();
    sandbox.shell(&format!(
        "install -D ../bin/ccaudit {ORIGINAL}; touch -d @1000000000 {ORIGINAL}; {ORIGINAL} install"
    ));
    sandbox
}

fn time_of_copy(sandbox: &Sandbox) -> String {
    sandbox.shell(&format!("date -r {COPY} +%s")).trim().to_owned()
}

fn warnings(sandbox: &Sandbox) -> String {
    sandbox.command("bash").args(["-c", &format!("{ORIGINAL} guard rules")]).ran().stderr
}

#[test]
fn the_copy_follows_the_time_of_an_original_with_the_same_content() {
    let sandbox = installed();
    assert_eq!(time_of_copy(&sandbox), "1000000000");
    sandbox.shell(&format!("touch -d @1100000000 {ORIGINAL}"));
    assert_eq!(warnings(&sandbox), "");
    assert_eq!(time_of_copy(&sandbox), "1100000000");
}

#[test]
fn a_copy_of_another_build_keeps_its_own_time_and_so_stays_out_of_date() {
    let sandbox = installed();
    sandbox.shell(&format!("printf x | dd of={COPY} conv=notrunc status=none; touch -d @900000000 {COPY}"));
    assert!(warnings(&sandbox).contains("out of date"));
    assert_eq!(time_of_copy(&sandbox), "900000000");
}
