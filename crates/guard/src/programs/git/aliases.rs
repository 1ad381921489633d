//! Git's aliases, whether they are stored or the call sets them.

use super::steps::is_built_in;
use crate::analysis::Analysis;
use crate::value::{HOLE, Value};

/// The text of the alias `verb`, if there is one. Git is asked only if `verb` is not a built-in command.
pub(super) fn find(analysis: &mut Analysis, verb: &str) -> Option<String> {
    if verb.is_empty() || verb.contains(HOLE) || is_built_in(verb) {
        return None;
    }
    let key = format!("alias.{verb}");
    if let Some((_, text)) = analysis.git.aliases.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(&key)) {
        return Some(text.clone());
    }
    let may_ask = analysis.can_check_disk() && (analysis.places.asks_git || analysis.places.notes_steps);
    if !may_ask || !analysis.spend(1_000) {
        return None;
    }
    // If the folder is unknown, the user's global aliases still apply.
    let folder = if analysis.state.cwd.contains(HOLE) { "/" } else { &analysis.state.cwd };
    analysis.places.world.git_setting(folder, &key)
}

/// Runs an alias that starts with `!`, as git does: in a shell, at the top of the work tree.
pub(super) fn run_in_shell(analysis: &mut Analysis, code: &str, words: &[Value]) -> Value {
    let top = Value::known(&analysis.work_tree_root());
    analysis.change_folder(&top);
    let code = if words.is_empty() { code.to_owned() } else { format!("{code} \"$@\"") };
    let shell = ["sh", "-c", &code, "git"].map(Value::known);
    analysis.invoke(&[&shell, words].concat())
}

/// Splits an alias that has no `!` into words, as git does. Quotes and backslashes are special, but `(`, `|`
/// and `>` are plain text.
pub(super) fn split(alias: &str) -> Vec<Value> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = alias.chars();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            (_, None) if letter.is_ascii_whitespace() => words.extend(word.take()),
            ('"' | '\'', None) => {
                quote = Some(letter);
                word.get_or_insert_default();
            }
            _ if quote == Some(letter) => quote = None,
            ('\\', None | Some('"')) => word.get_or_insert_default().extend(letters.next()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.iter().chain(&word).map(|word| Value::known(word)).collect()
}
