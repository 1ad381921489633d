//! Every environment variable that ccaudit reads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ccaudit_agent::wiring::SAMPLE_SESSION;
use ccaudit_agent::{DEFAULT_AGENT, Environment, Event};
use ccaudit_audit::CallerEnvironment;
use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;

/// The real environment of this process. Each agent's module reads its own variables through it.
pub(crate) struct Process;

impl Environment for Process {
    fn variable(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name).filter(|value| !value.is_empty())
    }

    fn home(&self) -> Option<PathBuf> {
        home()
    }

    fn current_dir(&self) -> Option<PathBuf> {
        std::env::current_dir().ok()
    }

    fn variable_names(&self) -> Vec<String> {
        std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect()
    }

    fn own_program(&self) -> Option<PathBuf> {
        std::env::current_exe().ok()
    }
}

pub(crate) fn home() -> Option<PathBuf> {
    std::env::home_dir().filter(|home| home.is_absolute())
}

pub(crate) fn claude_config_dir() -> Option<PathBuf> {
    DEFAULT_AGENT.config_dir(&Process)
}

/// A suffix for file names that keeps a user's Claude Code config folders apart. It is empty for `~/.claude`.
pub(crate) fn profile_suffix() -> String {
    let default = home().map(|home| home.join(".claude"));
    let Some(folder) = claude_config_dir().filter(|folder| Some(folder) != default.as_ref()) else {
        return String::new();
    };
    let real_folder = ccaudit_sys::files::real_path(&folder);
    format!("-{:.8}", ccaudit_sys::hash::of(real_folder.as_os_str().as_encoded_bytes()))
}

/// Replaces a leading `~` with the home folder.
pub(crate) fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), home()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// Whether an agent has started this process as a hook. Most agents set this variable for their hooks.
pub(crate) fn is_in_hook() -> bool {
    path("CLAUDE_PROJECT_DIR").is_some()
}

/// The folder for state that is kept between hook calls.
pub(crate) fn state_dir() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("ccaudit"))
}

/// The folder for caches, which can be deleted at any time.
pub(crate) fn cache_dir() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("ccaudit"))
}

/// The folder for the copy of ccaudit that hooks run, if they need one.
pub(crate) fn data_dir() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.data_dir().join("ccaudit"))
}

pub(crate) fn shell() -> Option<PathBuf> {
    path("SHELL")
}

/// Shells use the XDG folders for completions on every system, even macOS.
pub(crate) fn xdg_data_dir() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.data_dir())
}

pub(crate) fn xdg_config_dir() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.config_dir())
}

pub(crate) fn bash_completion_dir() -> Option<PathBuf> {
    let chosen =
        std::env::var_os("BASH_COMPLETION_USER_DIR").and_then(|list| std::env::split_paths(&list).next());
    chosen.filter(|dir| dir.is_absolute()).or_else(|| Some(xdg_data_dir()?.join("bash-completion")))
}

/// Set by `status` for its sample event, which is not to be recorded.
pub(crate) const PROBE_VARIABLE: &str = "CCAUDIT_PROBE";

/// Whether this is the sample event from `status`. The session id is checked too, because a project's settings could
/// set the variable for a real session.
pub(crate) fn is_probe(event: &Event) -> bool {
    event.session_id.as_deref().is_none_or(|id| id == SAMPLE_SESSION) && path(PROBE_VARIABLE).is_some()
}

/// Whether `CCAUDIT_UNATTENDED` says that nobody is there to answer a question.
pub(crate) fn is_unattended() -> bool {
    let value = Process.variable(ccaudit_guard::UNATTENDED_VARIABLE).unwrap_or_default();
    ccaudit_guard::means_unattended(&value.to_string_lossy())
}

/// Set for the user's `notify` command.
pub(crate) const NOTIFY_VARIABLE: &str = "CCAUDIT_NOTIFYING";

pub(crate) fn is_inside_notify() -> bool {
    path(NOTIFY_VARIABLE).is_some()
}

/// One of OpenTelemetry's standard variables.
pub(crate) fn otel(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn github_step_summary() -> Option<PathBuf> {
    path("GITHUB_STEP_SUMMARY")
}

/// The variables that the pre-commit framework sets for its hooks.
pub(crate) struct PreCommit {
    /// `--from-ref` and `--to-ref`, or the two ends of a push.
    pub(crate) range: Option<(String, String)>,
    /// Whether a commit is in progress. Git sets `GIT_INDEX_FILE` for a commit's hooks.
    pub(crate) is_committing: bool,
}

pub(crate) fn pre_commit() -> Option<PreCommit> {
    let range = text("PRE_COMMIT_FROM_REF").zip(text("PRE_COMMIT_TO_REF"));
    let is_running = range.is_some() || path("PRE_COMMIT").is_some();
    is_running.then(|| PreCommit { range, is_committing: path("GIT_INDEX_FILE").is_some() })
}

/// The `--audits-from` commit of the outer audit, if this process was started by one of its checks.
pub(crate) fn inherited_audits_commit() -> Option<String> {
    text("CCAUDIT_AUDITS_FROM").filter(|_| is_inside_check())
}

fn text(variable: &str) -> Option<String> {
    Process.variable(variable)?.into_string().ok()
}

pub(crate) fn temp_dir() -> PathBuf {
    let folder = std::env::temp_dir();
    std::path::absolute(&folder).unwrap_or(folder)
}

/// The caller's git variables and search paths. They could point a check at another tree than the one being audited.
pub(crate) fn inherited_by_checks() -> CallerEnvironment {
    ccaudit_audit::caller_environment(std::env::current_dir().unwrap_or_default(), |name| {
        std::env::var_os(name)
    })
}

/// Whether a judge (an agent started by an agent check) started this process.
pub(crate) fn is_inside_judge() -> bool {
    path(ccaudit_agent::judge::MARKER_VARIABLE).is_some()
}

/// Whether one of an audit's checks started this process.
pub(crate) fn is_inside_check() -> bool {
    path("CCAUDIT_AUDIT_DIR").is_some()
}

pub(crate) fn is_colour_disabled() -> bool {
    path("NO_COLOR").is_some() || is_dumb_terminal()
}

pub(crate) fn is_dumb_terminal() -> bool {
    std::env::var_os("TERM").is_some_and(|term| term == "dumb")
}

fn path(variable: &str) -> Option<PathBuf> {
    Process.path(variable)
}
