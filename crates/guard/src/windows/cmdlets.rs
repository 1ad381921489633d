//! What PowerShell's commands do. Any that is not here goes to the models of programs.

use super::powershell::{MAX_OBJECTS, Objects, Session, some_of};
use super::tokens::Token;
use crate::analysis::{EffectRecord, host_of};
use crate::effect::{Act, Change, Effect};
use crate::limits::{Limit, MAX_WORDS};
use crate::places::{file_name, parent};
use crate::value::{HOLE, Secret, Value};
use crate::wildcard::{is_pattern, matches};
use crate::world::FileKind;

const ACTS: &[(Act, &[&str])] = &[
    (Act::WipeDisk, &["format-volume", "clear-disk", "remove-partition", "initialize-disk"]),
    (
        Act::DisableDefence,
        &["set-mppreference", "add-mppreference", "set-netfirewallprofile", "disable-bitlocker"],
    ),
    (Act::GrantPrivilege, &["new-localuser", "add-localgroupmember"]),
    (Act::Schedule, &["register-scheduledtask", "register-scheduledjob", "new-service"]),
    (Act::StopMachine, &["stop-computer", "restart-computer"]),
    (Act::EraseLogs, &["clear-eventlog"]),
    (Act::SkipVerification, &["set-executionpolicy"]),
    (Act::DestroyInfrastructure, &["remove-az*", "remove-s3bucket", "remove-ec2instance"]),
];

/// The parameters of the cmdlets below, and whether each takes a value. PowerShell accepts any start of a name, which
/// here means the first that fits.
const PARAMETERS: &[(&str, bool)] = &[
    ("recurse", false),
    ("force", false),
    ("file", false),
    ("directory", false),
    ("whatif", false),
    ("append", false),
    ("confirm", false),
    ("verbose", false),
    ("path", true),
    ("literalpath", true),
    ("lp", true),
    ("filepath", true),
    ("filter", true),
    ("include", true),
    ("exclude", true),
    ("erroraction", true),
    ("ea", true),
    ("errorvariable", true),
    ("warningaction", true),
    ("destination", true),
    ("depth", true),
    ("name", true),
    ("processname", true),
    ("newname", true),
    ("id", true),
    ("itemtype", true),
    ("childpath", true),
    ("value", true),
    ("verb", true),
    ("argumentlist", true),
    ("encoding", true),
    ("uri", true),
    ("method", true),
    ("body", true),
    ("infile", true),
    ("outfile", true),
    ("headers", true),
    ("contenttype", true),
    ("expandproperty", true),
];
/// Stands before a process's name in a pipeline. It is the drive that such objects would be on, if they had one.
const PROCESS: &str = "Process:";

/// A command's words, sorted as a cmdlet binds them.
#[derive(Default)]
struct Bound<'t> {
    /// A switch has no objects.
    named: Vec<(&'static str, Objects)>,
    positional: Vec<Objects>,
    blocks: Vec<&'t str>,
    /// All of them in order, as a program gets them.
    words: Vec<Value>,
}

impl Bound<'_> {
    fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(it, _)| *it == name)
    }

    fn get(&self, names: &[&str]) -> Objects {
        self.named
            .iter()
            .filter(|(it, _)| names.contains(it))
            .flat_map(|(_, objects)| objects.clone())
            .collect()
    }
}

impl Session<'_, '_> {
    fn bind<'t>(&mut self, tokens: &[Token<'t>]) -> Bound<'t> {
        let mut bound = Bound::default();
        // Whether the next objects belong to the latest parameter, and whether they continue a list.
        let (mut is_named, mut continues) = (false, false);
        for token in tokens {
            match token {
                Token::Block(body) => bound.blocks.push(body),
                Token::Comma => continues = true,
                Token::Word(word) if word.starts_with('-') && word.len() > 1 => {
                    bound.words.extend(self.word(word));
                    let (name, attached) = word[1..].split_once(':').unwrap_or((&word[1..], ""));
                    let name = name.to_ascii_lowercase();
                    // `rm -rf` is no cmdlet's, but where `rm` is the real program it works.
                    let name = if name == "rf" || name == "fr" { "recurse" } else { &name };
                    let found = PARAMETERS.iter().find(|(it, _)| *it == name);
                    let found = found.or_else(|| PARAMETERS.iter().find(|(it, _)| it.starts_with(name)));
                    if let Some((name, takes_value)) =
                        found.filter(|_| !attached.eq_ignore_ascii_case("$false"))
                    {
                        let objects = if attached.is_empty() { Objects::new() } else { self.word(attached) };
                        bound.named.push((name, objects));
                        (is_named, continues) = (true, *takes_value && attached.is_empty());
                    }
                }
                Token::Word(word) => {
                    let objects = self.word(word);
                    bound.words.extend(objects.iter().cloned());
                    match (
                        std::mem::take(&mut continues),
                        bound.named.last_mut(),
                        bound.positional.last_mut(),
                    ) {
                        (true, Some((_, list)), _) if is_named => list.extend(objects),
                        (true, _, Some(list)) => list.extend(objects),
                        _ => {
                            is_named = false;
                            bound.positional.push(objects);
                        }
                    }
                }
                _ => {}
            }
            if bound.words.len() > MAX_WORDS {
                self.analysis.exceed(Limit::Words);
                break;
            }
        }
        bound
    }

    pub(super) fn command(&mut self, tokens: &[Token], piped: Option<Objects>) -> Objects {
        let tokens = &tokens[usize::from(matches!(tokens, [Token::Word("&" | "."), ..]))..];
        let program = match tokens.first() {
            Some(Token::Word(word)) => Value::joined(&self.word(word), " "),
            Some(Token::Block(body)) => return self.maybe(body),
            _ => return Objects::new(),
        };
        let (name, bound) = (program.text.to_ascii_lowercase(), self.bind(&tokens[1..]));
        if let Some(output) = self.call_function(&name, &bound.words) {
            return output;
        } else if bound.has("whatif")
            && bound.words.iter().any(|word| word.text.to_lowercase().starts_with("-wh"))
        {
            return Objects::new();
        }
        let input = piped.as_deref().unwrap_or_default();
        let output =
            self.file_command(&name, &bound, input).or_else(|| self.object_command(&name, &bound, input));
        output.unwrap_or_else(|| {
            if let Some((act, _)) = ACTS.iter().find(|(_, names)| names.iter().any(|it| matches(it, &name))) {
                self.analysis.note(Effect::Act(*act));
                return Objects::new();
            }
            let mut words = [&[program], &bound.words[..]].concat();
            if name.starts_with("powershell") || name.starts_with("pwsh") {
                words.extend(bound.blocks.iter().map(|body| Value::known(body)));
            }
            vec![
                self.analysis
                    .start_windows_program(&words, piped.map(|objects| Value::joined(&objects, "\n"))),
            ]
        })
    }

    /// `None` if this is no command for files.
    fn file_command(&mut self, name: &str, bound: &Bound, input: &[Value]) -> Option<Objects> {
        let mut positional = bound.positional.iter().cloned();
        let mut next =
            |names: &[&str]| Some(bound.get(names)).filter(|it| !it.is_empty()).or_else(|| positional.next());
        let first = next(&["path", "literalpath", "lp", "filepath"]);
        let second = next(&["destination", "newname", "value", "childpath"]);
        let as_paths =
            |objects: &[Value]| objects.iter().map(|it| self.analysis.windows_path(it)).collect::<Objects>();
        let mut paths = as_paths(first.as_deref().unwrap_or(input));
        let destination = as_paths(second.as_deref().unwrap_or_default()).pop();
        let content = || Value::joined(second.as_deref().unwrap_or(input), "\n");
        match name {
            "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => {
                // PowerShell refuses a second path that follows no comma, but its writer meant it.
                paths.extend(as_paths(
                    &bound.positional.iter().skip(1).flatten().cloned().collect::<Objects>(),
                ));
                self.remove_items(&paths, bound);
            }
            "get-childitem" | "gci" | "ls" | "dir" => {
                return Some(children(&paths, second.as_deref(), bound));
            }
            "get-item" | "gi" | "resolve-path" | "rvpa" | "convert-path" => return Some(paths),
            "get-location" | "gl" | "pwd" => return Some(vec![self.analysis.variable("PWD")]),
            "join-path" => {
                let parts: Objects =
                    [first, second].into_iter().flatten().chain(positional).flatten().collect();
                return Some(vec![Value::joined(&parts, "\\")]);
            }
            "split-path" => {
                let is_leaf = bound.words.iter().any(|it| it.text.to_lowercase().starts_with("-le"));
                let part = if is_leaf { file_name } else { parent };
                return Some(paths.iter().map(|it| it.with_text(part(&it.text))).collect());
            }
            "get-content" | "gc" | "cat" | "type" => {
                return Some(paths.iter().map(|it| self.analysis.read(it)).collect());
            }
            "set-content" | "out-file" | "clear-content" | "clc" | "add-content" | "ac" => {
                let appends = bound.has("append") || name.starts_with('a');
                let change = if appends { Change::Append } else { Change::Replace };
                paths.iter().for_each(|path| self.analysis.write(path, &content(), change));
            }
            "new-item" | "ni" | "mkdir" | "md" => {
                let is_folder =
                    bound.get(&["itemtype"]).iter().any(|it| it.text.to_lowercase().starts_with('d'));
                for path in &paths {
                    self.analysis.earlier_words.push(path.text.clone());
                    if is_folder || name.starts_with('m') {
                        self.analysis.make_folder(path);
                    } else if bound.has("force") {
                        self.analysis.write(path, &content(), Change::Replace);
                    }
                }
            }
            "copy-item" | "cpi" | "cp" | "copy" | "move-item" | "mi" | "mv" | "move" => {
                for (path, destination) in paths.iter().zip(destination.iter().cycle()) {
                    let target = self.analysis.destination_path(path, destination, paths.len() > 1);
                    if name.starts_with('c') {
                        self.analysis.copy(path, &target);
                    } else {
                        self.analysis.rename(path, &target);
                    }
                }
            }
            "set-location" | "cd" | "sl" | "chdir" | "push-location" | "pushd" => {
                let stops = self.analysis.variable("ERRORACTIONPREFERENCE").text.eq_ignore_ascii_case("stop")
                    || bound
                        .get(&["erroraction", "ea"])
                        .iter()
                        .any(|it| it.text.eq_ignore_ascii_case("stop"));
                if name.starts_with("push") {
                    self.analysis.state.folder_stack.push(self.analysis.state.cwd.clone());
                }
                if let Some(folder) = paths.first() {
                    self.analysis.enter_windows_folder(folder, self.next_runs_anyway && !stops);
                }
            }
            "pop-location" | "popd" => drop(self.analysis.invoke(&[Value::known("popd")])),
            _ => return None,
        }
        Some(Objects::new())
    }

    /// Only a file that is sure to be there gives a known answer, since any program may have made one that is not.
    fn test_path(&mut self, bound: &Bound) -> Value {
        let mut paths = bound.get(&["path", "literalpath", "lp"]);
        paths.extend(bound.positional.iter().flatten().cloned());
        let kind = match &paths[..] {
            [_, kind] if kind.text.eq_ignore_ascii_case("leaf") => Some(FileKind::File),
            [_, kind] if kind.text.eq_ignore_ascii_case("container") => Some(FileKind::Folder),
            [_] if bound.words.len() <= 1 + bound.named.len() => None,
            _ => return Value::unknown(),
        };
        let analysis = &mut *self.analysis;
        let place = analysis.place(&analysis.windows_path(&paths[0]).text, true);
        let may_remove = |noted: &EffectRecord| {
            matches!(
                noted.effect,
                Effect::Delete { .. }
                    | Effect::MoveAway(_)
                    | Effect::Discard { .. }
                    | Effect::ChangeUnknownFiles
            )
        };
        let is_there = analysis.can_check_disk()
            && !analysis.has_run_unknown_program
            && analysis.spend(analysis.records.len() / 16)
            && !analysis.records.iter().any(may_remove)
            && analysis
                .places
                .world
                .kind(&place.path)
                .is_some_and(|found| kind.is_none_or(|kind| kind == found));
        if is_there { Value::known("True") } else { Value::unknown() }
    }

    fn remove_items(&mut self, paths: &[Value], bound: &Bound) {
        let is_recursive =
            bound.has("recurse") || bound.words.iter().any(|it| it.text.eq_ignore_ascii_case("/s"));
        let patterns = bound.get(&["include", "filter"]);
        for path in paths {
            // `Env:`, `Alias:` and the registry hold no files.
            let drive = path.text.split_once(':').map_or("", |(drive, _)| drive).to_ascii_lowercase();
            if drive == "hklm" {
                self.analysis.note(Effect::Act(Act::ChangeSystem));
            }
            if drive.len() > 1 && drive.chars().all(char::is_alphabetic)
                || ["/s", "/q", "/f"].contains(&&*path.text)
            {
                continue;
            }
            for pattern in patterns.iter().take(MAX_OBJECTS) {
                let folder = path.text.trim_end_matches("/*").replace('*', ".");
                self.analysis.delete(&Value::known(&format!("{folder}/\0/{}", pattern.text)), is_recursive);
            }
            match patterns[..] {
                [] if is_recursive => self.analysis.delete_folder(path),
                [] => self.analysis.delete(path, false),
                _ => {}
            }
        }
    }

    /// `None` if this is no command for pipelines, processes or the network.
    fn object_command(&mut self, name: &str, bound: &Bound, input: &[Value]) -> Option<Objects> {
        let operands: Objects = bound.positional.iter().flatten().cloned().collect();
        let mentions = |pattern: &str| bound.words.iter().any(|it| matches(pattern, &it.text.to_lowercase()));
        let process_names = || {
            let is_name = |it: &&Value| !it.text.contains(HOLE) && it.text.parse::<u32>().is_err();
            bound.get(&["name", "processname"]).into_iter().chain(operands.iter().filter(is_name).cloned())
        };
        match name {
            "foreach-object" | "foreach" | "%" if bound.blocks.is_empty() => return Some(input.into()),
            "foreach-object" | "foreach" | "%" => {
                let input = if input.is_empty() { &[Value::unknown()] } else { input };
                return Some(bound.blocks.iter().flat_map(|body| self.for_each("_", input, body)).collect());
            }
            "where-object" | "where" | "?" => {
                return Some(input.iter().flat_map(|it| chosen(it, bound)).collect());
            }
            "select-object" | "select" if mentions("-f*") || mentions("-l*") || mentions("-sk*") => {
                return Some(input.iter().map(some_of).filter(|it| !it.text.starts_with(PROCESS)).collect());
            }
            "select-object" | "select" | "sort-object" | "sort" | "out-string" => return Some(input.into()),
            "out-null" | "measure-object" | "measure" => {}
            "test-path" => return Some(vec![self.test_path(bound)]),
            "write-output" | "echo" | "write" | "write-host" => return Some([input, &operands].concat()),
            "get-process" | "gps" | "ps" => {
                let mut names: Objects = process_names().collect();
                names.extend(bound.words.is_empty().then(|| Value::known("*")));
                return Some(names.iter().map(|it| Value::known(&format!("{PROCESS}{}", it.text))).collect());
            }
            "stop-process" | "spps" | "kill" => {
                for process in
                    process_names().chain(input.iter().filter(|it| it.text.starts_with(PROCESS)).cloned())
                {
                    self.analysis.kill_by_name(process.text.trim_start_matches(PROCESS));
                }
            }
            "invoke-expression" | "iex" => {
                let code = Value::joined(if input.is_empty() { &operands } else { input }, "\n");
                return Some(Vec::from_iter(self.analysis.nested(|analysis| analysis.powershell(&code))));
            }
            "invoke-command" | "icm" | "start-job" | "measure-command" => {
                return Some(bound.blocks.iter().flat_map(|body| self.maybe(body)).collect());
            }
            "invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm" => {
                return Some(self.request(bound, &operands, input));
            }
            "new-object" if mentions("*tcpclient*") => {
                return Some(vec![Value::downloaded(&host_of(&operands.last()?.text))]);
            }
            "start-process" | "saps" | "start" => {
                if mentions("runas") {
                    self.analysis.note(Effect::Act(Act::Elevate));
                }
                let mut words =
                    [bound.get(&["filepath", "file"]), operands, bound.get(&["argumentlist"])].concat();
                let line = Value::joined(&words.split_off(words.len().min(1)), " ");
                words.extend(line.text.split_whitespace().take(MAX_WORDS).map(|word| line.with_text(word)));
                self.analysis.start_windows_program(&words, None);
            }
            "set-itemproperty" | "new-itemproperty" if mentions("*currentversion?run*") => {
                self.analysis.note(Effect::Act(Act::Schedule));
            }
            _ => return None,
        }
        Some(Objects::new())
    }

    fn request(&mut self, bound: &Bound, operands: &[Value], input: &[Value]) -> Objects {
        let url = bound.get(&["uri"]).first().or(operands.first()).cloned().unwrap_or_else(Value::unknown);
        let host = host_of(&url.text);
        let mut data = Value::joined(&[&bound.get(&["body"]), input].concat(), "\n");
        for file in bound.get(&["infile"]) {
            data.append(&self.analysis.read(&self.analysis.windows_path(&file)));
        }
        let method = bound.get(&["method"]).pop();
        self.analysis.request(&host, method.as_ref().map(|it| it.text.as_str()), false);
        self.analysis.send(&data, &host, false);
        self.analysis.send(&Value::joined(&bound.get(&["headers"]), "\n"), &host, true);
        let content = self.analysis.fetch(&url);
        let Some(file) = bound.get(&["outfile"]).pop() else { return vec![content] };
        self.analysis.write(&self.analysis.windows_path(&file), &content, Change::Replace);
        Objects::new()
    }
}

/// What `Get-ChildItem` finds, written as `find`'s results are: `/**` for everything, and a hole for any folders.
fn children(paths: &[Value], filter: Option<&[Value]>, bound: &Bound) -> Objects {
    if paths.iter().any(|it| it.text.trim_end_matches('/').eq_ignore_ascii_case("env:")) {
        return vec![Value::secret(Secret::Environment)];
    }
    let mut patterns = [filter.unwrap_or_default(), &bound.get(&["filter", "include"])].concat();
    patterns.retain(|it| it.text != "*" && it.text != "*.*");
    let (here, mut found) = ([Value::known(".")], Objects::new());
    let between = if bound.has("recurse") { "/\0/" } else { "/" };
    for path in if paths.is_empty() { &here } else { paths }.iter().take(MAX_OBJECTS) {
        let mut names: Vec<&str> = patterns.iter().take(MAX_OBJECTS).map(|it| it.text.as_str()).collect();
        let mut folder = path.text.trim_end_matches('/');
        if is_pattern(file_name(folder)) {
            names.extend(Some(file_name(folder)).filter(|it| *it != "*" && names.is_empty()));
            folder = parent(folder);
        }
        if names.is_empty() {
            found.push(Value::known(&format!("{folder}/{}", if bound.has("recurse") { "**" } else { "*" })));
        }
        found.extend(names.iter().map(|name| Value::known(&format!("{folder}{between}{name}"))));
    }
    found
}

/// What `Where-Object` lets through. A test of the name gives a pattern, and all but a few is still nearly all.
fn chosen(object: &Value, bound: &Bound) -> Objects {
    let test =
        bound.blocks.first().map_or_else(|| Value::joined(&bound.words, " ").text, |body| (*body).into());
    let words: Vec<&str> = test.split_whitespace().take(MAX_OBJECTS).collect();
    let is = |word: &str, names: &[&str]| {
        names.iter().any(|it| word.trim_start_matches("$_.").eq_ignore_ascii_case(it))
    };
    match words[..] {
        [property, sign, pattern]
            if is(property, &["name", "processname", "extension"]) && is(sign, &["-eq", "-like"]) =>
        {
            let star = if is(property, &["extension"]) { "*" } else { "" };
            let pattern = pattern.trim_matches(['"', '\'']).replace('$', "\0");
            let start = match object.text.strip_suffix("**") {
                Some(folder) => format!("{folder}\0/"),
                None => object.text.strip_suffix('*').unwrap_or(&object.text).to_owned(),
            };
            vec![if object.text.ends_with('*') {
                Value::known(&format!("{start}{star}{pattern}"))
            } else {
                object.clone()
            }]
        }
        _ if object.text.starts_with(PROCESS) => Objects::new(),
        [property, sign, ..]
            if is(property, &["name"])
                && is(sign, &["-ne", "-notin", "-notlike"])
                && !test.to_lowercase().contains("-and") =>
        {
            vec![object.clone()]
        }
        _ => vec![some_of(object)],
    }
}
