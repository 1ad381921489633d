//! Commits and pushes: what they overwrite on a remote, and the secrets that they would publish.

use crate::analysis::{Analysis, EffectRecord, host_of};
use crate::arguments::Arguments;
use crate::effect::{Act, Effect};
use crate::places::{Zone, is_under, normalize};
use crate::value::{HOLE, Secret, Value};
use crate::wildcard::{PatternList, matches, matches_any};
use crate::world::{NewText, Status};

const SHARED_BRANCHES: PatternList =
    "main master trunk develop development dev staging stable prod production release release/* release-*";
/// The most new files in one commit that are searched for secrets. With more, the guard asks.
const MAX_NEW_FILES: usize = 20_000;
const GIT_FAILED: &str = "git could not say what it holds";

pub(super) fn is_shared(branch: &str) -> bool {
    matches_any(SHARED_BRANCHES, branch.trim_start_matches("refs/heads/")) || branch.contains('*')
}

fn can_query_repository(analysis: &mut Analysis) -> bool {
    analysis.can_check_disk()
        && analysis.places.asks_git
        && !analysis.state.cwd.contains(HOLE)
        && analysis.places.world.work_tree(&analysis.state.cwd).is_some()
        && analysis.spend(1_000)
}

/// Notes the secrets in what is staged already, in what this call has added, and in what the commit names.
pub(super) fn commit(analysis: &mut Analysis, arguments: &Arguments) {
    let added = std::mem::take(&mut analysis.git.added);
    let updated = std::mem::take(&mut analysis.git.updated);
    let folder = analysis.place(".", true);
    analysis.note(Effect::Commit { folder });
    if !can_query_repository(analysis) {
        return;
    }
    let top = analysis.work_tree_root();
    let named = arguments.operands.iter().map(|path| normalize(&analysis.absolute(&path.text)));
    // A name that another program prints could be any file's.
    let named = named.map(|path| if path.contains(HOLE) { top.clone() } else { path }).chain(updated);
    let added: Vec<String> = added.into_iter().filter(|path| is_under(path, &top)).collect();
    let edited: Vec<String> = if arguments.has("-a --all") || analysis.git.has_added_edits {
        vec![top.clone()]
    } else {
        added
            .iter()
            .cloned()
            .chain(named)
            .filter(|path| !path.contains(HOLE) && is_under(path, &top))
            .collect()
    };
    // A repository that this call creates does not exist yet, so git cannot be asked about it.
    let is_old = !analysis.git.new_trees.contains(&top);
    let has_answered = is_old
        && publish_new_text(analysis, NewText::Staged, "a commit")
        && (edited.is_empty() || publish_new_text(analysis, NewText::Unstaged(&edited), "a commit"));
    if added.is_empty() {
        return;
    }
    let mut files = if has_answered { new_files(analysis, &top, &added, false) } else { Vec::new() };
    commit_written_files(analysis, &top, &added);
    let mut forced = std::mem::take(&mut analysis.git.forced);
    forced.retain(|path| is_under(path, &top));
    if has_answered && !forced.is_empty() {
        files.extend(new_files(analysis, &top, &forced, true));
    }
    files.append(&mut forced);
    files.sort();
    files.dedup();
    for file in files {
        commit_file(analysis, &file);
    }
}

/// Notes the secrets in the files that this call writes and then adds. They are not on the disk yet, so git cannot
/// list them.
fn commit_written_files(analysis: &mut Analysis, top: &str, added: &[String]) {
    let world = analysis.places.world;
    let is_added = |file: &str| added.iter().any(|path| is_under(file, path) || matches(path, file));
    let ignored = |file: &str| {
        let changes = world.uncommitted(top, &[file.to_owned()], true).unwrap_or_default();
        changes.iter().any(|change| change.status == Status::Ignored)
    };
    for (file, content) in analysis.files.written_files().into_iter().filter(|(file, _)| is_added(file)) {
        let holds_secret =
            !content.taint.secrets.is_empty() || !ccaudit_secrets::find(content.text.as_bytes()).is_empty();
        if !holds_secret || ignored(&file) || analysis.place(&file, true).role.is_some() {
            continue;
        }
        analysis.publish_text(&file, &content.text, "a commit");
        for secret in content.taint.secrets.iter().filter(|_| !content.taint.is_indirect) {
            if let Secret::File { path: original, .. } = secret {
                commit_file(analysis, original);
            }
        }
    }
}

fn commit_file(analysis: &mut Analysis, file: &str) {
    analysis.publish_file(file, "a commit", "a commit");
}

/// Searches new text for secrets, and returns whether git answered. After one failure, git is not run again.
fn publish_new_text(analysis: &mut Analysis, which: NewText, destination: &'static str) -> bool {
    let is_failing =
        |record: &EffectRecord| matches!(record.effect, Effect::PublishUnchecked { cause: GIT_FAILED, .. });
    if analysis.records.iter().any(is_failing) {
        return false;
    }
    let Some(texts) = analysis.places.world.new_text(&analysis.work_tree_root(), which) else {
        analysis.note(Effect::PublishUnchecked { destination, cause: GIT_FAILED });
        return false;
    };
    for (file, text) in texts {
        analysis.publish_text(&file, &text, destination);
    }
    true
}

fn new_files(analysis: &mut Analysis, top: &str, added: &[String], with_ignored: bool) -> Vec<String> {
    let cause = match analysis.places.world.new_files(top, added, with_ignored) {
        Some(files) if files.len() <= MAX_NEW_FILES => return files,
        Some(_) => "it adds more files than the guard reads",
        None => GIT_FAILED,
    };
    analysis.note(Effect::PublishUnchecked { destination: "a commit", cause });
    Vec::new()
}

pub(super) fn push(analysis: &mut Analysis, arguments: &Arguments) {
    let here = analysis.place(".", true);
    // The address of a remote may hold a password.
    let remote = arguments.value("--repo").map_or(arguments.word(0), |remote| &remote.text);
    let remote = if remote.contains([':', '@']) { host_of(remote) } else { remote.to_owned() };
    analysis.note(Effect::Push { folder: here, remote });
    let (world, folder) = (analysis.places.world, analysis.work_tree_root());
    let can_ask_git = can_query_repository(analysis) && !analysis.git.new_trees.contains(&folder);
    let (forced, leased) = (arguments.has("-f --force"), arguments.has("--force-with-lease"));
    let current = [Value::known("HEAD")];
    let mut act = arguments.has("--mirror --prune").then_some(Act::ForcePushShared);
    if arguments.has("--all") && forced {
        act = Some(Act::ForcePushShared);
    }
    for refspec in if arguments.operands.len() > 1 { arguments.after(1) } else { &current } {
        let overwrites = forced || refspec.text.starts_with('+');
        let deletes = arguments.has("-d --delete") || refspec.text.starts_with(':');
        let refspec = refspec.text.trim_start_matches('+');
        let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
        let branch = match target {
            "HEAD" => {
                analysis.git.branch.clone().or_else(|| world.branch(&analysis.state.cwd)).unwrap_or_default()
            }
            named => named.trim_start_matches("refs/heads/").to_owned(),
        };
        // `--force-with-lease` without a branch name is the usual push after a rebase, so it does not count.
        let names_shared = is_shared(&branch) && (target != "HEAD" || overwrites)
            || deletes && !branch.is_empty() && branch.chars().all(|character| character == HOLE);
        let is_known = can_ask_git && !deletes && !refspec.contains(HOLE) && !branch.contains(HOLE);
        if (overwrites || leased || deletes) && names_shared {
            act = Some(Act::ForcePushShared);
        } else if overwrites || leased {
            let remote = Some(arguments.word(0)).filter(|name| !name.is_empty()).unwrap_or("origin");
            let lacks_commits = if is_known && !remote.contains(HOLE) {
                world.lacks_commits_of_others(&folder, source, &format!("refs/remotes/{remote}/{branch}"))
            } else {
                Some(false)
            };
            act = match lacks_commits {
                Some(true) => Some(Act::ForcePushOverOthers),
                None => Some(Act::ForcePushUnchecked),
                Some(false) => act.or(overwrites.then_some(Act::ForcePush)),
            };
        }
        if can_ask_git && !deletes {
            // An unknown name, as from `$(git branch --show-current)`, is usually the current branch's.
            let tip = if source.contains(HOLE) { "HEAD" } else { source };
            publish_new_text(analysis, NewText::Unpushed(tip), "a push");
        }
    }
    for (options, references) in
        [("--al* --b*", "refs/heads/*"), ("--ta*", "refs/tags/*"), ("--m*", "refs/*")]
    {
        if can_ask_git && arguments.has(options) {
            publish_new_text(analysis, NewText::Unpushed(references), "a push");
        }
    }
    if let Some(act) =
        act.filter(|_| analysis.place(".", true).zone != Zone::Scratch || arguments.word(0).contains(':'))
    {
        analysis.note(Effect::Act(act));
    }
}
