//! Checks' processes: timeouts, signals, huge output, and limits on open files.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use ccaudit_testkit::{Run, Sandbox, eventually};

use crate::sandbox;

/// Starts a grandchild that ignores SIGTERM, and writes its process id to `pid`.
const STUBBORN_CHILD: &str = "(trap '' TERM; sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait) &
    until [ -e pid ]; do sleep 0.01; done";

fn assert_child_ends(sandbox: &Sandbox) {
    eventually("the grandchild ends", || {
        let state = sandbox.shell("ps -o stat= -p $(cat pid) || true");
        state.is_empty() || state.starts_with('Z')
    });
}

#[test]
fn a_timeout_ends_the_whole_group() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "timeout: 2", &format!("{STUBBORN_CHILD}; trap '' TERM; echo so far; wait"));
    let report = sandbox.ccaudit("run a").ran().stdout;
    assert!(report.contains("timed out after 2s") && report.contains("so far"), "{report}");
    assert_child_ends(&sandbox);
}

#[test]
fn a_signal_ends_every_check_and_then_ccaudit() {
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let sandbox = sandbox();
        sandbox.check("a/x.sh", "", &format!("{STUBBORN_CHILD}; wait"));
        let mut run = sandbox.ccaudit("run a");
        let child = run.stdout(Stdio::piped()).spawn().unwrap();
        eventually("the check starts", || sandbox.exists("pid"));
        sandbox.shell(&format!("kill -{name} {}", child.id()));
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number));
        assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("interrupted by SIG{name}")));
        assert_child_ends(&sandbox);
    }
}

#[test]
fn a_background_child_serves_dependents_but_does_not_hold_or_outlive_the_run() {
    let sandbox = sandbox();
    sandbox.check("a/server.sh", "", &format!("{STUBBORN_CHILD}; yes &"));
    sandbox.check("a/client.sh", "", "sleep 0.1; ps -o stat= -p $(cat pid) | grep -v Z");
    sandbox.audit("a", "checks: [{file: client.sh, dependencies: server.sh}]");
    assert!(sandbox.ccaudit("run a").ran().stdout.ends_with("2 passed\n"));
    assert_child_ends(&sandbox);
}

#[test]
fn a_gigabyte_of_output_shows_its_head_and_tail() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "echo first; yes 'a line of noise' | head -c 1000000000; echo last; exit 1");
    let report = sandbox.ccaudit("run a").ran().stdout;
    assert!(
        report.starts_with("FAIL  x\n      | first\n") && report.ends_with("| last\naudit a: 1 failed\n")
    );
    assert!(report.contains("[… 999967243 bytes left out …]") && report.len() < 64_000);
}

#[test]
fn two_thousand_checks_run_with_256_file_descriptors() {
    let sandbox = sandbox();
    for number in 0..2000 {
        sandbox.check(&format!("a/{number}.sh"), "", "sleep 0.1");
    }
    assert!(sandbox.shell("ulimit -n 256; ccaudit run a").ends_with("audit a: 2000 passed\n"));
}

#[test]
fn checks_queue_when_few_file_descriptors_are_left() {
    let sandbox = sandbox();
    for number in 0..30 {
        sandbox.check(&format!("a/{number}.sh"), "", "sleep 0.1");
    }
    let report = sandbox.shell(
        r#"ulimit -n 128; for fd in $(seq 20 120); do eval "exec $fd</dev/null"; done; ccaudit run a"#,
    );
    assert!(report.ends_with("audit a: 30 passed\n"), "{report}");
}

#[test]
fn a_timeout_also_ends_groups_that_the_check_made() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "timeout: 2", "timeout 600 sh -c 'echo $$ > pid; exec sleep 600'; echo after");
    assert!(sandbox.ccaudit("run a").ran().stdout.contains("timed out"));
    assert_child_ends(&sandbox);
}
