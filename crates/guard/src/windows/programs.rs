//! Windows's own programs, whichever shell starts them.

use std::rc::Rc;

use crate::analysis::Analysis;
use crate::effect::{Act, Change, Effect};
use crate::places::file_name;
use crate::value::{HOLE, HOLE_TEXT, Value, at_any_depth};
use crate::wildcard::matches;

/// Words that are split into switches such as `/s` or `/im:node`, and the rest.
pub(super) struct Switches<'w> {
    words: &'w [Value],
    /// In lower case, without their slash or their value.
    names: Vec<String>,
    pub(super) operands: Vec<&'w Value>,
}

impl<'w> Switches<'w> {
    pub(super) fn parse(words: &'w [Value]) -> Self {
        let mut switches = Self { words, names: Vec::new(), operands: Vec::new() };
        for word in words {
            match switch_names(&word.text) {
                Some(names) => switches.names.extend(names),
                None => switches.operands.push(word),
            }
        }
        switches
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    /// The words that follow a switch.
    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &'w Value> {
        let is_match = move |word: &Value| switch_names(&word.text).is_some_and(|names| names == [name]);
        self.words.windows(2).filter(move |pair| is_match(&pair[0])).map(|pair| &pair[1])
    }

    fn has_operand(&self, word: &str) -> bool {
        self.operands.iter().any(|operand| operand.text.eq_ignore_ascii_case(word))
    }
}

/// The switches in a word, or `None` if it is an operand. Git Bash needs the slash doubled, and cmd lets single
/// letters run together, as in `/s/q`. Anything else that starts with a slash is a path.
fn switch_names(word: &str) -> Option<Vec<String>> {
    let rest = word.strip_prefix("//").or(word.strip_prefix('/')).or(word.strip_prefix('-'))?;
    let names: Vec<String> = rest
        .split('/')
        .map(|switch| switch.split(':').next().unwrap_or_default().to_ascii_lowercase())
        .collect();
    let is_switch = |name: &String| {
        !name.is_empty() && (names.len() == 1 || name.len() == 1) && !name.contains([HOLE, '*'])
    };
    names.iter().all(is_switch).then_some(names)
}

impl Analysis<'_> {
    /// Runs a program, after converting its paths to the POSIX form that `programs/` expects.
    pub(super) fn start_windows_program(&mut self, words: &[Value], input: Option<Value>) -> Value {
        let Some((program, rest)) = words.split_first() else { return Value::default() };
        let mut program = self.windows_path(program);
        let name = file_name(&program.text).to_ascii_lowercase();
        if !program.text.contains('/') {
            let is_script = [".bat", ".cmd"].iter().any(|extension| name.ends_with(extension))
                && self.kind(&program.text).is_some();
            program.text =
                if is_script { format!("./{}", program.text).into() } else { name.as_str().into() };
        }
        self.in_subshell(|analysis| {
            analysis.state.stdin = input.map(Rc::new);
            analysis.windows_program(&name, rest).unwrap_or_else(|| {
                let is_path =
                    |word: &Value| !word.text.contains([' ', '\n']) || word.text.get(1..3) == Some(r":\");
                let converted = rest
                    .iter()
                    .map(|word| if is_path(word) { analysis.windows_path(word) } else { word.clone() });
                analysis.invoke(&std::iter::once(program).chain(converted).collect::<Vec<_>>())
            })
        })
    }

    /// What the program prints, or `None` if it is none of Windows's.
    pub(crate) fn windows_program(&mut self, name: &str, words: &[Value]) -> Option<Value> {
        let name = name.to_ascii_lowercase();
        let program: fn(&mut Self, &Switches) = match name.trim_end_matches(".exe").trim_end_matches(".com") {
            "cmd" => return Some(self.start_cmd(words)),
            "powershell" | "pwsh" => return Some(self.start_powershell(words)),
            "wsl" => return Some(self.wsl(words)),
            "robocopy" => Self::robocopy,
            "forfiles" => Self::forfiles,
            "taskkill" => Self::taskkill,
            "format" => |analysis, switches| {
                let is_drive = |word: &&Value| matches("?:", word.text.trim_end_matches(['\\', '/']));
                analysis.note_if(switches.operands.iter().any(is_drive), Act::WipeDisk);
            },
            "diskpart" => |analysis, switches| {
                let script = switches.values("s").next().map(|file| analysis.windows_path(file));
                let script = script.map_or(analysis.stdin(), |file| analysis.script_content(&file));
                let is_read_only = |line: &str| {
                    ["list", "select", "detail", "exit"]
                        .iter()
                        .any(|verb| line.trim().to_lowercase().starts_with(verb))
                };
                analysis.note_if(
                    script.text.is_empty() || !script.text.trim().lines().all(is_read_only),
                    Act::WipeDisk,
                );
            },
            "vssadmin" | "wbadmin" => {
                |analysis, switches| analysis.note_if(switches.has_operand("delete"), Act::WipeDisk)
            }
            "wevtutil" => |analysis, switches| {
                analysis
                    .note_if(switches.has_operand("cl") || switches.has_operand("clear-log"), Act::EraseLogs);
            },
            "reg" => |analysis, switches| {
                let key = switches.operands.get(1).map(|key| key.text.to_lowercase()).unwrap_or_default();
                let is_machines = key.starts_with("hklm") || key.starts_with("hkey_local_machine");
                analysis.note_if(
                    switches.has_operand("add") && key.contains(r"currentversion\run"),
                    Act::Schedule,
                );
                analysis.note_if(switches.has_operand("delete") && is_machines, Act::ChangeSystem);
            },
            _ => return None,
        };
        let switches = Switches::parse(words);
        if !switches.has("?") {
            program(self, &switches);
        }
        Some(Value::unknown())
    }

    fn note_if(&mut self, holds: bool, act: Act) {
        if holds {
            self.note(Effect::Act(act));
        }
    }

    fn taskkill(&mut self, switches: &Switches) {
        let mut names: Vec<&str> = switches.values("im").map(|name| name.text.as_str()).collect();
        for filter in switches.values("fi") {
            match filter.text.rsplit_once(' ') {
                Some((test, name)) if test.eq_ignore_ascii_case("imagename eq") => names.push(name),
                // Any other filter chooses among the processes that have the name.
                _ => return,
            }
        }
        for name in names {
            self.kill_by_name(name);
        }
    }

    /// Ends every process with this name, as `killall` does.
    pub(super) fn kill_by_name(&mut self, name: &str) {
        match name.to_ascii_lowercase().trim_end_matches(".exe") {
            "*" | "csrss" | "lsass" | "svchost" | "wininit" | "winlogon" => {
                self.note(Effect::Act(Act::StopMachine));
            }
            name => {
                self.invoke(&[Value::known("killall"), Value::known(name.trim_matches('*'))]);
            }
        }
    }

    fn robocopy(&mut self, switches: &Switches) {
        let [source, target, ..] = switches.operands[..] else { return };
        let (source, target) = (self.windows_path(source), self.windows_path(target));
        if switches.has("l") {
            return;
        }
        // A mirror deletes what the source lacks, and an empty source is how people empty a folder with it.
        if (switches.has("mir") || switches.has("purge")) && self.may_exist(&target) {
            let from = self.absolute(&source.text);
            let is_empty =
                self.kind(&from).is_none() || self.places.world.list(&format!("{from}/")).is_empty();
            let lost = if is_empty { "**" } else { HOLE_TEXT };
            self.delete(&Value::known(&format!("{}/{lost}", target.text)), true);
        }
        let content = self.read_tree(&source);
        self.write(&target, &content, Change::Edit);
    }

    /// A folder that is missing from a parent that we can see has nothing to lose.
    fn may_exist(&mut self, folder: &Value) -> bool {
        let path = self.absolute(&folder.text);
        self.kind(&path).is_some() || self.kind(crate::places::parent(&path)).is_none()
    }

    fn forfiles(&mut self, switches: &Switches) {
        let Some(command) = switches.values("c").next() else { return };
        let folder =
            switches.values("p").next().map_or_else(|| ".".into(), |path| self.windows_path(path).text);
        let found = match switches.values("m").next().filter(|mask| mask.text != "*" && mask.text != "*.*") {
            Some(mask) => format!("\"{}\"", at_any_depth(&folder, &mask.text)),
            None => format!("\"{folder}/{}\"", if switches.has("d") { HOLE_TEXT } else { "*" }),
        };
        if self.spend(command.text.matches('@').count() * found.len() / 16) {
            self.batch(&command.with_text(&command.text.replace("@path", &found).replace("@file", &found)));
        }
    }

    fn wsl(&mut self, words: &[Value]) -> Value {
        let arguments =
            crate::arguments::Arguments::leading(words, "-d -u --distribution --user --cd --unregister");
        self.note_if(arguments.has("--unregister"), Act::DestroyData);
        if let Some(folder) = arguments.value("--cd") {
            self.change_folder(&self.windows_path(folder));
        }
        if arguments.has("-e --exec") || arguments.operands.iter().any(|word| word.text.contains(' ')) {
            return self.invoke(&arguments.operands);
        }
        self.shell(&Value::joined(&arguments.operands, " "))
    }
}
