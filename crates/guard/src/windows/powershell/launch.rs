//! The command line of `powershell` and `pwsh`, as another shell starts them.

use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::value::HOLE_TEXT;
use crate::value::{HOLE, Value};

/// Options of `powershell` and `pwsh` that take a value, each with the fewest letters that name it.
const VALUED_OPTIONS: [(&str, usize); 7] = [
    ("executionpolicy", 2),
    ("ep", 2),
    ("windowstyle", 1),
    ("inputformat", 2),
    ("outputformat", 1),
    ("workingdirectory", 2),
    ("version", 1),
];

impl Analysis<'_> {
    /// `powershell …` or `pwsh …`, given the words as the calling shell passes them.
    pub(crate) fn start_powershell(&mut self, mut words: &[Value]) -> Value {
        while let [first, rest @ ..] = words
            && let Some(option) =
                first.text.strip_prefix(['-', '/']).filter(|option| !option.contains(['/', ' ']))
        {
            let option = option.trim_start_matches('-').to_ascii_lowercase();
            let names = |name: &str, fewest| option.len() >= fewest && name.starts_with(&option);
            let takes_value = VALUED_OPTIONS.iter().any(|(name, fewest)| names(name, *fewest));
            words = rest.get(usize::from(takes_value)..).unwrap_or_default();
            if names("encodedcommand", 1) || option == "ec" {
                self.note(Effect::Act(Act::RunDecoded));
            } else if names("command", 1) || names("file", 1) {
                break;
            }
        }
        let code = match words {
            [file, rest @ ..] if file.text.ends_with(".ps1") && !file.text.contains([' ', ';']) => {
                let script = self.script_at(&self.windows_path(file).text);
                return self.run_powershell_file(&script, rest);
            }
            [] => self.stdin(),
            [only] if only.text == "-" => self.stdin(),
            _ => Value::joined(&self.without_emptied_variables(words), " "),
        };
        self.in_subshell(|analysis| analysis.powershell_session(&code, true, None))
    }

    /// Removes the variables that bash has expanded to nothing. Within double quotes, bash expands `$_` and `$dir`
    /// before the Windows shell sees them. A name in capitals may be in the environment, so it stays unknown.
    pub(in crate::windows) fn without_emptied_variables(&self, words: &[Value]) -> Vec<Value> {
        let unescaped = self.part.match_indices('$').filter(|(at, _)| !self.part[..*at].ends_with('\\'));
        let names = unescaped.filter_map(|(at, _)| {
            self.part[at + 1..]
                .trim_start_matches('{')
                .split(|character: char| !character.is_alphanumeric() && character != '_')
                .next()
        });
        let mut unknown = names.filter(|name| self.variable(name).text.contains(HOLE)).peekable();
        let is_unset = |name: &str| {
            !self.state.variables.contains_key(name) && (name == "_" || name.contains(char::is_lowercase))
        };
        let are_empty = unknown.peek().is_some()
            && unknown.all(is_unset)
            && !self.part.contains('`')
            && !self.state.has_unseen_assignments
            && self.written_file.is_none();
        words
            .iter()
            .map(
                |word| if are_empty { Value::known(&word.text.replace(HOLE_TEXT, "")) } else { word.clone() },
            )
            .collect()
    }
}
