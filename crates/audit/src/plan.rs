//! A loaded audit as plain data: its checks, their order and its policy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) const MAX_CHECKS: usize = 20_000;

/// An audit, resolved down to the checks that it runs.
#[derive(Debug, Default)]
pub struct Plan {
    /// In a stable order: as listed, with folders sorted by name.
    pub checks: Vec<Check>,
    pub policy: Policy,
    /// The audit's own folder, then those of the audits that it includes.
    pub folders: Vec<PathBuf>,
}

impl Plan {
    /// Keeps only the named checks and their prerequisites. An error is a name that no check has.
    pub fn keep_only<'a>(&mut self, names: &'a [String]) -> Result<(), &'a str> {
        if let Some(name) = names.iter().find(|name| !self.checks.iter().any(|check| check.has_name(name))) {
            return Err(name);
        }
        let is_named = |index: &usize| names.iter().any(|name| self.checks[*index].has_name(name));
        self.keep_with_prerequisites((0..self.checks.len()).filter(is_named).collect());
        Ok(())
    }

    /// Drops the checks on the transcript, for a second work tree of a session. They have run in the first.
    pub fn drop_transcript_checks(&mut self) {
        let is_about_files = |index: &usize| !self.checks[*index].requires_transcript;
        self.keep_with_prerequisites((0..self.checks.len()).filter(is_about_files).collect());
    }

    fn keep_with_prerequisites(&mut self, mut pending: Vec<usize>) {
        let mut kept = BTreeSet::new();
        while let Some(index) = pending.pop() {
            if kept.insert(index) {
                pending.extend(&self.checks[index].prerequisites);
            }
        }
        let kept = Vec::from_iter(kept);
        self.checks = kept.iter().map(|&index| self.checks[index].clone()).collect();
        for index in self.checks.iter_mut().flat_map(|check| &mut check.prerequisites) {
            *index = kept.partition_point(|other| other < index);
        }
    }
}

/// What `audit.yaml` says of a run as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub on_error: OnError,
    /// At a stop, any failure blocks, whoever caused it.
    pub is_strict: bool,
    pub max_blocks: usize,
    pub(crate) max_cost_usd: Option<f64>,
}

/// Whether a check that could not do its job blocks the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    /// Only a shell check that reaches its own timeout at a stop does, and only once.
    Unset,
    Warn,
    Block,
}

impl Default for Policy {
    fn default() -> Self {
        Self { on_error: OnError::Unset, is_strict: false, max_blocks: 3, max_cost_usd: None }
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    /// The name, followed by the path where two checks share one.
    pub label: String,
    pub name: String,
    /// The check's path from the folder of all audits, which stays the same when its name changes. An inline check
    /// adds its name, as in `lint/audit.yaml#types`.
    pub id: String,
    pub description: Option<String>,
    /// What to do about a failure.
    pub hint: Option<String>,
    /// For an inline check, its `audit.yaml`.
    pub file: PathBuf,
    /// Where an inline check stands in `file`. `None` for a check that is a file of its own.
    pub line: Option<usize>,
    pub kind: Kind,
    /// Indexes into the plan's checks.
    pub prerequisites: Vec<usize>,
    pub(crate) audit_dir: PathBuf,
    pub cwd: PathBuf,
    /// For a check from a package that has a `.ccaudit` of its own: the way from the project's root to that
    /// package, ending in `/`. Empty for every other check.
    pub package: String,
    pub(crate) timeout: Duration,
    pub requires_transcript: bool,
    pub paths: Option<crate::Paths>,
    /// The check is skipped when one of these files changed.
    pub unless: Option<crate::Paths>,
    /// A shell check's pass is reused while these are unchanged.
    pub inputs: Option<crate::Paths>,
    /// `severity: warn`. Its failure or error is reported, and has no other effect.
    pub only_warns: bool,
    pub(crate) is_cacheable: bool,
    pub(crate) judge_options: crate::judge_options::JudgeOptions,
    /// The SARIF or JUnit file that a shell check writes, from `cwd`.
    pub(crate) report: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Shell {
        /// The program and its arguments, from the shebang.
        interpreter: Vec<String>,
        /// What to run in place of a file with line ends that a shell cannot read.
        clean_copy: Option<String>,
    },
    /// A shell check that is written inline, as `run`.
    Run {
        command: String,
    },
    /// No line may match.
    Forbid(regex::Regex),
    Agent {
        model: String,
        prompt: String,
    },
}

impl Kind {
    pub fn is_shell(&self) -> bool {
        matches!(self, Self::Shell { .. } | Self::Run { .. })
    }

    /// The kind's name in JSON output.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Shell { .. } | Self::Run { .. } => "shell",
            Self::Forbid(_) => "forbid",
            Self::Agent { .. } => "agent",
        }
    }

    /// The kind as a message names it.
    pub(crate) fn description(&self) -> &'static str {
        match self {
            Self::Shell { .. } | Self::Run { .. } => "a shell check",
            Self::Forbid(_) => "`forbid`",
            Self::Agent { .. } => "an agent check",
        }
    }
}

impl Check {
    /// Whether `typed` is the check's name, label, id or file name. An inline check also matches with `-` for spaces.
    pub fn has_name(&self, typed: &str) -> bool {
        let files = [self.file.file_name(), self.file.file_stem()]
            .into_iter()
            .flatten()
            .filter_map(|name| name.to_str());
        let hyphenated = self.is_inline().then(|| self.name.replace([' ', '/', ':'], "-"));
        files
            .filter(|_| !self.is_inline())
            .chain([&*self.name, &self.label, &self.id])
            .chain(hyphenated.as_deref())
            .any(|name| name.to_lowercase() == typed.to_lowercase())
    }

    pub fn is_inline(&self) -> bool {
        self.line.is_some()
    }

    /// The id that this check has for a project whose audits are in `audits_dir`.
    pub(crate) fn id_from(&self, audits_dir: &Path) -> String {
        let path = pathdiff::diff_paths(&self.file, audits_dir).unwrap_or_else(|| self.file.clone());
        let path = ccaudit_git::slashed(&path);
        if self.is_inline() { format!("{path}#{}", self.name) } else { path.to_string() }
    }

    /// A shell check's text. Empty for any other check, and if its file cannot be read.
    pub fn script(&self) -> String {
        match &self.kind {
            Kind::Run { command } => command.clone(),
            Kind::Shell { .. } => {
                let bytes = ccaudit_config::read_bytes(&self.file).unwrap_or_default();
                String::from_utf8_lossy(&bytes).into_owned()
            }
            _ => String::new(),
        }
    }

    /// Whether the judge can report findings in files. If not, it sees only the session.
    pub(crate) fn has_findings_in_files(&self) -> bool {
        !self.requires_transcript || self.judge_options.can_open_files()
    }

    pub fn is_judged(&self) -> bool {
        matches!(self.kind, Kind::Agent { .. })
    }
}
