//! Lists the effects of the chosen steps that `undo` cannot reverse, such as commits and pushes.

use std::time::{Duration, SystemTime};

use ccaudit_checkpoint::{Store, Turn};
use ccaudit_git::{Activity, WorkTree};

use crate::output::text::printable_line;

const MAX_LINES: usize = 30;

pub(super) fn describe(store: &Store, turns: &[Turn]) -> String {
    let mut lines = Vec::new();
    if let Some(tree) = WorkTree::at(&store.project) {
        match in_git(&tree, turns) {
            Ok(found) => lines = found,
            Err(error) => lines.push(format!("any commits and pushes, which git could not list: {error}")),
        }
    }
    for step in turns.iter().flat_map(|turn| &turn.steps) {
        lines.extend(step.outside_effects.iter().map(|effect| format!("step {} {effect}", step.id)));
    }
    if lines.is_empty() {
        return String::new();
    } else if lines.len() > MAX_LINES {
        let more = lines.len() - MAX_LINES;
        lines.splice(MAX_LINES.., [format!("and {more} more")]);
    }
    let lines: String = lines.iter().map(|line| format!("  {}\n", printable_line(line))).collect();
    format!("Undo restores files only. It does not take back:\n{lines}\n")
}

fn in_git(tree: &WorkTree, turns: &[Turn]) -> ccaudit_git::Result<Vec<String>> {
    let turns: Vec<&Turn> = turns.iter().filter(|turn| !turn.is_undo() && !turn.steps.is_empty()).collect();
    let Some(first) = turns.first() else { return Ok(Vec::new()) };
    let mut all = Activity::default();
    for turn in &turns {
        let Activity { mut commits, mut pushes, mut stashes } = activity_of(tree, turn)?;
        commits.retain(|commit| !all.commits.contains(commit));
        pushes.retain(|push| !all.pushes.contains(push));
        stashes.retain(|stash| !all.stashes.contains(stash));
        all.commits.extend(commits);
        all.pushes.extend(pushes);
        all.stashes.extend(stashes);
    }

    let mut lines = Vec::new();
    let branch = tree.branch();
    if let Some(earlier) =
        first.branch.as_ref().filter(|earlier| Some(*earlier) != branch.as_ref() && first.is_whole)
    {
        lines.push(format!("the change of branch; to go back: git switch --merge {}", quoted(earlier)));
    }
    for commit in &all.commits {
        let mut subject = commit.subject.clone();
        ccaudit_secrets::redact_in_place(&mut subject);
        lines.push(format!(
            "commit {:.10} \"{subject}\"; to reverse it: git revert {:.10}",
            commit.id, commit.id
        ));
    }
    if !all.commits.is_empty() {
        lines.push("(revert before you undo, or else commit the restored files in its place)".to_owned());
    }
    // A reset is offered only if it drops nothing but these turns' own work, which nobody else has yet.
    let (head, last) = (tree.head()?, turns[turns.len() - 1]);
    if let Some(earlier) = first.head.as_ref().filter(|earlier| Some(*earlier) != head.as_ref())
        && first.is_whole
        && first.branch == branch
        && all.pushes.is_empty()
        && (last.ended.is_none() || last.head_at_end == head)
    {
        lines.push(format!("the branch's move; to put it back and keep the files: git reset {earlier:.10}"));
    }
    for push in &all.pushes {
        let (remote, branch) = push.remote_branch.split_once('/').unwrap_or_default();
        let (remote, branch) = (quoted(remote), quoted(branch));
        let way_back = match &push.old {
            Some(old) => format!("to put it back: git push --force-with-lease {remote} {old:.10}:{branch}"),
            None => format!("if it made that branch: git push {remote} --delete {branch}"),
        };
        lines.push(format!("the push to {}; {way_back}", push.remote_branch));
    }
    lines.extend(
        all.stashes
            .iter()
            .map(|stash| format!("{}; to remove it: git stash drop {}", stash.name, quoted(&stash.name))),
    );
    Ok(lines)
}

/// The commits, pushes and stashes of one turn. Git's times are whole seconds, so ancestry is used to exclude what
/// the user did just before the turn.
fn activity_of(tree: &WorkTree, turn: &Turn) -> ccaudit_git::Result<Activity> {
    let (since, until) = turn.period();
    let (since, until) = (SystemTime::from(since), until.map(SystemTime::from));
    let mut activity = tree.activity(since, until)?;
    let is_new = |commit: &str| turn.head.as_ref().is_none_or(|head| !tree.is_ancestor(commit, head));
    activity.commits.retain(|commit| is_new(&commit.id));
    if !activity.pushes.is_empty() {
        let later = tree.activity(since + Duration::from_secs(1), until)?.pushes;
        activity.pushes.retain(|push| later.contains(push) || is_new(&push.new));
    }
    Ok(activity)
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
