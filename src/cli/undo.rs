//! The arguments of `undo`.

use std::path::PathBuf;

use ccaudit_checkpoint::Selection;
use clap::Args;

#[derive(Args)]
pub(crate) struct UndoArguments {
    /// Restore only these files or folders. A named file is restored even if it was changed afterwards
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,

    /// Undo this turn or step, and everything after it
    #[arg(long, value_name = "ID", group = "selection")]
    to: Option<String>,

    /// Undo only this step, and keep later work
    #[arg(long, value_name = "ID", group = "selection")]
    step: Option<String>,

    /// Undo a whole session. With --list, show only that session
    #[arg(long, value_name = "ID", group = "selection")]
    pub(crate) session: Option<String>,

    /// Do not ask for confirmation
    #[arg(short, long)]
    pub(crate) yes: bool,

    /// Only show the plan
    #[arg(long)]
    pub(crate) dry_run: bool,

    /// Show the turns and their steps, oldest first
    #[arg(long, conflicts_with_all = ["to", "step", "yes", "dry_run"])]
    pub(crate) list: bool,

    /// With --list, print one JSON array
    #[arg(long, requires = "list", conflicts_with_all = ["to", "step", "yes", "dry_run"])]
    pub(crate) json: bool,
}

impl UndoArguments {
    pub(crate) fn selection(&self) -> Selection {
        match (self.to.clone(), self.step.clone(), self.session.clone()) {
            (Some(id), ..) => Selection::To(id),
            (_, Some(id), _) => Selection::Step(id),
            (.., Some(id)) => Selection::Session(id),
            (None, None, None) => Selection::LastTurn,
        }
    }
}
