//! Which tree a hook audits.

use ccaudit_testkit::{Run, Sandbox};

use crate::sandbox;

const SHOW_PLACE: &str = r#"echo "<$PWD $CCAUDIT_PROJECT_DIR>"; exit 1"#;

/// The check's folder and project folder, for a session and an agent in these folders below the sandbox.
fn audited(sandbox: &Sandbox, session: &str, agent: &str) -> String {
    let mut payload = sandbox.payload("PostToolUse.Bash");
    payload["cwd"] = sandbox.root.join(agent).to_str().into();
    let ran = sandbox
        .ccaudit("run a")
        .env("CLAUDE_PROJECT_DIR", sandbox.root.join(session))
        .feed(payload.to_string());
    let place = ran.to_string().split(['<', '>']).nth(1).map(|place| place.replace("[ROOT]/", ""));
    place.unwrap_or_else(|| panic!("{ran}"))
}

#[test]
fn a_cd_changes_nothing() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", SHOW_PLACE);
    sandbox.shell("mkdir -p src vendor/lib/.ccaudit/audits/a; touch vendor/lib/.ccaudit/audits/a/audit.yaml");
    for with_git in [false, true] {
        if with_git {
            sandbox.commit();
            sandbox.shell("git init -q vendor/lib; git init -q ../home");
        }
        for agent in ["project/src", "project/vendor/lib", "home", "removed"] {
            assert_eq!(audited(&sandbox, "project", agent), "project project", "{agent}");
        }
    }
    assert_eq!(audited(&sandbox, "project/src", "project/src"), "project project");
}

#[test]
fn a_linked_worktree_is_audited_whether_or_not_it_has_the_audit() {
    for committed in [true, false] {
        let sandbox = sandbox();
        sandbox.write("src/file", "");
        sandbox.commit();
        sandbox.check("a/x.sh", "", SHOW_PLACE);
        if committed {
            sandbox.commit();
        }
        for tree in ["elsewhere", "project/.claude/worktrees/inner"] {
            sandbox.shell(&format!("git worktree add -q ../{tree}"));
            assert_eq!(audited(&sandbox, "project", &format!("{tree}/src")), format!("{tree} {tree}"));
            assert_eq!(audited(&sandbox, tree, tree), format!("{tree} {tree}"));
            let manifest = if committed { format!("../{tree}/") } else { String::new() }
                + ".ccaudit/audits/a/audit.yaml";
            for cwd in ["../../../src".to_owned(), format!("{}/src", sandbox.project.display())] {
                sandbox.write(&manifest, format!("cwd: {cwd}"));
                assert_eq!(audited(&sandbox, "project", tree), format!("{tree}/src {tree}"));
            }
            sandbox.write(&manifest, "");
        }
    }
}

#[test]
fn a_project_inside_a_larger_repository_keeps_its_place() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", SHOW_PLACE);
    sandbox.shell("mkdir web; mv .ccaudit web");
    sandbox.commit();
    sandbox.shell("git worktree add -q ../other");
    assert_eq!(audited(&sandbox, "project/web", "project"), "project/web project/web");
    assert_eq!(audited(&sandbox, "project/web", "other"), "other/web other/web");
}
