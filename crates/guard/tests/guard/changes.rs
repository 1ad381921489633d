//! What the guard tells the checkpoints about a call.

use ccaudit_agent::{Field, Operation};
use ccaudit_guard::Changes;

use crate::project::Project;
use crate::world::Laptop;
use crate::{judge, judge_on};

fn short_paths(changes: &Changes) -> String {
    let paths = changes.paths.iter().map(|path| path.replace("/home/dev/app", ".").replace("/home/dev", "~"));
    paths.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_table(table: &[(&str, &str)], answer: impl Fn(&str) -> String) {
    let answers = table.iter().map(|(command, wanted)| (command, wanted, answer(command)));
    let wrong: Vec<_> = answers.filter(|(_, wanted, got)| *wanted != got).collect();
    assert!(wrong.is_empty(), "command, wanted, got: {wrong:#?}");
}

#[test]
fn a_command_names_the_paths_that_it_changes() {
    let project = Project::with(&[("/tmp/older.csv", "a"), ("data.db", "")]);
    assert_table(
        &[
            ("echo a > new.txt; echo b >> README.md", "./README.md ./new.txt"),
            ("cd src && sed -i s/a/b/ *.ts", "./src/draft.ts ./src/index.ts"),
            ("perl -pi -e s/a/b/ README.md", "./README.md"),
            ("awk -i inplace 'NR > 1' README.md", "./README.md"),
            ("sort -o README.md README.md", "./README.md"),
            ("mv README.md docs", "./README.md ./docs/README.md"),
            ("cp .env .env.bak", "./.env.bak"),
            ("rm -rf docs ~/Documents/notes.txt", "~/Documents/notes.txt ./docs"),
            ("rm *.absent", ""),
            ("chmod -R +x docs", "./docs"),
            ("find src -name '*.ts' -exec sed -i s/a/b/ {} +", "./src"),
            ("find docs -mtime +3 -delete", "./docs"),
            ("tar xf /tmp/a.tar -C public", "./public"),
            ("rsync -a docs/ public", "./public"),
            ("gzip README.md", "./README.md ./README.md.gz"),
            ("mkdir -p a/b", "./a"),
            ("touch 'src/[id].tsx'", "./src/[id].tsx"),
            ("cd src; git restore index.ts", "."),
            ("sqlite3 data.db 'update a set b = 1 where c = 2'", "./data.db"),
            ("sqlite3 data.db 'select 1'", ""),
            ("python3 -c \"open('a.txt', 'w').write('a')\"", "./a.txt"),
            ("echo a > /tmp/new.log 2> /dev/stderr; rm /tmp/older.csv", "/tmp/older.csv"),
            ("echo a > /tmp/log.$RANDOM; find /tmp -name '*.x' -delete", ""),
            ("ssh example.com rm a; docker run --rm alpine rm /a", ""),
            ("echo 'rm -rf docs' > clean.sh", "./clean.sh"),
        ],
        |command| {
            let changes = project.judge(command).changes;
            short_paths(&changes) + if changes.has_unknown_paths { " and more" } else { "" }
        },
    );
}

#[test]
fn a_tool_names_the_paths_that_it_changes() {
    let path = || "docs/index.md".to_owned();
    let field = Field { argument: "path".into(), key: "path".into(), text: path() };
    for call in [
        Operation::Write { path: path(), content: "a".into() },
        Operation::Edit { path: path(), replacements: Vec::new() },
        Operation::NotebookCell { path: path(), source: "a".into() },
        Operation::Delete(path()),
        Operation::External { tool: "mcp__filesystem__write_file".into(), fields: vec![field] },
    ] {
        let wanted = Changes { paths: vec!["/home/dev/app/docs/index.md".into()], ..Changes::default() };
        assert_eq!(judge_on(&Laptop::default(), &call).changes, wanted, "{call:?}");
    }
}

#[test]
fn paths_that_cannot_be_named_are_said_to_be_unknown() {
    for command in [
        "for f in $(cat list); do rm \"$f\"; done",
        "grep -rl a . | xargs sed -i s/a/b/",
        "echo a > report-$(date +%F).txt",
        "patch -p1 < fix.diff",
        "git checkout main",
        "git switch -c topic origin/topic",
        "git stash",
        "git -C docs pull --rebase",
        "git reset HEAD~1",
        "git apply fix.diff",
        "git commit --amend --no-edit",
        "git gc",
        "git reflog expire --all",
        "gh pr checkout 4",
        "gh pr merge --delete-branch",
    ] {
        assert!(judge(command).changes.has_unknown_paths, "{command}");
    }
}

#[test]
fn an_everyday_call_changes_nothing() {
    for command in [
        "cargo test 2>&1 | tail -5",
        "npm run build > /dev/null",
        "ls -la; grep -rn a src",
        "git status && git diff && git log -3 && git stash list",
        "git checkout -b topic && git add -A && git commit -m a",
        "git push --dry-run",
        "some-tool --write .",
        "curl -s https://example.com; curl -d a localhost:3000",
        "gh pr view 4; gh api repos/a/b; gh api graphql -f query='{ viewer { login } }'",
        "kubectl get pods; aws s3 ls; terraform plan; npm publish --dry-run",
        "psql -c 'select 1'; systemctl status nginx; apt list",
        "docker run --rm debian apt-get install -y jq",
    ] {
        assert_eq!(judge(command).changes, Changes::default(), "{command}");
    }
}

#[test]
fn changes_that_undo_cannot_restore_are_described() {
    assert_table(
        &[
            ("cargo test && git -C docs push origin topic", "pushes to origin"),
            ("git push https://me:{{TOKEN}}@example.com/a.git", "pushes to example.com"),
            ("gh pr create --fill && gh pr merge", "opens a pull request, merges a pull request"),
            ("gh issue comment 4 -b done", "runs `gh issue comment`"),
            ("cargo publish; npm publish", "publishes a package"),
            ("docker push team/app", "publishes an image"),
            ("curl -d a=1 https://example.com/a", "sends data to example.com"),
            ("http PUT example.com/a", "sends data to example.com"),
            (
                "python3 -c \"import requests; requests.post('https://example.com', json={})\"",
                "sends data to example.com",
            ),
            ("node -e \"fetch('https://example.com', {method: 'PUT'})\"", "sends data to example.com"),
            ("node -e \"fetch('https://example.com')\"", ""),
            ("pwsh -c 'irm https://example.com -Method Post'", "sends data to example.com"),
            ("psql -c \"insert into a values (1)\"", "changes a database"),
            ("python manage.py migrate", "changes a database"),
            ("kubectl -n shop apply -f a.yaml", "changes cluster resources"),
            ("aws --region eu-west-1 sqs create-queue --queue-name a", "changes cloud resources"),
            ("scp README.md example.com:", "copies files to example.com"),
            ("ssh example.com 'echo a >> notes'", "changes files on another machine"),
            ("sudo apt-get install -y jq", "changes the system's packages"),
            ("systemctl --user restart app", "changes the system's services"),
        ],
        |command| judge(command).changes.outside_effects.join(", "),
    );
    assert_table(
        &[
            ("mcp__slack__post_message", "calls mcp__slack__post_message"),
            ("mcp__github__get_issue", ""),
            ("mcp__filesystem__read_file", ""),
        ],
        |tool| {
            let call = Operation::External { tool: tool.into(), fields: Vec::new() };
            judge_on(&Laptop::default(), &call).changes.outside_effects.join(", ")
        },
    );
}
