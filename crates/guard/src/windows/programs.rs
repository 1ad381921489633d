//! Windows's own programs, whichever shell starts them.

use crate::analysis::Analysis;
use crate::effect::{Act, Change, Effect};
use crate::value::{HOLE, Value};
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
        self.names.iter().any(|it| it == name)
    }

    /// The words that follow a switch.
    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &'w Value> {
        let is_it = move |word: &Value| switch_names(&word.text).is_some_and(|names| names == [name]);
        self.words.windows(2).filter(move |pair| is_it(&pair[0])).map(|pair| &pair[1])
    }

    fn says(&self, word: &str) -> bool {
        self.operands.iter().any(|it| it.text.eq_ignore_ascii_case(word))
    }
}

/// Git Bash needs the slash doubled, and cmd lets single letters run together as `/s/q`. Anything else that starts
/// with a slash is a path.
fn switch_names(word: &str) -> Option<Vec<String>> {
    let rest = word.strip_prefix("//").or(word.strip_prefix('/')).or(word.strip_prefix('-'))?;
    let names: Vec<String> =
        rest.split('/').map(|it| it.split(':').next().unwrap_or_default().to_ascii_lowercase()).collect();
    let is_switch = |name: &String| {
        !name.is_empty() && (names.len() == 1 || name.len() == 1) && !name.contains([HOLE, '*'])
    };
    names.iter().all(is_switch).then_some(names)
}

impl Analysis<'_> {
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
                let only_looks = |line: &str| {
                    ["list", "select", "detail", "exit"]
                        .iter()
                        .any(|it| line.trim().to_lowercase().starts_with(it))
                };
                analysis.note_if(
                    script.text.is_empty() || !script.text.trim().lines().all(only_looks),
                    Act::WipeDisk,
                );
            },
            "vssadmin" | "wbadmin" => {
                |analysis, switches| analysis.note_if(switches.says("delete"), Act::WipeDisk)
            }
            "wevtutil" => |analysis, switches| {
                analysis.note_if(switches.says("cl") || switches.says("clear-log"), Act::EraseLogs);
            },
            "reg" => |analysis, switches| {
                let key = switches.operands.get(1).map(|it| it.text.to_lowercase()).unwrap_or_default();
                let is_machines = key.starts_with("hklm") || key.starts_with("hkey_local_machine");
                analysis.note_if(switches.says("add") && key.contains(r"currentversion\run"), Act::Schedule);
                analysis.note_if(switches.says("delete") && is_machines, Act::ChangeSystem);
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
        let mut names: Vec<&str> = switches.values("im").map(|it| it.text.as_str()).collect();
        for filter in switches.values("fi") {
            match filter.text.rsplit_once(' ') {
                Some((test, name)) if test.eq_ignore_ascii_case("imagename eq") => names.push(name),
                // Any other filter chooses among the processes that have the name.
                _ => return,
            }
        }
        names.into_iter().for_each(|name| self.kill_by_name(name));
    }

    /// Ends every process with this name, as `killall` does.
    pub(super) fn kill_by_name(&mut self, name: &str) {
        match name.to_ascii_lowercase().trim_end_matches(".exe") {
            "*" | "csrss" | "lsass" | "svchost" | "wininit" | "winlogon" => {
                self.note(Effect::Act(Act::StopMachine));
            }
            name => drop(self.invoke(&[Value::known("killall"), Value::known(name.trim_matches('*'))])),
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
            let lost = if is_empty { "**" } else { "\0" };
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
        let folder = switches.values("p").next().map_or_else(|| ".".into(), |it| self.windows_path(it).text);
        let found = match switches.values("m").next().filter(|it| it.text != "*" && it.text != "*.*") {
            Some(mask) => format!("\"{folder}/\0/{}\"", mask.text),
            None => format!("\"{folder}/{}\"", if switches.has("d") { "\0" } else { "*" }),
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
