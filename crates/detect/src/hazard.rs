//! The reasons why a command cannot be a check.

/// Ordered by importance: if a command has several hazards, the last in this list is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hazard {
    CannotFail,
    Unreadable,
    Installs,
    Rewrites,
    NeedsServices,
    Watches,
    Serves,
    Publishes,
}

impl Hazard {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::CannotFail => "cannot fail",
            Self::Unreadable => "runs something that could not be followed",
            Self::Installs => "installs packages",
            Self::Rewrites => "rewrites files",
            Self::NeedsServices => "needs a browser, a container or the network",
            Self::Watches => "watches or waits for input",
            Self::Serves => "starts a server",
            Self::Publishes => "deploys or publishes",
        }
    }

    /// Whether the commands after this one may depend on it, as tests depend on a server that was started for them.
    pub(crate) fn blocks_later_steps(self) -> bool {
        !matches!(self, Self::CannotFail | Self::Installs | Self::Rewrites)
    }

    /// Guesses a hazard from the name of a script, a file or a subcommand whose content is unknown.
    pub(crate) fn of_name(name: &str) -> Option<Self> {
        let of_word = |word: &str| match word.to_lowercase().as_str() {
            "watch" | "watchall" | "debug" | "interactive" => Some(Self::Watches),
            "serve" | "server" | "runserver" | "dev" | "start" | "preview" => Some(Self::Serves),
            "deploy" | "publish" | "release" | "upload" | "push" => Some(Self::Publishes),
            "fix" | "autofix" | "write" | "update" | "upgrade" | "bump" | "bless" | "migrate" => {
                Some(Self::Rewrites)
            }
            "install" | "bootstrap" => Some(Self::Installs),
            _ => None,
        };
        name.split(|character: char| !character.is_alphanumeric()).filter_map(of_word).max()
    }
}
