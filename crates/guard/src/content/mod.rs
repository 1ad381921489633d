//! Finds the code in a file that is being written, if anything will ever run that file.

mod commands;

use std::borrow::Cow;

pub(crate) use commands::lines;
use commands::{after_keyword, json_commands, recipes, steps};

use crate::analysis::{Analysis, WrittenFile};
use crate::language::Language;
use crate::limits::{Limit, MAX_CONTENT_BYTES};
use crate::places::{Place, Role, Site, file_name, is_json_settings};
use crate::value::Value;
use crate::wildcard::{Table, matches_any};

/// How to find the commands in a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Shell,
    PowerShell,
    Batch,
    Code(Language),
    Makefile,
    Dockerfile,
    /// YAML in which keys such as `run:` hold commands.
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

/// The format of a file, by its `#!` line or else its name. `None` if nothing runs such a file.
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
    by_shebang
        .filter(|_| !matches_any("*.md *.txt *.rst", &path))
        .map(|(format, _)| *format)
        .or_else(|| FORMATS.get(&path))
        .or_else(|| is_json_settings(&path).then_some(Format::Scripts))
}

/// A file's text as its code is analysed: without a byte order mark, and with LF line ends.
pub(crate) fn as_analysed(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

impl Analysis<'_> {
    /// Records what a file's content would do if it ran. The effects are marked with the file, as not happening yet.
    pub(crate) fn analyse_content(&mut self, place: &Place, content: &Value) {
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
        let content = &content.with_text(&as_analysed(&content.text));
        self.run_at_site(if runs_elsewhere { Site::Throwaway } else { Site::Local }, |analysis| {
            (analysis.state.arguments, analysis.state.stdin) = (None, None);
            analysis.run_content(format, content);
        });
        self.written_file = outer;
    }

    fn run_content(&mut self, format: Format, content: &Value) {
        let text = content.text.as_str();
        match format {
            Format::Shell => {
                self.shell(content);
            }
            Format::PowerShell => {
                self.powershell(content);
            }
            Format::Batch => {
                self.batch(content);
            }
            Format::Code(language) => {
                self.run_code(language, content, &[]);
            }
            Format::Makefile => self.run_each(recipes(text)),
            Format::Dockerfile => self.run_each(after_keyword(text, &["RUN ", "CMD ", "ENTRYPOINT "])),
            Format::Unit => self
                .run_each(after_keyword(text, &["ExecStart=", "ExecStartPre=", "ExecStartPost=", "Exec="])),
            Format::Pipeline => self.run_each(steps(text)),
            Format::Scripts => self.run_each(json_commands(text)),
        }
    }

    /// Runs each command in a shell of its own. Each comes with its offset in the file.
    fn run_each(&mut self, commands: impl Iterator<Item = (usize, Value)>) {
        self.parses += 1;
        for (offset, command) in commands {
            if !self.has_steps_left() {
                break;
            }
            if self.parses == 1 {
                self.offset = offset;
            }
            self.in_subshell(|analysis| analysis.shell(&command));
        }
        self.parses -= 1;
    }
}
