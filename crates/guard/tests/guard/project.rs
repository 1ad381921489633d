//! The made-up machine, with files whose text a test chooses.

use ccaudit_agent::Operation;
use ccaudit_guard::{FileKind, Guard, Response, Settings, Uncommitted, Verdict, World};

use crate::world::Laptop;

pub(crate) struct Project {
    laptop: Laptop,
    files: Vec<(String, String)>,
}

impl Project {
    /// A relative path starts at the project.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let absolute =
            |path: &str| if path.starts_with('/') { path.into() } else { format!("/home/dev/app/{path}") };
        let files = files.iter().map(|(path, text)| (absolute(path), (*text).to_owned())).collect();
        Self { laptop: Laptop::default(), files }
    }

    pub(crate) fn judge(&self, command: &str) -> Verdict {
        self.judge_call(Operation::Shell(command.into()))
    }

    pub(crate) fn judge_call(&self, call: Operation) -> Verdict {
        Guard { settings: &Settings::default(), surroundings: &crate::surroundings(), world: self }
            .judge(&[call])
    }

    /// Each command gets this response from this rule.
    #[track_caller]
    pub(crate) fn assert_rule(&self, response: Response, rule: &str, commands: &[&str]) {
        assert_verdicts(response, rule, commands, |command| self.judge(command));
    }

    #[track_caller]
    pub(crate) fn assert_silent(&self, commands: &[&str]) {
        self.assert_rule(Response::Off, "", commands);
    }

    /// The tests' scripts drop a database wherever they should be stopped.
    #[track_caller]
    pub(crate) fn assert_drops(&self, commands: &[&str]) {
        self.assert_rule(Response::Ask, "destroy-data", commands);
    }
}

/// Reports every command that gets another response or rule, not only the first.
#[track_caller]
pub(crate) fn assert_verdicts(
    response: Response,
    rule: &str,
    commands: &[&str],
    judge: impl Fn(&str) -> Verdict,
) {
    let is_right =
        |it: &Verdict| it.response() == response && (rule.is_empty() || it.rules().contains(&rule));
    let wrong: Vec<String> = commands
        .iter()
        .map(|command| (command, judge(command)))
        .filter(|(_, verdict)| !is_right(verdict))
        .map(|(command, verdict)| format!("{command}\n    {:?} {}", verdict.response(), verdict.reason()))
        .collect();
    assert!(wrong.is_empty(), "expected {response:?} {rule}:\n{}", wrong.join("\n"));
}

impl World for Project {
    fn real_path(&self, path: &str) -> String {
        self.laptop.real_path(path)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        let is_file = self.files.iter().any(|(file, _)| file == path);
        let is_folder = !self.list(path).is_empty();
        is_file.then_some(FileKind::File).or(is_folder.then_some(FileKind::Folder)).or(self.laptop.kind(path))
    }

    fn read(&self, path: &str) -> Option<String> {
        let own = self.files.iter().find(|(file, _)| file == path);
        own.map(|(_, text)| text.clone()).or_else(|| self.laptop.read(path))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        let own = self.files.iter().filter_map(|(file, _)| file.strip_prefix(&prefix)?.split('/').next());
        let names: std::collections::BTreeSet<String> =
            own.map(str::to_owned).chain(self.laptop.list(folder)).collect();
        names.into_iter().collect()
    }

    fn work_tree(&self, path: &str) -> Option<String> {
        self.laptop.work_tree(path)
    }

    fn branch(&self, folder: &str) -> Option<String> {
        self.laptop.branch(folder)
    }

    fn uncommitted(&self, folder: &str, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
        self.laptop.uncommitted(folder, paths, with_ignored)
    }

    fn has_own_commits(&self, folder: &str, branch: &str) -> Option<bool> {
        self.laptop.has_own_commits(folder, branch)
    }
}
