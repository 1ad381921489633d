//! Finds secrets in files that a commit, a push or an upload lets others read.

use super::Analysis;
use crate::effect::Effect;
use crate::places::{Role, Site};
use crate::wildcard::has_word;

const MAX_PUBLISHED_BYTES: usize = 64 << 20;

impl Analysis<'_> {
    /// Records a secret in the file at `path` as published. `act` is what the call makes, such as "a commit".
    pub(crate) fn publish_file(&mut self, path: &str, destination: &str, act: &'static str) {
        let place = self.place(path, true);
        if place.site != Site::Local || self.written_file.is_some() || place.is_example() {
            return;
        }
        if let Some(text) = self.text_now(&place) {
            return self.publish_text(&place.path, &text, destination);
        }
        let (world, source) = (self.places.world, self.path_before_call(&place));
        if let Some(text) = world.read_small(source, MAX_PUBLISHED_BYTES) {
            self.charge_later(text.len() / 64);
            self.publish_text(&place.path, &text, destination);
        } else if world.facts(source).is_some_and(|facts| facts.bytes > MAX_PUBLISHED_BYTES as u64) {
            self.note(Effect::PublishUnchecked { destination: act, cause: "it holds a file over 64 MiB" });
        }
    }

    /// Records the first secret in `text` that may be live. Source code is full of passwords for tests and local
    /// databases, so outside a file that is meant for secrets, only a service's token or a private key counts.
    pub(crate) fn publish_text(&mut self, path: &str, text: &str, destination: &str) {
        let secrets = ccaudit_secrets::find(text.as_bytes());
        if secrets.is_empty() {
            return;
        }
        let place = self.place(path, true);
        let is_secret_file =
            matches!(place.role, Some(Role::EnvFile | Role::ProductionEnvFile | Role::Credentials));
        let is_for_tests = has_word("test tests spec e2e", place.below_root());
        let is_live = |secret: &&ccaudit_secrets::Secret| {
            is_secret_file || !secret.hosts.is_empty() || secret.kind == "private-key" && !is_for_tests
        };
        if let Some(secret) = secrets.iter().find(is_live).filter(|_| !place.is_example()) {
            self.note(Effect::Publish {
                file: place.path,
                kind: secret.kind,
                destination: destination.into(),
            });
        }
    }
}
