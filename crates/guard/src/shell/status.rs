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

/// What we expect of a test.
#[derive(PartialEq)]
enum Forecast {
    Sure(bool),
    Likely(bool),
    Open,
}

/// Of tests that are joined by "or", where one that holds is `decisive`, or by "and", where one that fails is.
fn combined(sides: &[Forecast], decisive: bool) -> Forecast {
    let likely = Forecast::Likely(!decisive);
    let by_weight = [Forecast::Sure(decisive), Forecast::Likely(decisive), Forecast::Open, likely];
    by_weight.into_iter().find(|it| sides.contains(it)).unwrap_or(Forecast::Sure(!decisive))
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
            self.seldom_fail(before);
        }
        if !super::reach::is_reader(name) && self.earlier_words.len() < MAX_REMEMBERED_WORDS {
            self.earlier_words.extend(words[1..].iter().map(|word| word.text.clone()));
        }
    }

    /// The present branch succeeds. An unlikely one, in which the command did nothing, fails.
    pub(super) fn seldom_fail(&mut self, before: Branch) {
        self.flow.status = Status::Success;
        self.other_branches.push(before.with_status(Status::Failure).unlikely());
    }

    /// `exit`, `return`, `break` or `continue`. Outside a function or a loop, the last three do nothing.
    pub(super) fn jump(&mut self, jump: Jump, words: &[Value]) {
        let applies = match jump {
            Jump::Exit => true,
            Jump::Return => !self.calls.is_empty(),
            // One that leaves several loops is taken to leave one, which only judges more.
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
        match self.forecast(words) {
            Forecast::Sure(holds) => self.flow.status = status(holds),
            Forecast::Likely(holds) => {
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
            Forecast::Open => self.flow.status = Status::Unknown,
        }
    }

    /// Whether the values that we know of variables are sure. A loop's later rounds, arithmetic and a file that
    /// was sourced unseen may all have changed them. A stored script is trusted, or every task that it offers would
    /// count against the one that was asked for.
    pub(super) fn trusts_variables(&self) -> bool {
        self.is_in_script()
            || self.loops == 0 && self.written_file.is_none() && !self.state.has_unseen_assignments
    }

    fn forecast(&mut self, words: &[Value]) -> Forecast {
        // Within `[[ ]]`, each half of `||` and `&&` is a word.
        for (sign, flag, decisive) in [("|", "-o", true), ("&", "-a", false)] {
            let joins = |word: &Value| word.text == sign || word.text == flag;
            if words.len() > 3 && words.iter().any(joins) && words.iter().all(|word| word.text != "(") {
                let sides = words.split(joins).filter(|side| !side.is_empty());
                let sides: Vec<Forecast> = sides.map(|side| self.forecast(side)).collect();
                return combined(&sides, decisive);
            }
        }
        if words.iter().any(|word| word.text.contains(HOLE)) {
            return Forecast::Open;
        }
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let holds = match texts[..] {
            ["!", _, ..] => {
                return match self.forecast(&words[1..]) {
                    Forecast::Sure(holds) => Forecast::Sure(!holds),
                    Forecast::Likely(holds) => Forecast::Likely(!holds),
                    Forecast::Open => Forecast::Open,
                };
            }
            [flag @ ("-d" | "-e" | "-f" | "-s"), path] if self.can_check_disk() && !is_pattern(path) => {
                let wanted =
                    |kind| flag == "-e" || flag == "-s" || (flag == "-d") == (kind == FileKind::Folder);
                return match self.kind(path) {
                    Some(kind) => Forecast::Likely(wanted(kind)),
                    None if self.may_have_been_made(path) => Forecast::Open,
                    None => {
                        // Where the test does hold, the path is there.
                        self.earlier_words.push(path.into());
                        Forecast::Likely(false)
                    }
                };
            }
            ["-n", text] | [text] => !text.is_empty(),
            ["-z", text] => text.is_empty(),
            [_, "=" | "==" | "!=", pattern] if pattern.contains(['[', '(']) => return Forecast::Open,
            [text, "=" | "==", pattern] => matches(pattern, text),
            [text, "!=", pattern] => !matches(pattern, text),
            [left, operator, right]
                if let (Ok(left), Ok(right)) = (left.parse(), right.parse())
                    && let Some(holds) = super::options::compare(left, operator, right) =>
            {
                holds
            }
            _ => return Forecast::Open,
        };
        if self.trusts_variables() { Forecast::Sure(holds) } else { Forecast::Open }
    }

    /// Whether an earlier program was given a word that names this path or a folder that it lies in, as `mkdir`,
    /// `git clone` and `tar` are.
    fn may_have_been_made(&mut self, path: &str) -> bool {
        self.spend(self.earlier_words.len() / 16);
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
            || self.earlier_words.iter().any(|word| word.contains(name))
    }
}
