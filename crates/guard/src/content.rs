//! Finds the code in a file that is being written, if anything will ever run that file.

use crate::analysis::{Analysis, WrittenFile};
use crate::language::Language;
use crate::limits::{Limit, MAX_COMMAND_BYTES, MAX_CONTENT_BYTES};
use crate::places::{Place, Role, Site, file_name, is_json_settings};
use crate::value::{HOLE, Secret, Value};
use crate::wildcard::{Table, matches_any};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Shell,
    PowerShell,
    Batch,
    Code(Language),
    Makefile,
    Dockerfile,
    Pipeline,
    /// JSON in which strings are commands.
    Scripts,
    /// Lines such as `ExecStart=…`.
    Unit,
}

static FORMATS: Table<Format> = Table::new(&[
    (
        Format::Shell,
        "*.sh *.bash *.zsh *.ksh *.command */.envrc */.husky/* */.githooks/* */.bashrc */.zshrc */.profile */.bash_profile",
    ),
    (Format::PowerShell, "*.ps1 *.psm1"),
    (Format::Batch, "*.bat *.cmd"),
    (Format::Code(Language::Python), "*.py *.pyw *.pth"),
    (Format::Code(Language::JavaScript), "*.js *.mjs *.cjs *.jsx *.ts *.mts *.cts *.tsx"),
    (Format::Code(Language::Ruby), "*.rb *.rake *.gemspec */rakefile */gemfile */vagrantfile"),
    (Format::Code(Language::Perl), "*.pl *.pm"),
    (Format::Code(Language::Php), "*.php"),
    (Format::Code(Language::Compiled), "*.rs *.go *.java *.kt *.gradle *.kts"),
    (Format::Makefile, "*/makefile */gnumakefile *.mk */justfile"),
    (Format::Dockerfile, "*/dockerfile */dockerfile.* *.dockerfile */containerfile"),
    (
        Format::Pipeline,
        "*/.github/*.y*ml */action.y*ml */.gitlab-ci.yml */.circleci/* */azure-pipelines.y*ml */.travis.yml \
        */bitbucket-pipelines.yml */*compose*.y*ml */.pre-commit-config.yaml */lefthook.y*ml */taskfile.y*ml",
    ),
    (
        Format::Scripts,
        "*/package.json */composer.json */deno.json */.vscode/tasks.json */devcontainer.json */.mcp.json \
        */hooks.json",
    ),
    (Format::Unit, "*.service *.desktop"),
]);

const INTERPRETERS: &[(Format, &str)] = &[
    (Format::Shell, "sh bash zsh dash ksh"),
    (Format::PowerShell, "pwsh"),
    (Format::Code(Language::Python), "python* uv"),
    (Format::Code(Language::JavaScript), "node deno bun tsx ts-node zx"),
    (Format::Code(Language::Ruby), "ruby"),
    (Format::Code(Language::Perl), "perl"),
    (Format::Code(Language::Php), "php"),
];

pub(crate) fn format_of(path: &str, text: &str) -> Option<Format> {
    let shebang = text
        .trim_start_matches('\u{feff}')
        .strip_prefix("#!")
        .and_then(|rest| rest.lines().next())
        .unwrap_or_default();
    let by_shebang = INTERPRETERS
        .iter()
        .find(|(_, names)| shebang.split_whitespace().any(|word| matches_any(names, file_name(word))));
    let path = path.to_ascii_lowercase();
    let is_prose = matches_any("*.md *.txt *.rst", &path);
    by_shebang
        .filter(|_| !is_prose)
        .map(|(format, _)| *format)
        .or_else(|| FORMATS.get(&path))
        .or_else(|| is_json_settings(&path).then_some(Format::Scripts))
}

impl Analysis<'_> {
    /// Notes what the content would do if it ran, marked as not happening yet.
    pub(crate) fn inspect(&mut self, place: &Place, content: &Value) {
        let by_role = matches!(place.role, Some(Role::Startup | Role::GitHook)).then_some(Format::Shell);
        let Some(format) = format_of(&place.path, &content.text).or(by_role) else { return };
        if content.is_unknown() || self.is_in_script() || place.is_example() {
            return;
        }
        let runs_elsewhere = matches!(format, Format::Dockerfile | Format::Pipeline)
            && !matches_any("*lefthook* *pre-commit* *askfile*", &place.path);
        let outer =
            self.written_file.replace(WrittenFile { path: place.path.as_str().into(), runs_elsewhere });
        if content.text.len() > MAX_CONTENT_BYTES {
            self.exceed(Limit::Size);
        }
        let text = content.text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let content = &content.with_text(&text);
        self.run_at_site(if runs_elsewhere { Site::Throwaway } else { Site::Local }, |analysis| {
            (analysis.state.arguments, analysis.state.stdin) = (None, None);
            let commands: Box<dyn Iterator<Item = (usize, Value)>> = match format {
                Format::Shell => return drop(analysis.shell(content)),
                Format::PowerShell => return drop(analysis.powershell(content)),
                Format::Batch => return drop(analysis.batch(content)),
                Format::Code(language) => return drop(analysis.run_code(language, content, &[])),
                Format::Makefile => Box::new(recipes(&text)),
                Format::Dockerfile => Box::new(after_keyword(&text, &["RUN ", "CMD ", "ENTRYPOINT "])),
                Format::Unit => Box::new(after_keyword(
                    &text,
                    &["ExecStart=", "ExecStartPre=", "ExecStartPost=", "Exec="],
                )),
                Format::Pipeline => Box::new(steps(&text)),
                Format::Scripts => Box::new(json_commands(&text)),
            };
            analysis.parses += 1;
            for (offset, command) in commands {
                if !analysis.spend(0) {
                    break;
                } else if analysis.parses == 1 {
                    analysis.offset = offset;
                }
                analysis.in_subshell(|analysis| analysis.shell(&command));
            }
            analysis.parses -= 1;
        });
        self.written_file = outer;
    }
}

/// Each line with its offset, and with the lines that a backslash joins to it.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ends = text.match_indices('\n').map(|(end, _)| end).filter(|end| !text[..*end].ends_with('\\'));
    ends.chain([text.len()]).scan(0, |next, end| {
        let start = std::mem::replace(next, end + 1);
        Some((start, &text[start.min(end)..end]))
    })
}

/// Replaces each `open…close` with a hole.
fn without_templates(text: &str, open: &str, close: &str) -> String {
    let mut pieces = text.split(open);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |mut whole, piece| {
        whole.push(HOLE);
        whole + piece.split_once(close).map_or("", |(_, after)| after)
    })
}

fn recipes(text: &str) -> impl Iterator<Item = (usize, Value)> {
    let recipes = lines(text).filter(|(_, line)| line.starts_with(['\t', ' ']));
    let command = |line: &str| {
        let line = line
            .trim_start_matches(['\t', ' ', '@', '-'])
            .replace("$(HOME)", "${HOME}")
            .replace("$(shell ", "$$(");
        let mut command: String =
            line.split("$$").map(|piece| without_templates(piece, "$(", ")") + "$").collect();
        command.pop();
        command
    };
    recipes.map(move |(offset, line)| (offset, Value::known(&command(line))))
}

fn after_keyword(text: &str, keywords: &[&str]) -> impl Iterator<Item = (usize, Value)> {
    let command = |line: &str| {
        Some(as_command(keywords.iter().find_map(|keyword| line.trim_start().strip_prefix(keyword))?))
    };
    lines(text).filter_map(move |(offset, line)| Some((offset, Value::known(&command(line)?))))
}

/// A command that may be written as a quoted string or as a list of words.
fn as_command(text: &str) -> String {
    // No shell would be given a longer one, and a list takes forty times its text once it is parsed.
    if text.len() > MAX_COMMAND_BYTES {
        return text.to_owned();
    }
    match serde_json::from_str(text) {
        Ok(serde_json::Value::String(line)) => line,
        Ok(serde_json::Value::Array(words)) => words
            .iter()
            .filter_map(|word| word.as_str())
            .map(|word| format!("'{}' ", word.replace('\'', r"'\''")))
            .collect(),
        _ => text
            .strip_prefix('\'')
            .and_then(|it| it.strip_suffix('\''))
            .filter(|it| !it.contains('\''))
            .unwrap_or(text)
            .to_owned(),
    }
}

/// The commands under keys such as `run:`. An edit may give only a part of a file, so this goes by lines.
fn steps(text: &str) -> impl Iterator<Item = (usize, Value)> {
    const KEYS: &str = "run script *_script command cmd cmds entry entrypoint bash";
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut lines = lines(text).peekable();
    std::iter::from_fn(move || {
        let (offset, line, value) = lines.find_map(|(offset, line)| {
            let (_, value) =
                line[indent(line)..].split_once(':').filter(|(key, _)| matches_any(KEYS, key))?;
            Some((offset, line, value))
        })?;
        let has_body = !value.trim().is_empty() || !line.contains("run:");
        let depth = indent(line);
        let is_below =
            |(_, other): &(usize, &str)| has_body && (other.trim().is_empty() || indent(other) > depth);
        let mut script =
            if value.trim().starts_with(['|', '>']) { String::new() } else { as_command(value.trim()) };
        while let Some((_, other)) = lines.next_if(is_below) {
            script.extend([
                "\n",
                &other
                    .trim_start()
                    .strip_prefix("- ")
                    .map_or_else(|| other.trim_start().to_owned(), as_command),
            ]);
        }
        let mut command = Value::known(&without_templates(&script, "${{", "}}"));
        if script.to_ascii_lowercase().contains("tojson(secrets)") {
            command.taint.secrets.push(Secret::Environment);
        } else if let Some((_, after)) =
            script.split_once("secrets.").filter(|_| script.matches("${{").count() == 1)
        {
            command
                .taint
                .secrets
                .push(Secret::Named(after.split([' ', '}']).next().unwrap_or_default().into()));
        }
        Some((offset, command))
    })
}

fn json_commands(text: &str) -> impl Iterator<Item = (usize, Value)> {
    let (mut at, mut key) = (0, String::new());
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find('"')?;
            let mut strings = serde_json::Deserializer::from_str(&text[start..]).into_iter::<String>();
            let string = strings.next()?.ok()?;
            at = start + strings.byte_offset();
            if text[at..].trim_start().starts_with(':') {
                key = string;
            } else if string.contains(' ')
                && !matches_any("description name label detail allow deny ask keywords", &key)
            {
                return Some((start, Value::known(&string)));
            }
        }
    })
}
