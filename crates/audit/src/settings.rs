//! The settings for audits: the judge, its commands and `maxRunners`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use ccaudit_agent::DEFAULT_JUDGE;
use ccaudit_agent::judge::{Judge, judges};
use ccaudit_config::{Fields, Key, Node, Problem, Reader, Shape};

use crate::{Check, Plan};

/// The audit settings, merged from the company's, the user's and the project's files.
#[derive(Clone, Debug)]
pub struct Settings {
    pub judge: &'static dyn Judge,
    /// Every judge's commands, by the name of their setting.
    commands: BTreeMap<&'static str, Vec<String>>,
    /// 0 sets no limit.
    pub(crate) max_runners: usize,
    /// The keys that the company has set.
    fixed: Vec<&'static str>,
}

impl Default for Settings {
    fn default() -> Self {
        let defaults = |judge: &'static dyn Judge| {
            command_settings(judge).map(move |(key, _)| (key, vec![judge.info().name.to_owned()]))
        };
        Self {
            judge: DEFAULT_JUDGE,
            commands: judges().flat_map(defaults).collect(),
            max_runners: 0,
            fixed: Vec::new(),
        }
    }
}

impl Settings {
    pub fn keys() -> Vec<Key> {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| judges().map(|judge| judge.info().name).collect());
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
        &self.commands[self.judge.info().command_setting.0]
    }

    pub(crate) fn summary_command(&self) -> &[String] {
        &self.commands[summary_key(self.judge)]
    }

    /// A warning if the plan sets a budget that the judge cannot keep.
    pub fn budget_warning(&self, plan: &Plan) -> Option<Problem> {
        let judge = self.judge.info();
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

    /// Applies the company's settings, which come first. Later files can only lower its `maxRunners`.
    pub fn apply_policy(&mut self, fields: &Fields, reader: &mut Reader, base: &Path, home: Option<&Path>) {
        self.apply(fields, reader, base, home);
        self.fixed =
            Self::keys().iter().map(|key| key.name).filter(|name| fields.get(name).is_some()).collect();
    }

    /// Overrides the keys that one file gives. A relative program path starts at `base`.
    pub fn apply(&mut self, fields: &Fields, reader: &mut Reader, base: &Path, home: Option<&Path>) {
        let choices: Vec<_> = judges().map(|judge| (judge.info().name, judge)).collect();
        if let Some(node) = fields.get("judge")
            && let Some(judge) = reader.choice(node, &choices)
            && (judge.info().name == self.judge.info().name || self.may_change("judge", node, reader))
        {
            self.judge = judge;
        }
        for judge in judges() {
            for (key, _) in command_settings(judge) {
                if let Some(node) = fields.get(key)
                    && let Some(words) = command(node, judge, reader, base, home)
                    && (words == self.commands[key] || self.may_change(key, node, reader))
                {
                    self.commands.insert(key, words);
                }
            }
        }
        if let Some(node) = fields.get("maxRunners")
            && let Some(count) = reader.count(node)
            && (self.max_runners == 0
                || (1..=self.max_runners).contains(&count)
                || self.may_change("maxRunners", node, reader))
        {
            self.max_runners = count;
        }
    }

    /// Whether a key may be changed. If the company has set it, a warning is added.
    fn may_change(&self, key: &str, node: &Node, reader: &mut Reader) -> bool {
        let is_fixed = self.fixed.contains(&key);
        if is_fixed {
            reader.overruled(node.at, key);
        }
        !is_fixed
    }
}

fn command_settings(judge: &'static dyn Judge) -> impl Iterator<Item = (&'static str, &'static str)> {
    [judge.info().command_setting].into_iter().chain(judge.info().summary_setting)
}

/// The setting that starts this judge for a summary.
pub(crate) fn summary_key(judge: &dyn Judge) -> &'static str {
    judge.info().summary_setting.unwrap_or(judge.info().command_setting).0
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
            format!("no shell runs this: set a variable with `env NAME=value {}`", judge.info().name),
        );
    }
    for word in words.iter_mut().filter(|word| *word == "~" || word.starts_with("~/")) {
        if let Some(home) = home {
            word.replace_range(..1, &home.to_string_lossy());
        }
    }
    // Judges run in different folders, so a relative path is made absolute.
    if words[0].contains('/') {
        words[0] = base.join(&words[0]).to_string_lossy().into_owned();
    }
    Some(words)
}
