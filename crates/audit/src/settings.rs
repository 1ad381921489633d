use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use ccaudit_agent::DEFAULT_JUDGE;
use ccaudit_agent::judge::{Judge, judges};
use ccaudit_config::{Fields, Key, Node, Problem, Reader, Shape};

use crate::{Check, Plan};

/// The settings that audits own.
#[derive(Clone, Debug)]
pub struct Settings {
    pub judge: &'static dyn Judge,
    /// Every judge's commands, by the name of their setting.
    commands: BTreeMap<&'static str, Vec<String>>,
    /// 0 sets no limit.
    pub(crate) max_runners: usize,
}

impl Default for Settings {
    fn default() -> Self {
        let defaults = |judge: &'static dyn Judge| {
            command_settings(judge).map(move |(key, _)| (key, vec![judge.facts().name.to_owned()]))
        };
        Self { judge: DEFAULT_JUDGE, commands: judges().flat_map(defaults).collect(), max_runners: 0 }
    }
}

impl Settings {
    pub fn keys() -> Vec<Key> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| judges().map(|it| it.facts().name).collect());
        static ABOUT: LazyLock<String> =
            LazyLock::new(|| format!("The agent that runs agent checks. Default: `{DEFAULT_JUDGE:?}`."));
        let mut keys = vec![Key::new("judge", Shape::Choice(&NAMES), &ABOUT)];
        keys.extend(
            judges().flat_map(command_settings).map(|(key, about)| Key::new(key, Shape::Text, about)),
        );
        keys.push(Key::new("maxRunners", Shape::Count, "The most checks at once. Default: 0, for no limit."));
        keys
    }

    /// The program that starts the judge, and the user's own arguments.
    pub fn judge_command(&self) -> &[String] {
        &self.commands[self.judge.facts().command_setting.0]
    }

    pub(crate) fn summary_command(&self) -> &[String] {
        &self.commands[summary_key(self.judge)]
    }

    /// A warning if the plan sets a budget that the judge cannot keep.
    pub fn unkept_budget(&self, plan: &Plan) -> Option<Problem> {
        let judge = self.judge.facts();
        if judge.reports_cost
            || plan.policy.max_cost_usd.is_none()
            || !plan.checks.iter().any(Check::is_judged)
        {
            return None;
        }
        let message =
            format!("`maxCostUsd` has no effect, since {} does not report what it costs", judge.title);
        Some(Problem::about(plan.folders.first()?, message, "limit each check with `timeout`").as_warning())
    }

    /// Overrides the keys that one file gives. A relative program path starts at `base`.
    pub fn apply(&mut self, fields: &Fields, reader: &mut Reader, base: &Path, home: Option<&Path>) {
        if let Some(node) = fields.get("judge") {
            let choices: Vec<_> = judges().map(|judge| (judge.facts().name, judge)).collect();
            self.judge = reader.choice(node, &choices).unwrap_or(self.judge);
        }
        for judge in judges() {
            for (key, _) in command_settings(judge) {
                let words = fields.get(key).and_then(|node| command(node, judge, reader, base, home));
                self.commands.extend(words.map(|words| (key, words)));
            }
        }
        self.max_runners =
            fields.get("maxRunners").and_then(|node| reader.count(node)).unwrap_or(self.max_runners);
    }
}

fn command_settings(judge: &'static dyn Judge) -> impl Iterator<Item = (&'static str, &'static str)> {
    [judge.facts().command_setting].into_iter().chain(judge.facts().summary_setting)
}

/// The setting that starts this judge for a summary.
pub(crate) fn summary_key(judge: &dyn Judge) -> &'static str {
    judge.facts().summary_setting.unwrap_or(judge.facts().command_setting).0
}

fn command(
    node: &Node,
    judge: &dyn Judge,
    reader: &mut Reader,
    base: &Path,
    home: Option<&Path>,
) -> Option<Vec<String>> {
    // On Windows a backslash is a part of a path, and no escape.
    let text = reader.text(node)?.replace('\\', if cfg!(windows) { "/" } else { "\\" });
    let Some(mut words) = shlex::split(&text).filter(|words| !words.is_empty()) else {
        return reader.expected(node, "a command", "close its quotes");
    };
    if words[0].split_once('=').is_some_and(|(name, _)| !name.contains('/')) {
        return reader.expected(
            node,
            "a program first",
            format!("no shell runs this: set a variable with `env NAME=value {}`", judge.facts().name),
        );
    }
    for word in words.iter_mut().filter(|word| *word == "~" || word.starts_with("~/")) {
        if let Some(home) = home {
            word.replace_range(..1, &home.to_string_lossy());
        }
    }
    // Each judge has a folder of its own, and the path must mean the same in all of them.
    if words[0].contains('/') {
        words[0] = base.join(&words[0]).to_string_lossy().into_owned();
    }
    Some(words)
}
