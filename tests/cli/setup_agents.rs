//! `install`, `uninstall` and `status` in each agent, and in several at once.

use ccaudit_agent::wiring::{HookFile, Wiring};
use ccaudit_agent::{AGENTS, NoEnvironment};
use ccaudit_testkit::{Ran, Run, Sandbox};
use serde_json::{Value, json};

use crate::sandbox;

struct Agent {
    name: &'static str,
    title: &'static str,
    user_file: &'static str,
    project_file: &'static str,
    stop: &'static str,
    allows_comments: bool,
}

const CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    user_file: "../home/.claude/settings.json",
    project_file: ".claude/settings.json",
    stop: "Stop",
    allows_comments: false,
};
const CODEX: Agent = Agent {
    name: "codex",
    title: "Codex",
    user_file: "../home/.codex/hooks.json",
    project_file: ".codex/hooks.json",
    ..CLAUDE
};
const COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    user_file: "../home/.copilot/hooks/ccaudit.json",
    project_file: ".github/hooks/ccaudit.json",
    ..CLAUDE
};
const GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    user_file: "../home/.gemini/settings.json",
    project_file: ".gemini/settings.json",
    stop: "AfterAgent",
    allows_comments: true,
};
const ALL: [Agent; 4] = [CLAUDE, CODEX, COPILOT, GEMINI];

impl Agent {
    /// Each settings file that ccaudit edits, with the options of `install` and `uninstall` that select it.
    fn targets(&self) -> [(&'static str, String); 2] {
        let agent = format!("--agent {}", self.name);
        [(self.user_file, agent.clone()), (self.project_file, format!("{agent} --audit a"))]
    }

    /// Hand-formatted settings that contain the user's own hook.
    fn theirs(&self) -> String {
        let hook = r#"{"hooks": [{"command": "say é",   "type": "command"}]}"#;
        format!("{{\n\n\t\"hooks\" : {{\n\t\t\"{}\": [ {hook} ]\n\t}}\n}}\n\n", self.stop)
    }

    fn our_entries(&self, sandbox: &Sandbox, file: &str) -> usize {
        let wiring = ccaudit_agent::agent_named(self.name).unwrap().wiring().unwrap();
        let settings = HookFile::open(&sandbox.project.join(file), wiring, &NoEnvironment).unwrap();
        settings.entries_where(|entry| entry.is_ours()).len()
    }
}

fn with_audit() -> Sandbox {
    let sandbox = sandbox();
    sandbox.check("a/ok.sh", "", "true");
    sandbox.shell("git init -q");
    sandbox
}

fn all_files(sandbox: &Sandbox) -> String {
    sandbox.shell("find ~ . -name .git -prune -o -type f -printf '%p %T@ %s\n' | sort")
}

fn status(sandbox: &Sandbox, options: &str) -> Ran {
    let ran = sandbox.ccaudit(&format!("status {options}")).ran();
    assert_eq!(ran.code, Some(ran.stdout.contains("FAULT").into()), "{ran}");
    ran
}

fn trust_in_gemini(sandbox: &Sandbox) {
    let rules = json!({ sandbox.project.to_str().unwrap(): "TRUST_FOLDER" });
    sandbox.write("../home/.gemini/trustedFolders.json", rules.to_string());
}

#[test]
fn every_agent_that_can_be_set_up_is_tested_here() {
    let mut names: Vec<&str> = <dyn Wiring>::all().map(|wiring| wiring.agent().name()).collect();
    names.sort_unstable();
    assert_eq!(names, ALL.map(|agent| agent.name));
}

#[test]
fn settings_come_back_byte_for_byte_and_a_second_install_changes_nothing() {
    for agent in ALL {
        let theirs = agent.theirs();
        let mut texts =
            vec![format!("\u{feff}{}", theirs.replace('\n', "\r\n")), String::new(), theirs.clone()];
        if agent.allows_comments {
            texts.push(format!("// Mine.\n{}", theirs.replace("[ {", "[ /* loud */ {")));
        }
        for text in texts {
            let sandbox = with_audit();
            for (file, options) in agent.targets() {
                sandbox.write(file, &text);
                sandbox.shell(&format!("ccaudit install {options}"));
                let installed = sandbox.read(file);
                assert!(agent.our_entries(&sandbox, file) >= 2, "{installed}");
                for kept in ["\u{feff}", "say é", "// Mine.", "/* loud */"] {
                    assert_eq!(installed.contains(kept), text.contains(kept), "{installed}");
                }
                let has_bare_line_end = installed.replace("\r\n", "").contains('\n');
                assert!(!(text.contains('\r') && has_bare_line_end), "{installed:?}");

                let before = all_files(&sandbox);
                let again = sandbox.shell(&format!("ccaudit install {options}"));
                assert!(again.starts_with("Nothing to change."), "{again}");
                assert_eq!(all_files(&sandbox), before);

                sandbox.shell(&format!("ccaudit uninstall {options}"));
                assert_eq!(sandbox.read(file), text, "{options}");
            }
        }
    }
}

#[test]
fn uninstall_removes_a_file_that_install_created() {
    for agent in ALL {
        let sandbox = with_audit();
        for (file, options) in agent.targets() {
            let change = if file == agent.user_file { "--no-trail" } else { "--on PostToolUse" };
            sandbox.shell(&format!("ccaudit install {options}; ccaudit install {options} {change}"));
            assert!(sandbox.exists(file));
            sandbox.shell(&format!("ccaudit uninstall {options}"));
            assert!(!sandbox.exists(file), "{options}");
        }
    }
}

#[test]
fn a_file_that_the_agent_cannot_read_is_never_replaced() {
    for agent in ALL {
        let mut texts: Vec<&[u8]> =
            vec![b"{\"hooks\": {\"x\": \"ccaudit", b"[\"ccaudit\"]", b"{\"ccaudit\": \"\xff\"}"];
        if !agent.allows_comments {
            texts.push(b"// ccaudit\n{}");
        }
        let sandbox = with_audit();
        for (file, options) in agent.targets() {
            for text in &texts {
                let path = sandbox.write(file, text);
                let (before, name) = (all_files(&sandbox), file.trim_start_matches(".."));
                let for_all_agents = options.replace(&format!("--agent {}", agent.name), "");
                for command in ["install", "uninstall"].map(|it| format!("{it} {options}")) {
                    let ran = sandbox.ccaudit(&command).ran();
                    assert!(ran.code == Some(1) && ran.stderr.contains(name), "{command}\n{ran}");
                }
                assert_eq!(sandbox.ccaudit(&format!("uninstall {for_all_agents}")).ran().code, Some(1));
                let ran = status(&sandbox, &format!("--agent {}", agent.name));
                assert!(
                    ran.stdout.lines().any(|it| it.contains("FAULT") && it.contains(&format!("{name}:"))),
                    "{ran}"
                );
                assert_eq!((all_files(&sandbox), &std::fs::read(&path).unwrap()[..]), (before, *text));
                std::fs::remove_file(path).unwrap();
            }
        }
    }
}

#[test]
fn a_broken_file_of_an_agent_without_our_hooks_is_ignored() {
    let sandbox = with_audit();
    sandbox.program("claude", "true");
    sandbox.write(GEMINI.user_file, "{");
    sandbox.write(GEMINI.project_file, "{");
    sandbox.shell("ccaudit install; ccaudit install --audit a; ccaudit status");
    sandbox.shell("ccaudit uninstall --audit a; ccaudit uninstall");
    assert!(!sandbox.exists(CLAUDE.user_file) && sandbox.read(GEMINI.user_file) == "{");
}

#[test]
fn install_names_the_other_agents_that_it_finds_and_leaves_them_alone() {
    let sandbox = sandbox();
    sandbox.program("codex", "touch ran");
    sandbox.write(GEMINI.user_file, "{}");
    let said = sandbox.shell("ccaudit install");
    assert!(
        said.contains("Codex is on this machine too. `ccaudit install --agent codex` sets it up."),
        "{said}"
    );
    assert!(said.contains("--agent gemini") && !said.contains("copilot"), "{said}");
    assert!(
        !sandbox.exists("ran") && !sandbox.exists(CODEX.user_file) && sandbox.read(GEMINI.user_file) == "{}"
    );
    assert!(!sandbox.shell("ccaudit install --agent codex").contains("gemini"));
    assert!(!sandbox.shell("ccaudit install").contains("codex"));
}

#[test]
fn status_and_uninstall_cover_each_agent_that_is_set_up() {
    let sandbox = with_audit();
    for agent in ALL {
        assert!(status(&sandbox, &format!("--agent {}", agent.name)).stdout.contains("the trail are not in"));
        assert!(!status(&sandbox, "").stdout.contains(&format!("Hooks in {}", agent.title)));
        sandbox.shell(&format!("ccaudit install --agent {} --dest ../trail", agent.name));
    }
    let ran = status(&sandbox, "");
    assert!(ALL.iter().all(|agent| ran.stdout.contains(&format!("Hooks in {}\n", agent.title))), "{ran}");
    assert_eq!(ran.stdout.matches("answers a sample event").count(), ALL.len(), "{ran}");
    assert!(sandbox.entries().is_empty());

    for agent in ALL {
        sandbox.shell(&format!("ccaudit install --audit a --agent {}", agent.name));
    }
    let said = sandbox.shell("ccaudit uninstall");
    assert!(said.contains("`ccaudit uninstall --audit a --agent gemini` removes it"), "{said}");
    assert!(ALL.iter().all(|agent| !sandbox.exists(agent.user_file) && sandbox.exists(agent.project_file)));
    sandbox.shell("ccaudit uninstall --audit a");
    assert!(ALL.iter().all(|agent| !sandbox.exists(agent.project_file)));
}

#[test]
fn status_notices_a_missing_hook_in_each_agent_and_its_fix_works() {
    for agent in ALL {
        let sandbox = sandbox();
        sandbox.shell(&format!("ccaudit install --agent {}", agent.name));
        let mut settings: Value = serde_json::from_str(&sandbox.read(agent.user_file)).unwrap();
        settings["hooks"].as_object_mut().unwrap().remove(agent.stop);
        sandbox.write(agent.user_file, settings.to_string());
        let (ran, fault) = (status(&sandbox, ""), format!("our hook on {} is missing", agent.stop));
        let fix = ran.stdout.lines().skip_while(|line| !line.contains(&fault)).nth(1).expect(&fault);
        sandbox.shell(fix.split('`').nth(1).unwrap());
        assert!(!status(&sandbox, "").stdout.contains(&fault));
    }
}

#[test]
fn missing_trust_is_reported_by_install_fails_status_and_is_never_granted() {
    for (agent, options) in [(CODEX, ""), (CODEX, "--audit a"), (GEMINI, ""), (COPILOT, "--audit a")] {
        let sandbox = with_audit();
        sandbox.program(agent.name, "true");
        let said = sandbox.shell(&format!("ccaudit install --agent {} {options}", agent.name));
        let step = said.lines().find_map(|line| line.strip_prefix("Not running yet: ")).expect(&said);
        let (fact, _) = step.split_once(". To fix it, ").unwrap();
        let ran = status(&sandbox, "");
        assert!(step.contains("trust") && ran.stdout.contains(&format!("FAULT {fact}")), "{said}{ran}");
        let written = sandbox.shell(&format!("find ~ -type f -path '*/.{}/*' -printf '%f\n'", agent.name));
        assert!(written.lines().all(|name| agent.user_file.ends_with(name)), "{written}");
    }
}

#[test]
fn someone_without_claude_code_has_a_clean_status() {
    let sandbox = with_audit();
    trust_in_gemini(&sandbox);
    // A teammate's hook.
    sandbox.shell("ccaudit install --audit a");
    let said = sandbox.shell("ccaudit install --agent gemini; ccaudit install --agent gemini --audit a");
    assert!(!said.contains("Not running yet"), "{said}");
    let ran = status(&sandbox, "");
    assert!(ran.code == Some(0) && ran.stdout.contains("audit `a` is hooked to AfterAgent"), "{ran}");
    sandbox.write(".ccaudit/audits/a/review.md", "Is it good?");
    assert!(status(&sandbox, "").stdout.contains("FAULT `claude` was not found"));
}

#[test]
fn the_trail_and_the_binarys_copy_stay_until_the_last_agent_is_uninstalled() {
    let sandbox = with_audit();
    let copy = "../home/.local/share/ccaudit/bin/ccaudit";
    sandbox.shell("cp ../bin/ccaudit ../tmp; ../tmp/ccaudit install --dest ../trail; ../tmp/ccaudit install --agent codex");
    let said = sandbox.shell("ccaudit uninstall --agent claude; ccaudit run a");
    assert!(said.contains("ccaudit stays set up in Codex."), "{said}");
    assert!(sandbox.exists(copy) && sandbox.entries().len() == 1);

    sandbox.shell(&format!("echo >> {copy}"));
    assert!(sandbox.ccaudit("list").ran().stderr.contains("`ccaudit install --agent codex` updates it"));
    sandbox.shell("ccaudit uninstall --agent codex; ccaudit run a");
    assert!(!sandbox.exists(copy) && sandbox.entries().len() == 1);
}

#[test]
fn a_hook_that_loses_its_trust_by_moving_up_is_named() {
    let sandbox = sandbox();
    sandbox.write(CODEX.user_file, CODEX.theirs());
    let said =
        sandbox.shell("ccaudit install --agent codex; ccaudit uninstall; ccaudit install --agent codex");
    assert!(!said.contains("moved up"), "{said}");
    let mut settings: Value = serde_json::from_str(&sandbox.read(CODEX.user_file)).unwrap();
    settings["hooks"]["Stop"].as_array_mut().unwrap().reverse();
    sandbox.write(CODEX.user_file, settings.to_string());
    assert!(sandbox.shell("ccaudit uninstall").contains("until you trust them again"));
}

#[test]
fn an_audits_hook_uses_the_agents_own_event_and_unit_of_time() {
    let sandbox = with_audit();
    sandbox.shell("ccaudit install --agent gemini --audit a --on PostToolUse");
    let again = sandbox.shell("ccaudit install --agent gemini --audit a --on aftertool");
    assert!(again.starts_with("Nothing to change."), "{again}");
    let settings: Value = serde_json::from_str(&sandbox.read(GEMINI.project_file)).unwrap();
    let hook = &settings["hooks"]["AfterTool"][0]["hooks"][0];
    assert_eq!(hook["timeout"], 600_000);
    assert!(hook["command"].as_str().unwrap().contains("run a --agent gemini --deadline 600;"));
}

#[test]
fn a_hook_in_a_file_that_the_agent_never_loads_is_a_fault() {
    let sandbox = sandbox();
    sandbox.program("copilot", "true");
    sandbox.check("a/ok.sh", "", "true");
    sandbox.shell("mkdir package; mv .ccaudit package");
    let said = sandbox.shell("git init -q; cd package; ccaudit install --agent copilot --audit a");
    assert!(said.contains("Not running yet: Copilot CLI does not load"), "{said}");
    let ran = sandbox.ccaudit("status").current_dir(sandbox.project.join("package")).ran();
    assert!(ran.stdout.contains("FAULT audit `a` does not run on Stop"), "{ran}");
    assert!(!ran.stdout.contains("start Copilot CLI in"), "{ran}");
}

#[test]
fn what_an_agent_cannot_do_is_an_error_and_changes_nothing() {
    let sandbox = with_audit();
    let before = all_files(&sandbox);
    let mut cases = vec![
        ("install --agent gemini --fail-closed".to_owned(), "leave out `--fail-closed`"),
        ("install --agent codex --audit a --local".to_owned(), "leave out `--local`"),
        (
            "install --agent gemini --audit a --on SubagentStop".to_owned(),
            "cannot run an audit on SubagentStop",
        ),
        ("install --audit a --on AfterAgent".to_owned(), "Claude Code cannot run an audit on AfterAgent"),
        ("install --agent nobody".to_owned(), "possible values"),
    ];
    for agent in AGENTS.iter().filter(|agent| agent.wiring().is_none()) {
        for command in ["install", "install --audit a", "uninstall", "status"] {
            cases.push((format!("{command} --agent {}", agent.name()), "cannot set itself up in"));
        }
    }
    for (command, error) in cases {
        let ran = sandbox.ccaudit(&command).ran();
        assert!(ran.code == Some(1) && ran.stderr.contains(error), "{command}\n{ran}");
    }
    assert_eq!(all_files(&sandbox), before);
}

#[test]
fn a_binary_of_any_name_recognises_its_own_hooks() {
    let sandbox = sandbox();
    sandbox.shell("mkdir ~/'my tools'; cp ../bin/ccaudit ~/'my tools'/watch");
    for agent in ALL {
        let install = format!("~/'my tools'/watch install --agent {}", agent.name);
        sandbox.shell(&install);
        assert!(sandbox.shell(&install).starts_with("Nothing to change."));
    }
    sandbox.shell("~/'my tools'/watch uninstall");
    assert!(ALL.iter().all(|agent| !sandbox.exists(agent.user_file)));
}
