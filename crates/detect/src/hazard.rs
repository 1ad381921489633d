//! Why a command cannot be a check.

/// Of several, the greatest is the one to report.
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
    pub(crate) fn in_words(self) -> &'static str {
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

    /// Whether the commands after it may rely on it, as tests do on the server that was started for them.
    pub(crate) fn is_relied_on(self) -> bool {
        !matches!(self, Self::CannotFail | Self::Installs | Self::Rewrites)
    }

    /// What a word in the name of a script, a file or a subcommand says, for when its content is unknown.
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
        name.split(|it: char| !it.is_alphanumeric()).filter_map(of_word).max()
    }
}
