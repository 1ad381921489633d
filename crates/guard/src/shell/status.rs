//! How commands end, as far as that decides what runs next.

use crate::analysis::{Analysis, Branch, Jump, Status};
use crate::places::{file_name, is_disposable, normalize};
use crate::value::{HOLE, Value};
use crate::wildcard::{is_pattern, matches};
use crate::world::FileKind;

/// Programs that are run for what they do and not for their answer, and that seldom fail.
const RELIABLE_PROGRAMS: &[&str] = &["cp", "mkdir", "mktemp", "mv", "rm", "tar", "touch", "unzip"];
const RELIABLE_GIT_COMMANDS: &[&str] =
    &["add", "checkout", "clone", "commit", "init", "stash", "switch", "worktree"];
/// A folder is taken to exist if one of this many earlier words names it.
const MAX_REMEMBERED_WORDS: usize = 2_000;

/// The expected result of a test.
#[derive(PartialEq)]
enum Prediction {
    Sure(bool),
    Likely(bool),
    Open,
}

/// The result of several tests joined by "or" (`decisive` is true) or by "and" (`decisive` is false).
fn combined(sides: &[Prediction], decisive: bool) -> Prediction {
    let likely = Prediction::Likely(!decisive);
    let by_weight = [Prediction::Sure(decisive), Prediction::Likely(decisive), Prediction::Open, likely];
    by_weight.into_iter().find(|prediction| sides.contains(prediction)).unwrap_or(Prediction::Sure(!decisive))
}

impl Analysis<'_> {
    /// Sets the status after a program. `before` is the branch as it was when the program started.
    pub(super) fn end_program(&mut self, words: &[Value], before: Branch) {
        let name = file_name(&words[0].text);
        let is_reliable = RELIABLE_PROGRAMS.contains(&name)
            || name == "git"
                && words[1..].iter().take(3).any(|word| RELIABLE_GIT_COMMANDS.contains(&&*word.text));
        let finds_program = matches!(name, "command" | "which" | "type" | "hash")
            && self.is_in_script()
            && words.last().is_some_and(|program| self.is_installed(&program.text));
        if is_reliable || finds_program {
            self.assume_success(before);
        }
        if !super::reach::is_reader(name) && self.earlier_arguments.len() < MAX_REMEMBERED_WORDS {
            self.earlier_arguments.extend(words[1..].iter().map(|word| word.text.clone()));
        }
    }

    /// For a command that seldom fails: the present branch succeeds, and an unlikely one is added in which the
    /// command did nothing and failed.
    pub(super) fn assume_success(&mut self, before: Branch) {
        self.flow.status = Status::Success;
        self.other_branches.push(before.with_status(Status::Failure).unlikely());
    }

    /// `exit`, `return`, `break` or `continue`. Outside a function or a loop, the last three do nothing.
    pub(super) fn jump(&mut self, jump: Jump, words: &[Value]) {
        let applies = match jump {
            Jump::Exit => true,
            Jump::Return => !self.calls.is_empty(),
            // `break 2` is treated as `break`, which only means that more commands are judged.
            Jump::Break | Jump::Continue => self.loops > 0,
        };
        // Text that could not be parsed is taken piece by piece, without the conditions around an `exit`.
        self.flow.jump = (applies && !self.is_guessing).then_some(jump);
        let code = words.first().and_then(|word| word.text.parse::<u8>().ok());
        self.flow.status = if code.is_some_and(|code| code > 0) { Status::Failure } else { Status::Unknown };
    }

    /// `cd`, which fails if its folder is not there and nothing before it can have made it.
    pub(super) fn try_to_enter(&mut self, folder: &Value) {
        let mut failed = self.branch().with_status(Status::Failure);
        let target = normalize(&self.absolute(&folder.text));
        failed.state.has_failed_cd |= target != self.state.cwd;
        let is_missing = self.can_check_disk()
            && !target.contains(HOLE)
            && !is_pattern(&target)
            && self.places.world.kind(&target).is_none()
            && !self.may_have_been_made(&target);
        self.change_folder(folder);
        self.flow.status = Status::Success;
        self.other_branches.push(if is_missing { failed } else { failed.unlikely() });
    }

    /// `test`, `[` and `[[`, given the words between the brackets.
    pub(super) fn test(&mut self, words: &[Value]) {
        let status = |holds| if holds { Status::Success } else { Status::Failure };
        match self.predict(words) {
            Prediction::Sure(holds) => self.flow.status = status(holds),
            Prediction::Likely(holds) => {
                let likely = self.branch();
                // `[ -f .env ] || cp .env.example .env` overwrites nothing: it runs only where the file is absent.
                if let [.., flag, path] = words
                    && words.len() <= 3
                    && flag.text != "-d"
                    && self.kind(&path.text) == Some(FileKind::File)
                {
                    let path = self.place(&path.text, true).path;
                    self.count_as_saved(&path);
                }
                self.other_branches.push(self.branch().with_status(status(!holds)).unlikely());
                self.enter(likely);
                self.flow.status = status(holds);
            }
            Prediction::Open => self.flow.status = Status::Unknown,
        }
    }

    /// Whether the values that we know of variables are sure. A loop's later rounds, arithmetic and a file that
    /// was sourced unseen may all have changed them. A stored script is trusted, or every task that it offers would
    /// count against the one that was asked for.
    pub(super) fn trusts_variables(&self) -> bool {
        self.is_in_script()
            || self.loops == 0 && self.written_file.is_none() && !self.state.has_unseen_assignments
    }

    fn predict(&mut self, words: &[Value]) -> Prediction {
        // Within `[[ ]]`, each half of `||` and `&&` is a word.
        for (sign, flag, decisive) in [("|", "-o", true), ("&", "-a", false)] {
            let joins = |word: &Value| word.text == sign || word.text == flag;
            if words.len() > 3 && words.iter().any(joins) && words.iter().all(|word| word.text != "(") {
                let sides = words.split(joins).filter(|side| !side.is_empty());
                let sides: Vec<Prediction> = sides.map(|side| self.predict(side)).collect();
                return combined(&sides, decisive);
            }
        }
        if words.iter().any(|word| word.text.contains(HOLE)) {
            return Prediction::Open;
        }
        // A last `!` is an operand. The rest are counted, since recursion over thousands would overflow the stack.
        let negations =
            words.iter().take(words.len().saturating_sub(1)).take_while(|word| word.text == "!").count();
        match self.predict_one_test(&words[negations..]) {
            Prediction::Sure(holds) => Prediction::Sure(holds == (negations % 2 == 0)),
            Prediction::Likely(holds) => Prediction::Likely(holds == (negations % 2 == 0)),
            Prediction::Open => Prediction::Open,
        }
    }

    fn predict_one_test(&mut self, words: &[Value]) -> Prediction {
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let holds = match texts[..] {
            [flag @ ("-d" | "-e" | "-f" | "-s"), path] if self.can_check_disk() && !is_pattern(path) => {
                let wanted =
                    |kind| flag == "-e" || flag == "-s" || (flag == "-d") == (kind == FileKind::Folder);
                return match self.kind(path) {
                    Some(kind) => Prediction::Likely(wanted(kind)),
                    None if self.may_have_been_made(path) => Prediction::Open,
                    None => {
                        // Where the test does hold, the path is there.
                        self.earlier_arguments.push(path.into());
                        Prediction::Likely(false)
                    }
                };
            }
            ["-n", text] | [text] => !text.is_empty(),
            ["-z", text] => text.is_empty(),
            [_, "=" | "==" | "!=", pattern] if pattern.contains(['[', '(']) => return Prediction::Open,
            [text, "=" | "==", pattern] => matches(pattern, text),
            [text, "!=", pattern] => !matches(pattern, text),
            [left, operator, right]
                if let (Ok(left), Ok(right)) = (left.parse(), right.parse())
                    && let Some(holds) = super::options::compare(left, operator, right) =>
            {
                holds
            }
            _ => return Prediction::Open,
        };
        if self.trusts_variables() { Prediction::Sure(holds) } else { Prediction::Open }
    }

    /// Whether an earlier program was given a word that names this path or a folder that it lies in, as `mkdir`,
    /// `git clone` and `tar` are.
    fn may_have_been_made(&mut self, path: &str) -> bool {
        self.spend(self.earlier_arguments.iter().map(|word| 1 + word.len() / 256).sum::<usize>() / 16);
        let path = normalize(&self.absolute(path));
        let mut missing = path.as_str();
        while let folder = crate::places::parent(missing)
            && folder.len() > 1
            && self.places.world.kind(folder).is_none()
        {
            missing = folder;
        }
        let name = file_name(missing);
        let may_be_built = self.has_run_unknown_program && is_disposable(name);
        may_be_built
            || self.files.has_created_under(&path)
            || self.files.has_created_under(missing)
            || self.earlier_arguments.iter().any(|word| word.contains(name))
    }
}
