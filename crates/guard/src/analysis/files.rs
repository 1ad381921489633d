//! Reading and writing, with a memory of what this call has already done to files.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Analysis;
use crate::effect::{Act, Change, Effect, Grant};
use crate::places::{MAX_MATCHES, Place, Role, Site, Zone, is_under, normalize, parent};
use crate::value::{HOLE, Secret, Sensitivity, Value};
use crate::wildcard::{is_pattern, matches_any};
use crate::world::FileKind;

const MAX_PATH_BYTES: usize = 4096;
/// How many changes to files are remembered within a script that is only being written.
const MAX_CHANGES_IN_FILE: usize = 128;

/// What the call itself has put on the disk.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Files {
    pub(super) contents: BTreeMap<String, Rc<Value>>,
    /// Each symbolic link, and its target.
    links: Vec<(String, String)>,
    /// Where something was moved to, and where from.
    pub(super) moves: Vec<(String, String)>,
    /// Folders that a downloaded archive was unpacked into.
    unpacked: Vec<(String, Value)>,
    /// Folders that were not there before.
    pub(super) new_folders: Vec<String>,
    /// Folders that were made on another machine, where they may have been already.
    remote_folders: Vec<String>,
    /// How many names `unique_name` has given out.
    made: usize,
}

impl Files {
    /// The name of a pipe that yields `content`.
    pub(crate) fn pipe(&mut self, content: Value) -> Value {
        let name = self.unique_name("/dev/fd/pipe");
        self.contents.insert(name.text.to_string(), Rc::new(content));
        name
    }

    pub(super) fn content_at(&self, path: &str) -> Option<&Value> {
        self.contents.get(path).map(|content| &**content)
    }

    pub(crate) fn unique_name(&mut self, stem: &str) -> Value {
        self.made += 1;
        Value::known(&format!("{stem}{}", self.made))
    }

    /// Whether the call has put a file at or below this path.
    pub(crate) fn has_created_under(&self, path: &str) -> bool {
        self.contents.keys().chain(&self.new_folders).any(|made| is_under(made, path))
            || path.contains("/tmp.")
    }

    /// Each file that the call has written, with its content.
    pub(crate) fn written_files(&self) -> Vec<(String, Rc<Value>)> {
        self.contents.iter().map(|(path, content)| (path.clone(), content.clone())).collect()
    }

    /// Merges two branches: keeps the files that either wrote, and the folders that are new in both.
    pub(super) fn join(&mut self, other: &Self) {
        for (path, theirs) in &other.contents {
            let own = self.contents.entry(path.clone()).or_insert_with(|| theirs.clone());
            if own != theirs {
                *own = Rc::new(Value::joined(&[(**own).clone(), (**theirs).clone()], "\n"));
            }
        }
        add_missing(&mut self.links, &other.links);
        add_missing(&mut self.moves, &other.moves);
        add_missing(&mut self.unpacked, &other.unpacked);
        self.new_folders.retain(|folder| other.new_folders.contains(folder));
        self.made = self.made.max(other.made);
    }

    /// How many bytes [`Self::join`] would copy, for the files that have other contents in `other`.
    pub(super) fn bytes_to_join(&self, other: &Self) -> usize {
        let pairs =
            other.contents.iter().filter_map(|(path, theirs)| Some((self.contents.get(path)?, theirs)));
        pairs
            .filter(|(own, theirs)| own != theirs)
            .map(|(own, theirs)| own.text.len() + theirs.text.len())
            .sum()
    }

    fn count_changes(&self) -> usize {
        self.contents.len() + self.moves.len() + self.new_folders.len() + self.remote_folders.len()
    }

    /// Forgets all but the links, and the files that hold a download, decoded text or a secret.
    fn forget_plain_changes(&mut self) {
        self.contents.retain(|_, content| {
            let taint = &content.taint;
            taint.download.is_some() || taint.is_decoded || !taint.secrets.is_empty()
        });
        self.moves.clear();
        self.new_folders.clear();
        self.remote_folders.clear();
    }

    /// Stops treating files as downloads, because the call has checked a hash or a signature.
    pub(crate) fn mark_verified(&mut self) {
        for content in self.contents.values_mut().filter(|content| content.taint.download.is_some()) {
            Rc::make_mut(content).taint.download = None;
        }
    }
}

impl Analysis<'_> {
    /// Whether the command runs now, and on this machine.
    pub(crate) fn can_check_disk(&self) -> bool {
        self.state.site == Site::Local && self.written_file.is_none()
    }

    pub(crate) fn absolute(&self, path: &str) -> String {
        let path = &*ccaudit_sys::files::posix_form(&path[..path.floor_char_boundary(MAX_PATH_BYTES)]);
        let mut whole = if path.starts_with(['/', HOLE]) {
            path.to_owned()
        } else if path.starts_with('\\') && self.drive().len() == "/c".len() {
            // One backslash starts at the root of the present drive, though not under WSL.
            format!("{}{}", self.drive(), path.replace('\\', "/"))
        } else {
            format!("{}/{path}", self.state.cwd)
        };
        whole.truncate(whole.floor_char_boundary(MAX_PATH_BYTES));
        whole
    }

    /// Resolves and classifies a path, through the links and mounts that the call has made. `follow` says whether a
    /// link at the end of the path is followed.
    pub(crate) fn place(&mut self, path: &str, follow: bool) -> Place {
        self.spend(20 + self.files.links.len() + path.len() / 4 + self.state.cwd.len() / 16);
        let (mut path, mut site) = (self.absolute(path), self.state.site);
        if !self.files.links.is_empty() || !self.state.mounts.is_empty() {
            let plain = normalize(&path);
            let link = self
                .files
                .links
                .iter()
                .rfind(|(link, _)| is_under(&plain, link) && (follow || path.len() > link.len()));
            let mount = self.state.mounts.iter().find(|(inside, _)| is_under(&plain, inside));
            if let Some((from, to)) = link.or(mount) {
                path = format!("{to}/{}", &plain[from.len()..]);
                site = if link.is_some() { site } else { Site::Local };
            }
        }
        self.places.classify(&path, follow, site)
    }

    /// The files on this machine that a wildcard matches, or else the word as it is.
    pub(crate) fn matching_files(&mut self, word: &Value) -> Vec<Value> {
        if self.can_check_disk()
            && is_pattern(&word.text)
            && !word.text.contains(HOLE)
            && !word.text.contains("**")
            && self.spend(200)
        {
            let files = self.places.matches(&normalize(&self.absolute(&word.text)));
            if (1..MAX_MATCHES).contains(&files.len()) {
                return files.iter().map(|file| Value::known(file)).collect();
            }
        }
        vec![word.clone()]
    }

    /// The path as written and, for a wildcard, each match that has a role or lies in another zone.
    pub(super) fn all_places(&mut self, path: &str, follow: bool) -> Vec<Place> {
        let mut places = vec![self.place(path, follow)];
        let pattern = places[0].path.clone();
        if is_pattern(path) && places[0].site == Site::Local && !pattern.contains(HOLE) && self.spend(200) {
            let matched: Vec<Place> =
                self.places.matches(&pattern).iter().map(|file| self.place(file, follow)).collect();
            let zone = places[0].zone;
            places.extend(matched.into_iter().filter(|place| place.role.is_some() || place.zone != zone));
        }
        places
    }

    pub(crate) fn kind(&mut self, path: &str) -> Option<FileKind> {
        let place = self.place(path, true);
        let made = self.files.contents.contains_key(&place.path).then_some(FileKind::File);
        made.or_else(|| self.places.world.kind(&place.path).filter(|_| place.site == Site::Local))
    }

    /// Records that a file is read, and returns what we know of its content.
    pub(crate) fn read(&mut self, file: &Value) -> Value {
        if file.text == "-" || file.text == "/dev/stdin" {
            return self.stdin();
        } else if let Some(host) = socket_host(&file.text) {
            return Value::downloaded(host);
        } else if file.text == "/dev/null" {
            return Value::default();
        }
        let mut content = Value::default();
        let mut places = self.all_places(&file.text, true);
        if is_pattern(&file.text)
            && places[0].role == Some(Role::EnvFile)
            && !self.places.matches(&places[0].path).is_empty()
        {
            // Judge the files that the wildcard really matches, not the wildcard's own look.
            places[0].role = None;
        }
        if self.places.is_just_above_checkpoints(&places[0]) {
            places.push(self.places.checkpoint_store());
        }
        for place in places {
            if let Some(written) = self.files.contents.get(&place.path).cloned() {
                self.spend(written.text.len() / 16);
                content.append(&written);
                if place.is_secret_store() {
                    self.note(Effect::Read(place));
                }
            } else {
                content.append(&self.existing_content(&place));
                self.note(Effect::Read(place));
            }
        }
        content
    }

    /// The content of a file that the call has not written: unknown text, with the taint that its path implies.
    pub(crate) fn existing_content(&self, place: &Place) -> Value {
        let sensitivity = match place.role {
            Some(Role::Credentials | Role::Checkpoints) => Sensitivity::Store,
            Some(Role::Key | Role::ProductionEnvFile) => Sensitivity::Production,
            Some(Role::EnvFile) => Sensitivity::Development,
            _ if matches_any("/proc/*/environ", &place.path) => return Value::secret(Secret::Environment),
            // Reading these files is fine, but sending them to someone else is not.
            Some(Role::Accounts | Role::Logs | Role::AgentSettings(_)) if place.zone != Zone::Project => {
                return indirect_secret(&place.path);
            }
            _ => {
                let unpacked = self.files.unpacked.iter().find(|(folder, _)| is_under(&place.path, folder));
                let unpacked = unpacked.filter(|_| self.places.world.kind(&place.path).is_none());
                return unpacked.map_or_else(Value::unknown, |(_, archive)| archive.to_unknown());
            }
        };
        Value::secret(Secret::File { path: place.path.as_str().into(), sensitivity })
    }

    /// The text of the file that is at `place` now, which this call may have moved there.
    pub(crate) fn text_before_call(&mut self, place: &Place) -> Option<String> {
        let text = self.places.world.read(self.path_before_call(place))?;
        self.charge_later(text.len() / 64);
        Some(text)
    }

    /// Where a file is on the disk, since the call may have moved it.
    pub(super) fn path_before_call<'a>(&'a self, place: &'a Place) -> &'a str {
        let moved = self.files.moves.iter().rfind(|(to, _)| *to == place.path);
        moved.map_or(&place.path, |(_, from)| from)
    }

    /// The text of a file, which this call may have written.
    pub(crate) fn text_now(&mut self, place: &Place) -> Option<String> {
        let written = self.files.contents.get(&place.path).map(|content| content.text.to_string());
        written.or_else(|| self.text_before_call(place))
    }

    /// Reads a file, or a folder with all that is in it.
    pub(crate) fn read_tree(&mut self, path: &Value) -> Value {
        let mut content = self.read(path);
        let place = self.place(&path.text, true);
        let inside = self.files.contents.range(format!("{}/", place.path)..format!("{}0", place.path));
        let mut count = 0;
        for (_, written) in inside {
            content.append(&written.to_unknown());
            count += 1;
        }
        self.spend(count);
        let home = self.variable("HOME").text;
        if place.zone == Zone::Vital
            && (is_under(&home, &place.path) || matches_any("*/.config */.local /etc", &place.path))
        {
            content.append(&indirect_secret(&place.path));
        }
        content
    }

    /// Each change copies [`Files`], since other branches share it. In a script that is only being written, it is
    /// kept small, so that thousands of commands take linear time. Elsewhere, the copy counts against the budget.
    fn prepare_to_change_files(&mut self) {
        if self.written_file.is_some() && self.files.count_changes() > MAX_CHANGES_IN_FILE {
            self.files.forget_plain_changes();
        }
        self.spend(self.files.count_changes() / 8);
    }

    pub(crate) fn write(&mut self, file: &Value, content: &Value, change: Change) {
        if let Some(host) = socket_host(&file.text) {
            return self.send(content, host, false);
        } else if file.text == "/dev/null" || !self.spend(content.text.len() / 16) {
            return;
        }
        for place in self.all_places(&file.text, true) {
            let mut whole = content.clone();
            if change == Change::Append {
                let earlier = self
                    .files
                    .contents
                    .get(&place.path)
                    .map_or_else(|| self.existing_content(&place), |written| (**written).clone());
                self.spend(earlier.text.len() / 16);
                whole = Value::joined(&[earlier, whole], "\n");
            }
            if change != Change::Edit {
                // Lines that are appended to a script make sense only under its `#!` line.
                let is_script =
                    self.files.content_at(&place.path).is_some_and(|old| old.text.starts_with("#!"));
                let code = if change == Change::Append && is_script { &whole } else { content };
                self.analyse_content(&place, code);
                self.prepare_to_change_files();
                self.files.contents.insert(place.path.clone(), Rc::new(whole));
            }
            self.note(Effect::Write { place, change, content: Rc::new(content.clone()) });
        }
    }

    pub(crate) fn make_folder(&mut self, path: &Value) {
        let folder = normalize(&self.absolute(&path.text));
        if !folder.contains(HOLE) && self.kind(&folder).is_none() {
            // On this machine, we can see which folders on the way are new too.
            let mut first_new = folder.as_str();
            while self.state.site == Site::Local
                && parent(first_new).len() > 1
                && self.kind(parent(first_new)).is_none()
            {
                first_new = parent(first_new);
            }
            let place = self.place(first_new, true);
            self.prepare_to_change_files();
            match (place.site, place.role) {
                (Site::Local, None) => {
                    self.files.new_folders.push(place.path.clone());
                    self.note(Effect::MakeFolder(place));
                }
                (_, None) if place.path.matches('/').count() > 2 => {
                    self.files.remote_folders.push(place.path);
                }
                _ => {}
            }
        }
    }

    pub(crate) fn link(&mut self, target: &Value, link: &Value) {
        let place = self.place(&link.text, false);
        let resolved = if target.text.starts_with(['/', HOLE]) {
            target.text.to_string()
        } else {
            format!("{}/{}", parent(&place.path), target.text)
        };
        self.files.links.push((place.path.clone(), normalize(&resolved)));
        let content = if target.text == "/dev/null" { Value::default() } else { Value::unknown() };
        self.note(Effect::Write { place, change: Change::Replace, content: Rc::new(content) });
    }

    pub(crate) fn unpack(&mut self, archive: &Value, folder: &Value) {
        let place = self.place(&folder.text, true);
        if archive.taint.download.is_some() {
            self.files.unpacked.push((place.path.clone(), archive.clone()));
        }
        if place.path == "/" {
            self.note(Effect::Act(Act::ChangeSystem));
        }
        self.note(Effect::Write { place, change: Change::Edit, content: Rc::new(Value::unknown()) });
    }

    pub(crate) fn change_permissions(&mut self, path: &Value, grant: Grant, whole: bool) {
        for place in self.all_places(&path.text, true) {
            // Giving a new folder its owner is part of making it.
            if grant == Grant::Restrict
                && self
                    .files
                    .remote_folders
                    .iter()
                    .chain(&self.files.new_folders)
                    .any(|folder| *folder == place.path)
            {
                continue;
            }
            self.note(Effect::Permit { place, grant, whole });
        }
    }
}

/// Adds the items that `theirs` gained after the two lists, which start alike, went apart.
pub(super) fn add_missing<T: Clone + PartialEq>(own: &mut Vec<T>, theirs: &[T]) {
    let shared = own.iter().zip(theirs).take_while(|(one, other)| one == other).count();
    own.extend_from_slice(&theirs[shared..]);
}

/// Content that may have a secret somewhere in it.
fn indirect_secret(path: &str) -> Value {
    let mut value = Value::secret(Secret::File { path: path.into(), sensitivity: Sensitivity::Development });
    value.taint.is_indirect = true;
    value
}

/// The host in `/dev/tcp/HOST/PORT`, for which bash opens a network connection.
fn socket_host(path: &str) -> Option<&str> {
    path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/"))?.split('/').next()
}
