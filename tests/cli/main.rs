//! End-to-end tests, which run the binary as a user would.

mod agent_input;
mod agent_table;
mod audits_from;
mod baselines;
mod before;
mod borrowed_entries;
mod build_scripts;
mod changes;
mod claude_tools;
mod code_scanning;
mod command_line;
mod compact;
mod completion;
mod digest;
mod export;
mod faults;
mod faults_limits;
mod findings;
mod gate;
mod git_hooks;
mod github_action;
mod guard_commands;
mod guard_hook;
mod guard_incidents;
mod guard_large_scripts;
mod guard_losses;
mod guard_memory;
mod hook_timeouts;
mod hooks;
mod init;
mod inline;
mod judge;
mod kills;
mod large_audits;
mod loading;
mod manual;
mod mcp;
mod mistakes;
mod not_loaded;
mod packages;
mod placing;
mod policy;
mod pre_commit;
mod processes;
mod receiver;
mod redaction;
mod references;
mod repo_audit;
mod reports;
mod repositories;
mod review;
mod seals;
mod search;
mod setup;
mod setup_agents;
mod shell_checks;
mod special_files;
mod stable_copy;
mod starters;
mod static_binary;
mod status;
mod stores;
mod tool_baselines;
mod trail;
mod transcripts;
mod undo;
mod unloaded_gates;
mod worktree_imports;
mod worktrees;
mod wrong_clock;

use ccaudit_testkit::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_ccaudit"))
}

/// Root ignores file permissions. So if the tests run as root, this makes ccaudit run without root's capabilities.
fn as_plain_user(sandbox: Sandbox) -> Sandbox {
    if sandbox.shell("id -u") == "0\n" {
        let binary = env!("CARGO_BIN_EXE_ccaudit");
        sandbox.shell("rm ../bin/ccaudit");
        sandbox.program(
            "ccaudit",
            &format!(r#"exec setpriv --bounding-set -all --inh-caps -all {binary:?} "$@""#),
        );
    }
    sandbox
}
