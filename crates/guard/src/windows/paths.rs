//! Converts Windows's paths and variables to the POSIX forms that the rest of the guard uses.

use ccaudit_sys::files::posix_form;

use crate::analysis::{Analysis, Status};
use crate::places::normalize;
use crate::value::{HOLE, Value};

impl Analysis<'_> {
    /// `C:\Users` becomes `/c/Users`, as Git Bash has it, or `/mnt/c/Users` under WSL.
    pub(super) fn windows_path(&self, word: &Value) -> Value {
        let text = word.text.trim_start_matches(r"\\?\");
        let slashed = self.expand_tilde(&text.replace('\\', "/"));
        let path = match slashed.as_bytes() {
            [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic() => {
                let is_wsl = self.places.world.kind("/mnt/c/Windows").is_some()
                    || self.places.surroundings.cwd.starts_with("/mnt/");
                format!("{}{}", if is_wsl { "/mnt" } else { "" }, posix_form(&slashed))
            }
            // One backslash starts at the root of the present drive.
            _ if text.starts_with('\\') && !text.starts_with(r"\\") => format!("{}{slashed}", self.drive()),
            _ => return word.with_text(&slashed),
        };
        // Windows ignores case, so the project and the home folder must be recognised in any case.
        let surroundings = self.places.surroundings;
        let converted = [&surroundings.project, &surroundings.home].into_iter().find_map(|folder| {
            let (start, rest) = path.split_at_checked(folder.len())?;
            start.eq_ignore_ascii_case(folder).then(|| format!("{folder}{rest}"))
        });
        word.with_text(&converted.unwrap_or(path))
    }

    /// The root of the drive that holds the present folder. It is empty where there are no drives.
    pub(crate) fn drive(&self) -> &str {
        drive_of(&self.state.cwd)
    }

    pub(super) fn windows_variable(&self, name: &str) -> Value {
        let name = name.to_ascii_uppercase();
        let in_home = |folder: &str| Value::known(&format!("{}/{folder}", self.variable("HOME").text));
        match name.as_str() {
            _ if self.state.variables.contains_key(name.as_str()) => self.variable(&name),
            "WINDIR" | "SYSTEMROOT" => Value::known(r"C:\Windows"),
            "SYSTEMDRIVE" => Value::known("C:"),
            "PROGRAMFILES" | "PROGRAMW6432" => Value::known(r"C:\Program Files"),
            "PROGRAMFILES(X86)" => Value::known(r"C:\Program Files (x86)"),
            "PROGRAMDATA" | "ALLUSERSPROFILE" => Value::known(r"C:\ProgramData"),
            "PUBLIC" => Value::known(r"C:\Users\Public"),
            "APPDATA" => in_home("AppData/Roaming"),
            "LOCALAPPDATA" => in_home("AppData/Local"),
            "ONEDRIVE" => in_home("OneDrive"),
            "PROFILE" => in_home("Documents/PowerShell/profile.ps1"),
            "HOMEDRIVE" => Value::default(),
            "HOMEPATH" => self.variable("HOME"),
            "USERNAME" => self.variable("USER"),
            "CD" => self.variable("PWD"),
            _ => self.variable(&name),
        }
    }

    /// Changes folder. If the folder is missing and the commands after it `run_anyway`, they run where they were.
    pub(super) fn enter_windows_folder(&mut self, folder: &Value, runs_anyway: bool) {
        let target = normalize(&self.absolute(&folder.text));
        // If we cannot see the drive, we cannot tell whether the folder is missing.
        let is_seen =
            !target.contains(HOLE) && self.places.world.kind(&format!("{}/", drive_of(&target))).is_some();
        let (_, branches) =
            self.branches_after(|analysis| analysis.invoke(&[Value::known("cd"), folder.clone()]));
        let is_missing = |branch: &&crate::analysis::Branch| {
            branch.flow.status == Status::Failure && branch.flow.unlikely_turns == self.flow.unlikely_turns
        };
        if let Some(failed) = branches.iter().find(is_missing).filter(|_| runs_anyway && is_seen) {
            self.enter(failed.clone());
        }
    }
}

fn drive_of(path: &str) -> &str {
    let start = if path.starts_with("/mnt/") { "/mnt".len() } else { 0 };
    match path.as_bytes()[start..] {
        [b'/', letter] | [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => &path[..start + 2],
        _ => "",
    }
}
