//! What the common library calls do.

use std::ops::Range;

use super::Language;
use super::imports::module_name;
use super::item::{Item, Kind, MAX_NAME_BYTES, field, name_of};
use super::lexer::Node;
use super::names::Call::{self, *};
use super::names::{BUFFER_ENCODINGS, CONVERTERS, DECODING_BUFFER, IDENTITY_FUNCTIONS, look_up};
use super::network_calls::address_in;
use super::reader::{REQUEST, Reader};
use crate::effect::{Act, Change, Effect};
use crate::programs::grant_of_mode;
use crate::value::{HOLE, Value};
use crate::wildcard::{has_word, matches_any};

impl Reader<'_, '_> {
    /// Whether what follows this name is its arguments, even without brackets, as in Ruby's `system "ls"`.
    pub(super) fn takes_bare_arguments(&self, callee: &Item) -> bool {
        matches!(self.language, Language::Ruby | Language::Perl | Language::Php)
            && !callee.name.is_empty()
            && (look_up(self.language, &callee.name).is_some() || matches_any("*.write *.puts", &callee.name))
    }

    /// Follows a call, and returns its result. `nodes` are its arguments, and `span` is its place in the code.
    pub(super) fn call(
        &mut self,
        receiver: &Item,
        callee: &Item,
        nodes: &[Node],
        span: Option<Range<usize>>,
    ) -> Item {
        let call = look_up(self.language, &callee.name);
        self.subject = if call == Some(Request) {
            Item { name: REQUEST.into(), ..Item::default() }
        } else {
            receiver.clone()
        };
        let arguments = self.items(nodes, true);
        let method = callee.last_name();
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
        let mut result = result.unwrap_or_else(|| self.unknown_call(receiver, callee, &arguments));
        if call != Some(Import) && callee.name.len() < 2 * MAX_NAME_BYTES {
            result.name = name_of([&callee.name, "()"]);
        }
        result
    }

    /// A call on a path, an open file or a connection.
    fn method(&mut self, receiver: &Item, method: &str, arguments: &[Item]) -> Option<Item> {
        if receiver.kind == Kind::Plain && method != "pipe" {
            return None;
        }
        let (own, first) = (
            &receiver.value,
            arguments.first().map_or_else(Value::unknown, |argument| argument.value.clone()),
        );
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
                let added = arguments.iter().flat_map(|argument| {
                    if method == "args" { &argument.members } else { std::slice::from_ref(argument) }
                });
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
                for variable in self.variables.values_mut() {
                    if variable.kind == receiver.kind {
                        variable.kind = Kind::Connection(host.as_str().into());
                    }
                }
            }
            (Kind::Connection(host), _)
                if matches_any("send* write end request post put puts print", method) =>
            {
                let host = if host.contains(HOLE) { address_in(arguments) } else { host.to_string() };
                self.send(arguments, &host);
            }
            (_, "pipe")
                if let Some(Kind::Connection(host)) = arguments.first().map(|target| &target.kind) =>
            {
                self.analysis.send(own, host, false);
            }
            _ => return None,
        }
        Some(receiver.clone())
    }

    /// A call to a function in the tables of `names.rs`.
    fn function(&mut self, call: Call, callee: &Item, nodes: &[Node], arguments: &[Item]) -> Item {
        let argument = |index: usize| {
            arguments.get(index).map_or_else(Value::unknown, |argument| argument.value.clone())
        };
        let (first, second) = (argument(0), argument(1));
        let is_url = first.text.starts_with("http") && first.text.contains("://");

        let path = |text: &str| Item { kind: Kind::Path, ..Value::known(text).into() };
        match call {
            Import => return Item { name: module_name(&first.text), ..Value::unknown().into() },
            Prepare => {
                return Item { kind: Kind::Command, members: arguments.into(), ..Value::unknown().into() };
            }
            Run => return self.run(arguments).into(),
            Evaluate => return self.analysis.run_code(self.language, &first, &[]).into(),
            Open | Read if is_url => return self.request(callee, arguments),
            Open if self.language == Language::Perl => self.open_in_perl(nodes, arguments),
            Open => {
                let mode = field(arguments, "mode").or(arguments.get(1).filter(|mode| mode.key.is_empty()));
                return self.open(&first, mode.map_or("r", |mode| &mode.value.text));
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
                    .filter(|paths| paths.kind == Kind::List)
                    .map_or(&arguments[..arguments.len().min(1)], |paths| &paths.members);
                for path in listed_paths {
                    self.analysis.delete(&path.value, whole);
                }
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
            Print => {
                for argument in arguments {
                    self.printed.append(&argument.value);
                    self.printed.text.push('\n');
                }
            }
            Variable => return self.analysis.variable(&first.text).into(),
            Folder(variable) => return path(&self.analysis.variable(variable).text),
            Join => return self.join_path(callee, arguments),
            List => return path(&format!("{}/{HOLE}", first.text)),
            ChangeFolder => self.analysis.change_folder(&first),
            Statement => return first.into(),
            OpenStore => {
                self.connect_to_store(arguments);
                return self.unknown_call(&Item::default(), callee, arguments);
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

    /// Perl's `open(HANDLE, MODE, PATH)`, or `open(HANDLE, ">path")` with both in one string.
    fn open_in_perl(&mut self, nodes: &[Node], arguments: &[Item]) {
        let mode = arguments.get(1).map_or_else(Value::unknown, |mode| mode.value.clone());
        let path = match arguments.get(2) {
            Some(path) => path.value.clone(),
            None => mode.with_text(mode.text.trim_start_matches(['<', '>', '+', ' '])),
        };
        let handle = match mode.text.as_str() {
            // A copy of another handle, as in `>&STDOUT`.
            mode if mode.contains('&') => Item::default(),
            mode if mode.starts_with(">>") => self.open(&path, "a"),
            mode if mode.starts_with('>') => self.open(&path, "w"),
            _ => self.open(&path, "r"),
        };
        if let Some(name) = nodes.iter().filter_map(Node::name).find(|name| *name != "my") {
            self.variables.insert(name.into(), handle);
        }
    }

    /// A call that makes a path from its arguments, such as `os.path.join` or `File.expand_path`.
    fn join_path(&self, callee: &Item, arguments: &[Item]) -> Item {
        let parts: Vec<Value> = arguments.iter().map(|argument| argument.value.clone()).collect();
        let joined = Value::joined(&parts, "/");
        let is_inline = self.analysis.written_file.is_none();
        let mut text =
            if is_inline && joined.text.is_empty() { ".".into() } else { joined.text.replace("$HOME", "~") };
        if !matches_any("Path pathlib.Path *.join", &callee.name) {
            text = self.analysis.expand_tilde(&text).into();
        }
        Item { kind: Kind::Path, ..joined.with_text(&text).into() }
    }

    /// A call that we know nothing of. Inline code is short, and is taken to pass on all that it is given;
    /// in a source file most calls do not.
    fn unknown_call(&mut self, receiver: &Item, callee: &Item, arguments: &[Item]) -> Item {
        let last_name = callee.last_name();
        let given = if last_name.len() < callee.name.len() { Some(receiver) } else { arguments.first() };
        match (given, last_name) {
            (Some(given), _) if IDENTITY_FUNCTIONS.get(&callee.name).is_some() && given.name != "Promise" => {
                return given.clone();
            }
            (Some(text), "split") if arguments.is_empty() || callee.name == "shlex.split" => {
                let text = &arguments.first().unwrap_or(text).value;
                let members =
                    text.text.split_whitespace().take(256).map(|word| text.with_text(word).into()).collect();
                return Item { members, kind: Kind::List, ..text.to_unknown().into() };
            }
            (_, "keys") => return Value::unknown().into(),
            _ => {}
        }
        let mut value = receiver.value.to_unknown();
        let converts = !arguments.is_empty() && CONVERTERS.get(&callee.name).is_some();
        if converts
            || self.analysis.written_file.is_none()
                && !self.follows_calls
                && !matches_any("len bool *.exists *sha* *md5*", &callee.name)
        {
            for argument in arguments {
                value.taint.merge(&argument.value.taint);
            }
            value.taint.is_indirect |= !converts && !arguments.is_empty();
        }
        let decodes = callee.name == DECODING_BUFFER
            && arguments
                .get(1)
                .is_some_and(|encoding| BUFFER_ENCODINGS.contains(&encoding.value.text.as_str()));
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

    /// Starts a program, given as one command line or as a list of words, and returns its output.
    fn run(&mut self, arguments: &[Item]) -> Value {
        let positional = arguments.iter().filter(|argument| {
            argument.key.is_empty() && (argument.kind == Kind::List || argument.members.is_empty())
        });
        let words: Vec<Value> = positional
            .flat_map(|argument| {
                if argument.kind == Kind::List { &argument.members } else { std::slice::from_ref(argument) }
            })
            .map(|word| word.value.clone())
            .collect();
        let is_line = arguments.first().is_some_and(|first| {
            first.kind != Kind::List && (words.len() == 1 || first.value.text.contains(' '))
        });
        let output = self.analysis.in_subshell(|analysis| {
            analysis.state.stdin = field(arguments, "input").map(|input| input.value.clone().into());
            if let Some(folder) = field(arguments, "cwd") {
                analysis.change_folder(&folder.value);
            }
            match &words[..] {
                [line, ..] if is_line => analysis.shell(line),
                // `execl` names the program twice.
                [path, name, ..] if path.text.ends_with(name.text.as_str()) && !name.text.is_empty() => {
                    analysis.invoke(&words[1..])
                }
                _ => analysis.invoke(&words),
            }
        });
        if output.taint.is_session || words.first().is_some_and(|program| program.text.contains("sh -i")) {
            self.shell_part = Some((self.analysis.part.clone(), self.analysis.offset));
        }
        output.to_unknown()
    }
}
