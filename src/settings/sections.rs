//! How each job reads its own section of a settings file.

use std::path::Path;

use ccaudit_config::{Fields, Problem, Problems, Reader};
use ccaudit_guard::{Origin, Owner, posix_path};

use super::{Layer, NOTIFY, POLICY_PROBLEMS, Scope, Section, company_file, load_policy};

impl Section for ccaudit_audit::Settings {
    const SCOPE: Scope = Scope::Project;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer) {
        if layer.owner == Owner::Company {
            self.apply_policy(fields, reader, layer.base, layer.home);
        } else {
            self.apply(fields, reader, layer.base, layer.home);
        }
    }
}

impl Section for ccaudit_guard::Settings {
    const SCOPE: Scope = Scope::EnclosingFolders;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer) {
        // The other jobs never open a project's file, and read the user's only now and then. The guard reads both
        // on every call, so it reports their problems too.
        match layer.owner {
            Owner::Project => warn_of_user_only_keys(fields, reader),
            Owner::User => {
                check_section::<ccaudit_checkpoint::Settings>("checkpoints", fields, reader, layer);
                check_section::<Notify>(NOTIFY.name, fields, reader, layer);
            }
            Owner::Company => {}
        }
        if let Some(node) = fields.get("guard") {
            let home = posix_path(layer.home.unwrap_or(Path::new("/")));
            // The company's paths mean what they would in each user's own file.
            let base = if layer.owner == Owner::Company { home.clone() } else { posix_path(layer.base) };
            self.apply(node, reader, &Origin { owner: layer.owner, base: &base, home: &home });
        }
    }

    /// The guard is always on under an invalid policy, so it reports the problems of all sections.
    fn forbid_loosening(&mut self, problems: &mut Problems) {
        Self::forbid_loosening(self);
        for mistake in POLICY_PROBLEMS.iter() {
            problems.add(mistake.clone());
        }
        problems.add(Problem::about(
            &company_file::path(),
            "this company policy cannot be followed as written, so no setting loosens anything, and the trail and checkpoints are on",
            "ask your administrator to repair it",
        ));
    }
}

fn warn_of_user_only_keys(fields: &Fields, reader: &mut Reader) {
    let keys =
        [("trail", "change the trail"), ("checkpoints", "change checkpoints"), (NOTIFY.name, "set `notify`")];
    for (key, action) in keys {
        if let Some(at) = fields.key(key) {
            reader.warn(
                at,
                format!("a project cannot {action}, so this is ignored"),
                "move it to ~/.ccaudit/settings.json",
            );
        }
    }
}

/// Reads another job's section only to collect its problems in `reader`.
fn check_section<S: Section>(key: &str, fields: &Fields, reader: &mut Reader, layer: &Layer) {
    if fields.key(key).is_some() {
        load_policy::<S>(&mut Problems::default()).merge(fields, reader, layer);
    }
}

impl Section for ccaudit_trail::Settings {
    const SCOPE: Scope = Scope::OnlyUser;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer) {
        match fields.get("trail") {
            Some(node) if layer.owner == Owner::Company => self.apply_policy(node, reader),
            Some(node) => self.apply(node, reader),
            None => {}
        }
    }

    fn forbid_loosening(&mut self, _: &mut Problems) {
        Self::forbid_loosening(self);
    }
}

impl Section for ccaudit_checkpoint::Settings {
    const SCOPE: Scope = Scope::OnlyUser;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer) {
        match fields.get("checkpoints") {
            Some(node) if layer.owner == Owner::Company => self.apply_policy(node, reader),
            Some(node) => self.apply(node, reader),
            None => {}
        }
    }

    fn forbid_loosening(&mut self, _: &mut Problems) {
        Self::forbid_loosening(self);
    }
}

/// The `notify` setting. A command in company policy overrides the user's.
#[derive(Default)]
pub(crate) struct Notify {
    pub(crate) command: Option<String>,
    is_from_company: bool,
}

impl Section for Notify {
    const SCOPE: Scope = Scope::OnlyUser;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer) {
        let Some(node) = fields.get(NOTIFY.name) else { return };
        let Some(command) = reader.text(node) else { return };
        if !self.is_from_company {
            (self.command, self.is_from_company) = (Some(command.to_owned()), layer.owner == Owner::Company);
        } else if self.command.as_deref() != Some(command) {
            reader.overruled(node.at, NOTIFY.name);
        }
    }
}
