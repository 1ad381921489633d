//! Skips a check on the transcript when there is nothing to judge. In doubt, the check runs.

use std::path::Path;

use bstr::ByteSlice;
use ccaudit_git::{Base, Change, Changes, read_text, slashed};
use ccaudit_sys::files::real_path;

use crate::digest::{Activity, Subject};
use crate::judge_options::When;
use crate::plan::Check;
use crate::{Context, Skip, test_files};

/// Why a check does not apply to this run. An unreadable transcript is not a reason: the check starts and reports that
/// error.
pub(crate) fn skip(check: &Check, context: &Context) -> Option<Skip> {
    context.skip(check).or_else(|| nothing_to_judge(check, context))
}

fn nothing_to_judge(check: &Check, context: &Context) -> Option<Skip> {
    let when = check.judge_options.when;
    if !check.is_judged() || !check.requires_transcript || when == When::Always {
        return None;
    }
    let is_about_prompt =
        context.event().is_some_and(|event| matches!(event.kind, ccaudit_agent::EventKind::Prompt(_)));
    let digest = context.digest(check).ok().filter(|digest| !digest.is_behind)?;
    if digest.activity.calls == 0 && !is_about_prompt {
        Some(if digest.subject == Subject::Turn { Skip::NoToolCallInTurn } else { Skip::NoToolCall })
    } else if when == When::TestsChanged && !may_have_changed_tests(&digest.activity, context) {
        Some(Skip::NoTestChanged)
    } else {
        None
    }
}

fn may_have_changed_tests(activity: &Activity, context: &Context) -> bool {
    let root = real_path(&context.project.root);
    let is_test = |file: &Path| {
        // The folders above the project say nothing, even if one is called `tests`.
        let file = real_path(&root.join(file));
        test_files::affects_tests(&slashed(file.strip_prefix(&root).unwrap_or(&file)).to_str_lossy())
    };
    if activity.has_edited_inline_test || activity.edited_files.iter().any(|file| is_test(file)) {
        return true;
    }
    if context.changes.is_some_and(|changes| !changed_tests(changes, context).is_empty()) {
        return true;
    }
    // At a hook, the changes hold all of the agent's work. By hand, some of it may have been committed or undone.
    if !activity.has_opaque_call || context.changes.is_some() && context.hook.is_some() {
        return false;
    }
    let uncommitted = || Base::committed(context.tree, None).and_then(|base| context.tree.changes(base)).ok();
    activity.has_command_naming_test
        || uncommitted().is_none_or(|changes| !changed_tests(&changes, context).is_empty())
}

/// The changes to tests, and to the settings by which tests and linters run.
pub(super) fn changed_tests<'a>(changes: &'a Changes, context: &Context) -> Vec<&'a Change> {
    let prefix = context.tree.root_prefix();
    let (mut tests, others): (Vec<_>, Vec<_>) = changes.files.iter().partition(|change| {
        let path = change.path.to_str_lossy();
        let path = path.strip_prefix(&prefix).unwrap_or(&path);
        // A new audit weakens nothing, and what `init` writes is new until it is committed.
        test_files::affects_tests(path) && (change.before.is_some() || !path.starts_with(".ccaudit/"))
    });
    for (change, before) in others.iter().zip(changes.earlier_texts(context.tree, &others)) {
        let before = before.unwrap_or_default();
        let tests_before = test_files::inline_tests(&before);
        let after = || read_text(&context.place(change)).unwrap_or_default();
        if !tests_before.is_empty() && tests_before != test_files::inline_tests(&after()) {
            tests.push(change);
        }
    }
    // Existing tests come first, because only they can have been weakened, and the diff may be cut.
    tests.sort_by_key(|change| change.before.is_none());
    tests
}
