//! Tools that overwrite a project's files with generated ones.

use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::effect::Change;
use crate::places::Site;
use crate::value::{HOLE, Value};
use crate::wildcard::PatternList;

pub(super) const PROGRAMS: Programs =
    &[("create-vite create-vue giget", Model::Custom(scaffold)), ("vercel vc", Model::Custom(vercel))];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[
        (
            "create-vite create-vue",
            "ssh example.com PROGRAM /srv/shop/web --overwrite --force",
            Some((Ask, "delete-outside")),
        ),
        ("giget", "PROGRAM gh:team/starter ~/Documents/a.txt --force-clean", Some((Ask, "delete-outside"))),
        ("vercel vc", "PROGRAM env pull /etc/motd", Some((Ask, "system-files"))),
    ]
};

/// A folder with more entries than this is judged as a whole, because git may be asked about each.
const MAX_ENTRIES: usize = 64;

/// Project generators, which empty the new project's folder if they are given an option to do so.
pub(super) fn scaffold(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-t --template --auth --cwd --ignore");
    let folder_or = |default| arguments.operands.first().cloned().unwrap_or_else(|| Value::known(default));
    match name {
        "create-vite" if arguments.has("--overwrite") => {
            empty_except_git(analysis, &folder_or("vite-project"));
        }
        "create-vue" if arguments.has("--force") => empty_except_git(analysis, &folder_or("vue-project")),
        "giget" if arguments.has("--force-clean --forceClean") => {
            if let Some(start) = arguments.value("--cwd") {
                analysis.change_folder(start);
            }
            if let Some(folder) = arguments.operands.get(1) {
                analysis.delete(folder, true);
            }
        }
        _ => {}
    }
    analysis.unknown_output()
}

fn empty_except_git(analysis: &mut Analysis, folder: &Value) {
    let place = analysis.place(&folder.text, true);
    let is_seen = place.site == Site::Local && !place.path.contains(HOLE);
    let entries = is_seen.then(|| analysis.places.world.list(&format!("{}/", place.path)));
    // Emptying a folder is judged as deleting it, unless it is already empty or its `.git` stays.
    let survives = |entries: &Vec<String>| entries.is_empty() || entries.iter().any(|entry| entry == ".git");
    let Some(entries) = entries.filter(|entries| survives(entries) && entries.len() <= MAX_ENTRIES) else {
        return analysis.delete(folder, true);
    };
    for entry in entries.iter().filter(|entry| *entry != ".git") {
        analysis.delete(&Value::known(&format!("{}/{entry}", place.path)), true);
    }
}

/// `vercel env pull` writes the project's hosted settings over an env file.
pub(super) fn vercel(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    const VALUE_OPTIONS: PatternList = "--environment --git-branch --id --project --cwd -Q --global-config -A --local-config -S \
        --scope -t --token";
    let arguments = Arguments::parse(words, VALUE_OPTIONS);
    if (arguments.word(0), arguments.word(1)) == ("env", "pull") && !arguments.has("-h") {
        if let Some(start) = arguments.value("--cwd") {
            analysis.change_folder(start);
        }
        let file = arguments.operands.get(2).cloned().unwrap_or_else(|| Value::known(".env.local"));
        // The new text is unknown, and is treated as secret like any env file's.
        let place = analysis.place(&file.text, true);
        let content = analysis.existing_content(&place);
        analysis.write(&file, &content, Change::Replace);
    }
    analysis.unknown_output()
}
