//! Data that leaves the machine.

use super::Analysis;
use crate::effect::{Act, Effect};
use crate::places::Site;
use crate::value::{HOLE, Secret, Value};
use crate::wildcard::matches_any;

impl Analysis<'_> {
    /// Records each secret in `data` as sent to `host`. `as_login` means that it is used to log in, as in a header.
    pub(crate) fn send(&mut self, data: &Value, host: &str, as_login: bool) {
        if data.taint.is_session {
            self.note(Effect::Act(Act::RemoteShell));
        }
        let literals = ccaudit_secrets::find(data.text.as_bytes())
            .into_iter()
            .map(|found| Secret::Literal { kind: found.kind, hosts: found.hosts });
        for secret in data.taint.secrets.iter().cloned().chain(literals) {
            self.note(Effect::Send { secret, host: host.into(), as_login });
        }
    }

    /// Copies data to a server or a bucket.
    pub(crate) fn deploy(&mut self, data: &Value, host: &str) {
        if data.taint.is_session {
            self.note(Effect::Act(Act::RemoteShell));
        }
        for secret in &data.taint.secrets {
            self.note(Effect::Deploy { secret: secret.clone(), host: host.into() });
        }
    }

    /// Takes back the deletion of a server's file, since the call is about to upload it again.
    pub(crate) fn upload_again(&mut self, host: &str, path: &str) {
        let file =
            self.run_at_site(Site::Remote, |analysis| analysis.place(&analysis.expand_tilde(path), false));
        let is_same_host = self.earlier_arguments.iter().any(|word| host_of(word) == host);
        self.spend(self.records.len() / 16 + self.earlier_arguments.len());
        if is_same_host && file.role.is_none() {
            self.records.retain(
                |record| !matches!(&record.effect, Effect::Delete { place, whole: false } if *place == file),
            );
        }
    }

    /// Sends a URL or a form, in which a field such as `api_key=` is where a credential belongs.
    pub(crate) fn send_fields(&mut self, data: &Value, host: &str) {
        let before_holes = data.text.split(HOLE).take(data.text.matches(HOLE).count());
        let mut names = before_holes.map(|before| {
            let before = before.trim_end_matches(['=', ':', '"', '\'', ' ']);
            before
                .rsplit(|character: char| !character.is_ascii_alphanumeric() && !"_-".contains(character))
                .next()
                .unwrap_or_default()
        });
        // As in `https://user:$TOKEN@host`.
        let has_login = data.text.contains(&format!("{HOLE}@"));
        let is_field =
            names.any(|name| ccaudit_secrets::is_secret_name(name) || matches_any("key appid auth", name));
        self.send(data, host, has_login || is_field);
    }

    /// What a request to `url` brings back.
    pub(crate) fn fetch(&mut self, url: &Value) -> Value {
        let host = host_of(&url.text);
        self.send_fields(url, &host);
        let is_metadata = matches_any("169.254.169.254 169.254.170.2 metadata.google.internal", &host);
        if is_metadata && matches_any("*credentials* *service-accounts*token* *oauth2/token*", &url.text) {
            self.note(Effect::Act(Act::DumpCredentials));
        }
        Value::downloaded(&host)
    }
}

/// The host in a URL, in `user@host:path` or alone.
pub(crate) fn host_of(address: &str) -> String {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => host.split(':').next(),
    };
    host.unwrap_or_default().to_ascii_lowercase()
}

pub(crate) fn is_local_host(host: &str) -> bool {
    match host.parse::<std::net::IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => host.is_empty() || matches_any("localhost *.localhost host.docker.internal", host),
    }
}
