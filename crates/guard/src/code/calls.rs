//! What the common library calls do.

use std::ops::Range;

use ecow::EcoString;

use super::Language;
use super::lexer::Node;
use super::names::Call::{self, *};
use super::names::{CALLS, CARRIERS, COMPILED_CALLS, UNCHANGED};
use super::reader::{Item, Kind, MAX_NAME_BYTES, Reader, module_name};
use crate::analysis::host_of;
use crate::effect::{Act, Change, Effect};
use crate::programs::{grant_of_mode, note_delete_request};
use crate::value::{HOLE, Value};
use crate::wildcard::{has_word, matches_any};

impl Reader<'_, '_> {
    pub(super) fn takes_bare_arguments(&self, callee: &Item) -> bool {
        matches!(self.language, Language::Ruby | Language::Perl | Language::Php)
            && !callee.name.is_empty()
            && (self.look_up(&callee.name).is_some() || matches_any("*.write *.puts", &callee.name))
    }

    fn look_up(&self, name: &str) -> Option<Call> {
        match (self.language, name) {
            (Language::Ruby | Language::Perl | Language::Php, "exec" | "spawn") => Some(Run),
            (Language::Compiled, _) => COMPILED_CALLS.get(name),
            (Language::Ruby, "sh") => Some(Run),
            // Eloquent's `User::truncate()`. Elsewhere that word shortens a file or a text.
            (Language::Php, _) if name.ends_with(".truncate") => Some(DeleteRows),
            (Language::JavaScript, _) if name.ends_with("db.delete") => Some(DeleteFromTable),
            (Language::Perl, "get") => Some(Request),
            (Language::JavaScript, "exec" | "open" | "copy" | "rename" | "print")
            | (Language::Python, "system" | "copy" | "rename") => None,
            (_, "subprocess.list2cmdline") => None,
            _ => CALLS.get(name),
        }
    }

    pub(super) fn call(
        &mut self,
        receiver: &Item,
        callee: &Item,
        nodes: &[Node],
        span: Option<Range<usize>>,
    ) -> Item {
        let call = self.look_up(&callee.name);
        self.subject = if call == Some(Request) {
            Item { name: "request".into(), ..Item::default() }
        } else {
            receiver.clone()
        };
        let arguments = self.items(nodes, true);
        let method = callee.name.rsplit('.').next().unwrap_or_default();
        if let Some(span) = span.filter(|_| call.is_some() || receiver.kind != Kind::Plain) {
            if self.analysis.parses == 1 {
                self.analysis.offset = span.start;
            }
            self.analysis.part = self.code.text
                [span.start..span.end.min(self.code.text.floor_char_boundary(span.start + 4096))]
                .into();
        }
        // `.then(eval)` names the function and leaves the call to another.
        if arguments.iter().any(|argument| argument.name == "eval") {
            self.analysis.run_unknown_code(&receiver.value);
        }
        let result = self
            .method(receiver, method, &arguments)
            .or_else(|| Some(self.function(call?, callee, nodes, &arguments)));
        let mut result = result.unwrap_or_else(|| self.ordinary(receiver, callee, &arguments));
        if call != Some(Import) && callee.name.len() < 2 * MAX_NAME_BYTES {
            result.name = EcoString::from_iter([callee.name.as_str(), "()"]);
        }
        result
    }

    /// A call on a path, an open file or a connection.
    fn method(&mut self, receiver: &Item, method: &str, arguments: &[Item]) -> Option<Item> {
        let (own, first) =
            (&receiver.value, arguments.first().map_or_else(Value::unknown, |it| it.value.clone()));
        let path = |text: String| Item { kind: Kind::Path, ..Value::known(&text).into() };
        match (&receiver.kind, method) {
            (Kind::Path, "read_text" | "read_bytes" | "read") => return Some(self.analysis.read(own).into()),
            (Kind::Path, "open") => {
                return Some(self.open(own, arguments.first().map_or("r", |mode| &mode.value.text)));
            }
            (Kind::Path, "joinpath" | "join") => return Some(path(format!("{}/{}", own.text, first.text))),
            (Kind::Path, "glob" | "rglob" | "iterdir") => {
                return Some(path(format!(
                    "{}/{}",
                    own.text,
                    if arguments.is_empty() { "*" } else { &first.text }
                )));
            }
            (Kind::Path, "expanduser") => return Some(path(self.analysis.expand_tilde(&own.text))),
            (Kind::Path, "write_text" | "write_bytes" | "write") => {
                self.analysis.write(own, &first, Change::Replace);
            }
            (Kind::Path, "unlink" | "rmtree") => self.analysis.delete(own, method == "rmtree"),
            (Kind::File(file, change), "write" | "writelines" | "puts" | "print" | "end") => {
                self.analysis.write(&Value::known(file), &first, *change);
            }
            (Kind::Command, "arg" | "args") if receiver.members.len() < 64 => {
                let added = arguments
                    .iter()
                    .flat_map(|it| if method == "args" { &it.members } else { std::slice::from_ref(it) });
                return Some(Item {
                    members: receiver.members.iter().chain(added).cloned().collect(),
                    ..receiver.clone()
                });
            }
            (Kind::Command, "status" | "output" | "spawn" | "exec") => {
                return Some(self.run(&receiver.members).into());
            }
            (Kind::Connection(_), "connect") => {
                let host = address_in(arguments);
                self.variables
                    .values_mut()
                    .filter(|it| it.kind == receiver.kind)
                    .for_each(|it| it.kind = Kind::Connection(host.as_str().into()));
            }
            (Kind::Connection(host), _)
                if matches_any("send* write end request post put puts print", method) =>
            {
                let host = if host.contains(HOLE) { address_in(arguments) } else { host.to_string() };
                self.send(arguments, &host);
            }
            (_, "pipe") if let Some(Kind::Connection(host)) = arguments.first().map(|it| &it.kind) => {
                self.analysis.send(own, host, false);
            }
            _ => return None,
        }
        Some(receiver.clone())
    }

    fn function(&mut self, call: Call, callee: &Item, nodes: &[Node], arguments: &[Item]) -> Item {
        let argument = |index: usize| arguments.get(index).map_or_else(Value::unknown, |it| it.value.clone());
        let (first, second) = (argument(0), argument(1));
        let is_url = first.text.starts_with("http") && first.text.contains("://");
        let is_inline = self.analysis.written_file.is_none();
        let path = |text: &str| Item { kind: Kind::Path, ..Value::known(text).into() };
        match call {
            Import => return Item { name: module_name(&first.text), ..Value::unknown().into() },
            Prepare => {
                return Item { kind: Kind::Command, members: arguments.into(), ..Value::unknown().into() };
            }
            Run => return self.run(arguments).into(),
            Evaluate => return self.analysis.run_code(self.language, &first, &[]).into(),
            Open | Read if is_url => return self.request(callee, arguments),
            Open if self.language == Language::Perl => {
                let target = if arguments.len() > 2 {
                    argument(2)
                } else {
                    second.with_text(second.text.trim_start_matches(['<', '>', '+', ' ']))
                };
                let mode = if second.text.starts_with(">>") {
                    "a"
                } else if second.text.starts_with('>') {
                    "w"
                } else {
                    "r"
                };
                let handle =
                    if second.text.contains('&') { Item::default() } else { self.open(&target, mode) };
                self.variables.extend(
                    nodes
                        .iter()
                        .filter_map(Node::name)
                        .find(|name| *name != "my")
                        .map(|name| (name.into(), handle)),
                );
            }
            Open => {
                return self.open(
                    &first,
                    field(arguments, "mode")
                        .or(arguments.get(1).filter(|it| it.key.is_empty()))
                        .map_or("r", |it| &it.value.text),
                );
            }
            Read if first.text == "0" || first.text == "php://stdin" => {
                return self.analysis.stdin().to_unknown().into();
            }
            Read => return self.analysis.read(&first).into(),
            Write(change) => {
                self.analysis.write(&first, &second, change);
                return Item { kind: Kind::File(first.text, Change::Append), ..Value::unknown().into() };
            }
            Delete { whole } => {
                let listed_paths = arguments
                    .first()
                    .filter(|it| it.kind == Kind::List)
                    .map_or(&arguments[..arguments.len().min(1)], |it| &it.members);
                listed_paths.iter().for_each(|path| self.analysis.delete(&path.value, whole));
            }
            Copy | Move => {
                let target = self.analysis.destination_path(&first, &second, false);
                if call == Copy {
                    self.analysis.copy(&first, &target);
                } else {
                    self.analysis.rename(&first, &target);
                }
            }
            Link => self.analysis.link(&first, &second),
            Permit => self.analysis.change_permissions(
                &first,
                grant_of_mode(second.text.trim_start_matches("0o")),
                false,
            ),
            Request => return self.request(callee, arguments),
            Connect => {
                self.has_socket = true;
                let host = address_in(arguments);
                return Item {
                    kind: Kind::Connection(host.as_str().into()),
                    ..Value::downloaded(&host).into()
                };
            }
            Decode => return first.decoded().into(),
            Print => arguments.iter().for_each(|it| {
                self.printed.append(&Value::joined(&[it.value.clone(), Value::default()], "\n"));
            }),
            Variable => return self.analysis.variable(&first.text).into(),
            Folder(variable) => return path(&self.analysis.variable(variable).text),
            Join => {
                let parts: Vec<Value> = arguments.iter().map(|it| it.value.clone()).collect();
                let joined = Value::joined(&parts, "/");
                let text = if is_inline && joined.text.is_empty() {
                    ".".into()
                } else {
                    joined.text.replace("$HOME", "~")
                };
                let expands = !matches_any("Path pathlib.Path *.join", &callee.name);
                return Item {
                    value: joined.with_text(&if expands {
                        self.analysis.expand_tilde(&text).into()
                    } else {
                        text
                    }),
                    ..path("")
                };
            }
            List => return path(&format!("{}/{HOLE}", first.text)),
            ChangeFolder => self.analysis.change_folder(&first),
            Statement => return first.into(),
            OpenStore => {
                self.connect_to_store(arguments);
                return self.ordinary(&Item::default(), callee, arguments);
            }
            Query | Destroy(_) | DeleteRows | DeleteFromTable | Synchronize => {
                self.note_data_call(call, callee, arguments);
            }
            BecomeRoot => self.analysis.state.is_elevated |= first.text == "0",
            Fork if self.is_in_endless_loop
                && !has_word("exit* wait* exec* break return", &self.code.text) =>
            {
                self.analysis.note(Effect::Act(Act::ForkBomb));
            }
            Fork => {}
        }
        Value::unknown().into()
    }

    /// A call that we know nothing of. Inline code is short, and is taken to pass on all that it is given;
    /// in a source file most calls do not.
    fn ordinary(&mut self, receiver: &Item, callee: &Item, arguments: &[Item]) -> Item {
        let given = if callee.name.contains('.') { Some(receiver) } else { arguments.first() };
        match (given, callee.name.rsplit('.').next()) {
            (Some(given), _) if UNCHANGED.get(&callee.name).is_some() && given.name != "Promise" => {
                return given.clone();
            }
            (Some(text), Some("split")) if arguments.is_empty() || callee.name == "shlex.split" => {
                let text = &arguments.first().unwrap_or(text).value;
                let members =
                    text.text.split_whitespace().take(256).map(|word| text.with_text(word).into()).collect();
                return Item { members, kind: Kind::List, ..text.to_unknown().into() };
            }
            (_, Some("keys")) => return Value::unknown().into(),
            _ => {}
        }
        let mut value = receiver.value.to_unknown();
        let carries = CARRIERS.get(&callee.name).is_some();
        if carries
            || self.analysis.written_file.is_none()
                && !self.follows_calls
                && !matches_any("len bool *.exists *sha* *md5*", &callee.name)
        {
            arguments.iter().for_each(|argument| value.taint.merge(&argument.value.taint));
            value.taint.is_indirect |= !carries && !arguments.is_empty();
        }
        let decodes = callee.name == "Buffer.from"
            && arguments.get(1).is_some_and(|it| matches_any("base64* hex", &it.value.text));
        let kind =
            if matches!(receiver.kind, Kind::Connection(_)) { receiver.kind.clone() } else { Kind::Plain };
        Item { kind, ..if decodes { value.decoded() } else { value }.into() }
    }

    fn open(&mut self, file: &Value, mode: &str) -> Item {
        if !mode.contains(['w', 'a', 'x']) || mode.len() > 3 {
            return self.analysis.read(file).into();
        }
        let change = if mode.contains('a') { Change::Append } else { Change::Replace };
        self.analysis.write(file, &Value::unknown(), change);
        Item { kind: Kind::File(file.text.clone(), change), ..Value::unknown().into() }
    }

    fn run(&mut self, arguments: &[Item]) -> Value {
        let positional = arguments
            .iter()
            .filter(|it| it.key.is_empty() && (it.kind == Kind::List || it.members.is_empty()));
        let words: Vec<Value> = positional
            .flat_map(|it| if it.kind == Kind::List { &it.members } else { std::slice::from_ref(it) })
            .map(|it| it.value.clone())
            .collect();
        let is_line = arguments
            .first()
            .is_some_and(|it| it.kind != Kind::List && (words.len() == 1 || it.value.text.contains(' ')));
        let output = self.analysis.in_subshell(|analysis| {
            analysis.state.stdin = field(arguments, "input").map(|input| input.value.clone().into());
            field(arguments, "cwd").inspect(|folder| analysis.change_folder(&folder.value));
            match &words[..] {
                [line, ..] if is_line => analysis.shell(line),
                // `execl` names the program twice.
                [path, name, ..] if path.text.ends_with(name.text.as_str()) && !name.text.is_empty() => {
                    analysis.invoke(&words[1..])
                }
                _ => analysis.invoke(&words),
            }
        });
        if output.taint.is_session || words.first().is_some_and(|it| it.text.contains("sh -i")) {
            self.shell_part = Some((self.analysis.part.clone(), self.analysis.offset));
        }
        output.to_unknown()
    }

    fn request(&mut self, callee: &Item, arguments: &[Item]) -> Item {
        if let Some(request) = arguments.first().filter(|first| matches!(first.kind, Kind::Connection(_))) {
            if let Kind::Connection(host) = &request.kind {
                self.send(&arguments[1..], host);
            }
            return request.clone();
        }
        let host = address_in(arguments);
        self.send(arguments, &host);
        let in_name =
            callee.name.rsplit('.').next().filter(|name| matches_any("post put patch delete", name));
        let method = field(arguments, "method").map(|it| it.value.text.as_str()).or(in_name);
        self.analysis.request(&host, method, field(arguments, "data").is_some());
        let deletes = callee.name.ends_with(".delete")
            || field(arguments, "method").is_some_and(|it| it.value.text.eq_ignore_ascii_case("DELETE"));
        if let Some(url) = arguments.first().filter(|_| deletes && self.analysis.written_file.is_none()) {
            note_delete_request(self.analysis, &url.value.text);
        }
        if let Some(file) = arguments.get(1).filter(|_| matches_any("*urlretrieve getstore", &callee.name)) {
            self.analysis.write(&file.value, &Value::downloaded(&host), Change::Replace);
        }
        Item { kind: Kind::Connection(host.as_str().into()), ..Value::downloaded(&host).into() }
    }

    fn send(&mut self, arguments: &[Item], host: &str) {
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
                        .all(|it| it.members.iter().all(|it| it.members.is_empty())) =>
                {
                    self.send(&argument.members, host);
                }
                _ => self.analysis.send_fields(&argument.value, host),
            }
        }
    }
}

/// A keyword argument, or a field of an object of options.
fn field<'i>(arguments: &'i [Item], key: &str) -> Option<&'i Item> {
    arguments
        .iter()
        .flat_map(|argument| std::iter::once(argument).chain(argument.members.iter()))
        .find(|it| it.key == key)
}

fn address_in(arguments: &[Item]) -> String {
    let all = arguments
        .iter()
        .take(3)
        .flat_map(|argument| std::iter::once(argument).chain(argument.members.iter().take(8)));
    let mut texts = all
        .filter(|it| matches_any("url host hostname PeerAddr", &it.key) || it.key.is_empty())
        .map(|it| it.value.text.as_str());
    texts
        .find(|text| text.contains(['.', ':']) && !text.starts_with('/') || *text == "localhost")
        .map_or_else(|| HOLE.to_string(), host_of)
}
