//! Tools that send text or files off the machine.

use super::literal_secrets;
use crate::analysis::{Analysis, host_of};
use crate::effect::Effect;
use crate::limits::{Limit, MAX_CONTENT_BYTES};
use crate::value::{Secret, Value};
use crate::wildcard::matches_any;
use crate::world::FileKind;

/// Files that hold no text to search, and are often larger than the limit.
const MEDIA: &str = "*.png *.jpg *.jpeg *.gif *.webp *.avif *.ico *.mp4 *.mov *.webm *.mp3 *.wav *.pdf *.woff *.woff2 \
    *.ttf *.otf";

impl Analysis<'_> {
    /// Records the secrets in `texts` as sent. `destination` is a URL, or the name of a tool or a service.
    pub(super) fn send_texts<'t>(&mut self, destination: &str, texts: impl IntoIterator<Item = &'t String>) {
        self.part = destination.into();
        let host = host_or_service(destination);
        for text in texts {
            self.send_text(text, &host);
        }
        if let Some(path) = destination.strip_prefix("file://") {
            self.show_file(path);
        }
    }

    /// Records the secrets in a file as sent. No other hook sees the file's content, so it is read here.
    pub(super) fn upload(&mut self, path: &str, service: &str) {
        self.part = path.into();
        let (path, host) = (self.expand_tilde(path), host_or_service(service));
        let by_its_role = self.read_tree(&Value::known(&path));
        self.send(&by_its_role, &host, false);

        let file = self.place(&path, true).path;
        let world = self.places.world;
        if world.kind(&file) != Some(FileKind::File) || matches_any(MEDIA, &file.to_ascii_lowercase()) {
            return;
        }
        match world.read(&file) {
            Some(text) if self.spend(text.len() / 16) => self.send_text(&text, &host),
            _ => self.note(Effect::Exceed(Limit::Size)),
        }
    }

    fn send_text(&mut self, text: &str, host: &str) {
        self.send(&Value::known(&text[..text.floor_char_boundary(MAX_CONTENT_BYTES)]), host, false);
        if text.len() > MAX_CONTENT_BYTES {
            return self.note(Effect::Exceed(Limit::Size));
        }
        // A secret of no known service may be meant for this one, which earns only a warning.
        for secret in
            literal_secrets(text).filter(|secret| matches!(secret, Secret::Literal { hosts: [], .. }))
        {
            self.note(Effect::Expose(secret));
        }
    }
}

fn host_or_service(destination: &str) -> String {
    if destination.contains("://") { host_of(destination) } else { destination.to_ascii_lowercase() }
}
