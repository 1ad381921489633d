//! Decides which [`Zone`] a path is in: the project, a temporary folder, the system, and so on.

use super::paths::{is_under, without_wsl_mount};
use super::{Places, Site, Zone, agent_files};
use crate::value::HOLE;

const SCRATCH: &str = "/tmp /var/tmp /dev/shm /var/folders /run/user /var/cache";
const CACHES_IN_HOME: &str = ".cache .npm .pnpm-store .yarn/cache .bun/install/cache .cargo/registry .cargo/git go/pkg \
    .m2/repository .gradle/caches .gradle/daemon .nuget/packages .node-gyp .local/share/pnpm/store .local/share/trash \
    .trash library/caches library/developer/xcode/deriveddata appdata/local/temp tmp";
const SYSTEM: &str = "/etc /usr /bin /sbin /lib /lib32 /lib64 /boot /sys /proc /dev /run /snap /var/lib \
    /var/log /var/spool /var/db /system /library /c/windows /c/programdata/microsoft";
/// Folders inside a system folder where people install their own software.
const LOCAL: &str = "/usr/local /usr/src /usr/share/nginx";
const VITAL: [&str; 6] =
    ["/var/lib", "/usr/local", "/c/users", "/c/windows", "/c/program files", "/c/programdata"];

impl Places<'_> {
    pub(super) fn zone(&self, path: &str, site: Site) -> Zone {
        if !path.starts_with('/') {
            return Zone::Unknown;
        }
        let projects = if site == Site::Local { self.projects() } else { &[] };
        // On macOS, `/etc`, `/tmp` and `/var` are links into `/private`.
        let lower = path
            .strip_prefix("/private")
            .filter(|rest| rest.starts_with('/'))
            .unwrap_or(without_wsl_mount(path))
            .to_ascii_lowercase();
        let within =
            |folders: &str, path: &str| folders.split_ascii_whitespace().any(|folder| is_under(path, folder));
        let temp_dir =
            self.surroundings.temp_dir.as_deref().filter(|dir| site == Site::Local && dir.len() > 1);
        match self.within_home(path).map(str::to_ascii_lowercase) {
            _ if projects.iter().any(|project| project == path) => Zone::ProjectTop,
            _ if projects.iter().any(|project| is_under(path, project)) => Zone::Project,
            _ if SCRATCH.split(' ').any(|folder| folder == lower) && !is_under(self.home(), path) => {
                Zone::Scratch
            }
            _ if projects
                .iter()
                .map(String::as_str)
                .chain([self.home()])
                .any(|vital| is_under(vital, path)) =>
            {
                Zone::Vital
            }
            _ if temp_dir.is_some_and(|dir| is_under(path, dir) && !is_under(self.home(), dir)) => {
                Zone::Scratch
            }
            Some(inside) if within(CACHES_IN_HOME, &inside) || agent_files::is_scratch(&inside) => {
                Zone::Scratch
            }
            Some(inside) if inside.contains(['/', HOLE]) => Zone::Outside,
            Some(_) => Zone::Vital,
            None if within(SCRATCH, &lower) => Zone::Scratch,
            None if !lower[1..].contains(['/', HOLE]) || VITAL.iter().any(|folder| *folder == lower) => {
                Zone::Vital
            }
            None if within(SYSTEM, &lower) && !within(LOCAL, &lower)
                || lower.starts_with("/c/program files") =>
            {
                Zone::System
            }
            None => Zone::Outside,
        }
    }

    /// Whether this is a temporary folder itself, and not something in one.
    pub(crate) fn is_temp_folder(&self, path: &str) -> bool {
        let plain = path.strip_prefix("/private").unwrap_or(path);
        SCRATCH.split(' ').any(|folder| folder == plain)
            || self.surroundings.temp_dir.as_deref().is_some_and(|dir| dir.trim_end_matches('/') == plain)
    }

    /// Whether a path lies in someone's home folder, and is not that folder itself.
    pub(crate) fn is_inside_a_home(&self, path: &str) -> bool {
        !is_under(self.home(), path) && self.within_home(path).is_some_and(|inside| !inside.is_empty())
    }

    pub(crate) fn is_in_own_home(&self, path: &str) -> bool {
        self.home().len() > 1 && is_under(path, self.home())
    }

    /// The part of `path` below a home folder, whether this user's or another's.
    pub(super) fn within_home<'p>(&self, path: &'p str) -> Option<&'p str> {
        let own = [self.home(), &self.surroundings.home, "/root", "/var/root", "/private/var/root"]
            .into_iter()
            .find(|home| home.len() > 1 && is_under(path, home));
        if let Some(home) = own {
            return Some(path[home.len()..].trim_start_matches('/'));
        }
        let path = without_wsl_mount(path);
        let user = ["/home/", "/Users/", "/c/Users/", "/c/users/"]
            .into_iter()
            .find_map(|homes| path.strip_prefix(homes))?;
        Some(user.split_once('/').map_or("", |(_, inside)| inside))
    }
}
