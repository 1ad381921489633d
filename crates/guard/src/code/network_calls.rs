//! Library calls that send data over the network.

use super::item::{Item, Kind, field};
use super::reader::Reader;
use crate::analysis::host_of;
use crate::effect::Change;
use crate::programs::note_delete_request;
use crate::value::{HOLE, Value};
use crate::wildcard::{has_word, matches_any};

impl Reader<'_, '_> {
    /// An HTTP request. Returns its response.
    pub(super) fn request(&mut self, callee: &Item, arguments: &[Item]) -> Item {
        if let Some(request) = arguments.first()
            && let Kind::Connection(host) = &request.kind
        {
            self.send(&arguments[1..], host);
            return request.clone();
        }
        let host = address_in(arguments);
        self.send(arguments, &host);
        let in_name =
            callee.name.rsplit('.').next().filter(|name| matches_any("post put patch delete", name));
        let method = field(arguments, "method").map(|field| field.value.text.as_str()).or(in_name);
        self.analysis.request(&host, method, field(arguments, "data").is_some());
        let deletes = callee.name.ends_with(".delete")
            || field(arguments, "method")
                .is_some_and(|field| field.value.text.eq_ignore_ascii_case("DELETE"));
        if let Some(url) = arguments.first().filter(|_| deletes && self.analysis.written_file.is_none()) {
            note_delete_request(self.analysis, &url.value.text);
        }
        if let Some(file) = arguments.get(1).filter(|_| matches_any("*urlretrieve getstore", &callee.name)) {
            self.analysis.write(&file.value, &Value::downloaded(&host), Change::Replace);
        }
        Item { kind: Kind::Connection(host.as_str().into()), ..Value::downloaded(&host).into() }
    }

    pub(super) fn send(&mut self, arguments: &[Item], host: &str) {
        for argument in arguments.iter().take(64) {
            match argument.key.as_str() {
                "cert" | "key" | "ca" | "agent" | "context" => {}
                key if has_word("headers auth* *token* *key* *secret* password", key) => {
                    self.analysis.send(&argument.value.to_unknown(), host, true);
                }
                _ if !argument.members.is_empty()
                    && self.analysis.spend(10)
                    && argument
                        .members
                        .iter()
                        .all(|member| member.members.iter().all(|inner| inner.members.is_empty())) =>
                {
                    self.send(&argument.members, host);
                }
                _ => self.analysis.send_fields(&argument.value, host),
            }
        }
    }
}

/// The host that a call's arguments name, or a hole if they name none.
pub(super) fn address_in(arguments: &[Item]) -> String {
    let all = arguments
        .iter()
        .take(3)
        .flat_map(|argument| std::iter::once(argument).chain(argument.members.iter().take(8)));
    let mut texts = all
        .filter(|item| matches_any("url host hostname PeerAddr", &item.key) || item.key.is_empty())
        .map(|item| item.value.text.as_str());
    texts
        .find(|text| text.contains(['.', ':']) && !text.starts_with('/') || *text == "localhost")
        .map_or_else(|| HOLE.to_string(), host_of)
}
