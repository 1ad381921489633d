//! Where ccaudit and the agents keep their own files on this machine.

use ccaudit_agent::AGENTS;

use super::paths::{is_under, parent};
use super::{Place, Places, Role, Site, Zone};
use crate::Surroundings;
use crate::value::HOLE;

/// The checkpoint store's path within ccaudit's state folder.
const CHECKPOINTS: &str = "/checkpoints";

impl Places<'_> {
    /// The role of a path in the trail or in ccaudit's state folder. `None` for any other path.
    pub(super) fn role_in_own_data(&self, path: &str, zone: Zone) -> Option<Role> {
        if is_under(path, self.state_dir()) {
            let is_store = is_under(&path[self.state_dir().len()..], CHECKPOINTS);
            return Some(if is_store { Role::Checkpoints } else { Role::Trail });
        }
        let is_in_trail = self.surroundings.trail_dir.as_ref().is_some_and(|dir| is_under(path, dir));
        (is_in_trail && !matches!(zone, Zone::Vital | Zone::ProjectTop)).then_some(Role::Trail)
    }

    /// The real paths of the agents' folders and of `.ccaudit`, each with its usual name. People often link
    /// these folders into a dotfiles repository.
    pub(super) fn moved_folders(&self) -> &[(String, &'static str)] {
        self.moved_folders.get_or_init(|| {
            let names = AGENTS.iter().map(|agent| agent.protection().folder).chain([".ccaudit"]);
            let mut folders: Vec<_> = names.map(|name| (format!("{}/{name}", self.home()), name)).collect();
            for agent in AGENTS {
                let Some(chosen) = self.surroundings.agent_dirs.get(agent.name()) else { continue };
                if !folders.iter().any(|(usual, _)| usual == chosen) {
                    folders.push((chosen.clone(), agent.protection().folder));
                }
            }
            let real = folders.into_iter().map(|(dir, name)| (self.world.real_path(&dir), name));
            real.filter(|(dir, _)| !is_under(self.home(), dir)).collect()
        })
    }

    /// ccaudit's state folder as the environment gives it, with links not resolved.
    pub(crate) fn written_state_dir(&self) -> String {
        let Surroundings { state_dir, home, .. } = self.surroundings;
        state_dir.clone().unwrap_or_else(|| format!("{home}/.local/state/ccaudit"))
    }

    fn state_dir(&self) -> &str {
        self.real_state_dir.get_or_init(|| self.world.real_path(&self.written_state_dir()))
    }

    pub(crate) fn checkpoint_store(&self) -> Place {
        self.classify(&format!("{}{CHECKPOINTS}", self.state_dir()), true, Site::Local)
    }

    /// Whether deleting `place` is aimed at the checkpoints: it is ccaudit's state folder, that folder's
    /// parent, or everything in either. Higher folders, a home and a project do not count, since they hold
    /// much else.
    pub(crate) fn is_just_above_checkpoints(&self, place: &Place) -> bool {
        let folder = place.path.trim_end_matches(['*', '/', HOLE]);
        place.site == Site::Local
            && (folder == self.state_dir()
                || folder == parent(self.state_dir())
                    && !is_under(self.home(), folder)
                    && !self.holds_project(folder)
                    && !self.is_temp_folder(folder))
    }
}
