//! Models of what programs do. Each file lists its programs in `PROGRAMS`, and an example for each in
//! `EXAMPLES`.
//!
//! If only a program's subcommands matter, add it to a table in `subcommands/` instead. See "Adding a guard
//! rule" in `docs/architecture.md`.

mod agents;
mod archives;
mod consoles;
mod containers;
mod databases;
#[cfg(test)]
mod examples;
mod files;
mod find;
mod generators;
mod git;
mod interpreters;
mod names_only;
mod network;
mod opaque;
mod outside;
mod patterns;
mod processes;
mod requests;
mod runners;
mod settings_edits;
mod sql;
mod subcommands;
mod system;
mod text;
mod throwaway;
mod undo;
mod wrappers;

pub(crate) use agents::agent_with_program;
pub(crate) use files::grant_of_mode;
pub(crate) use requests::note_delete_request;
pub(crate) use sql::{changes_data, destroys_data};
pub(crate) use throwaway::Target;

use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::effect::Effect;
use crate::language::Language;
use crate::places::file_name;
use crate::shell::builtin;
use crate::value::{HOLE, Value};
use crate::wildcard::{is_pattern, matches_any};

/// Records a program's effects, given its name and arguments, and returns what it prints.
type Handler = fn(&mut Analysis, &str, &[Value]) -> Value;

/// How a program behaves.
enum Model {
    /// Runs the command that follows its options and this many operands.
    Wrapper(&'static str, usize),
    /// Prints its files, or its input, in some form.
    Filter(&'static str),
    /// Prints nothing of the content that it reads, like `wc`.
    HidesInput,
    Interpreter(Language),
    Custom(Handler),
}

use Model::{Custom, Filter, HidesInput, Interpreter, Wrapper};

const PROGRAMS: &[(&str, Model)] = &[
    ("git", Custom(git::git)),
    ("ccaudit", Custom(undo::ccaudit)),
    ("cat zcat gzcat bzcat xzcat", Custom(text::cat)),
    ("grep egrep fgrep zgrep rg ag ack", Custom(text::grep)),
    ("sed gsed", Custom(text::sed)),
    ("awk gawk mawk", Custom(text::awk)),
    ("jq yq gojq", Custom(text::query)),
    ("cut", Custom(text::cut)),
    ("tee sponge", Custom(text::tee)),
    ("head tail", Filter("-n -c --lines --bytes")),
    ("sort", Custom(text::sort)),
    (
        "uniq nl tac less more most bat batcat strings od hexdump hd fold fmt column paste pr expand comm join diff sdiff \
      colordiff iconv envsubst shuf look split dotenv-linter",
        Filter("-w -t"),
    ),
    ("base64 base32 basenc xxd uuencode uudecode rev tr", Custom(text::encode)),
    ("openssl gpg gpg2 age", Custom(text::cipher)),
    ("sha*sum md5sum b2sum shasum cosign minisign", Custom(text::checksum)),
    ("wc stat file du df date seq cksum cmp uname whoami id hostname nproc man", HidesInput),
    ("ps pgrep pidof lsof", Custom(processes::list)),
    ("ls dirname basename realpath readlink which type mktemp", Custom(files::name_path)),
    ("rm unlink shred srm trash trash-put rimraf del-cli", Custom(files::remove)),
    ("cp mv install ln ditto", Custom(files::transfer)),
    (
        "touch truncate fallocate ed ex vi vim nvim nano emacs patch sudoedit ssh-keygen",
        Custom(files::modify),
    ),
    ("create-vite create-vue giget", Custom(generators::scaffold)),
    ("vercel vc", Custom(generators::vercel)),
    ("mkdir", Custom(files::make_folder)),
    ("dd dcfldd", Custom(files::dd)),
    ("chmod chown chgrp chattr setfacl", Custom(files::permit)),
    ("find gfind", Custom(find::find)),
    ("fd fdfind", Custom(find::fd)),
    ("tar gtar bsdtar", Custom(archives::tar)),
    ("zip unzip 7z 7za", Custom(archives::zip)),
    ("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd pigz lz4", Custom(archives::compress)),
    ("curl", Custom(network::curl)),
    ("wget wget2 aria2c", Custom(network::wget)),
    ("http https xh xhs", Custom(network::httpie)),
    ("nc ncat netcat nc.* telnet websocat", Custom(network::netcat)),
    ("socat", Custom(network::socat)),
    ("dig nslookup host drill ping ping6 traceroute whois", Custom(network::look_up)),
    (
        "mail mailx sendmail mutt msmtp swaks ftp lftp sftp tftp croc wormhole ffsend pastebinit",
        Custom(network::deliver),
    ),
    ("scp rsync rclone gsutil s3cmd azcopy", Custom(network::copy)),
    ("aws gcloud az gh glab", Custom(network::cloud)),
    ("ssh autossh mosh", Custom(wrappers::ssh)),
    ("sh bash zsh dash ksh ash fish csh tcsh", Custom(interpreters::shell)),
    ("pwsh powershell", Custom(interpreters::powershell)),
    ("python python2* python3* pypy* ipython", Interpreter(Language::Python)),
    ("node nodejs deno bun tsx ts-node zx", Interpreter(Language::JavaScript)),
    ("ruby", Interpreter(Language::Ruby)),
    ("perl", Interpreter(Language::Perl)),
    ("php", Interpreter(Language::Php)),
    ("lua Rscript osascript tclsh java dpkg rpm installer", Custom(interpreters::other)),
    ("sudo doas pkexec run0 su runuser", Custom(wrappers::elevate)),
    ("env printenv", Custom(wrappers::env)),
    ("command", Custom(wrappers::command)),
    ("xargs parallel", Custom(wrappers::xargs)),
    ("watch flock script tmux screen nix-shell sg", Custom(wrappers::shell_text)),
    (
        "npx bunx pnpx uvx npm pnpm yarn uv poetry pipenv pdm pipx bundle conda mise asdf direnv",
        Custom(wrappers::runner),
    ),
    (
        "exec builtin nohup setsid time busybox toybox caffeinate unbuffer chronic noglob fakeroot torsocks proxychains* \
      xvfb-run cross-env spring shx microk8s k3s k0s",
        Wrapper("-a -f -o -e", 0),
    ),
    ("nice ionice stdbuf strace ltrace sshpass", Wrapper("-n -c -i -o -e -p -f --adjustment", 0)),
    ("timeout gtimeout taskset chrt", Wrapper("-s -k --signal --kill-after", 1)),
    ("dotenv dotenvx env-cmd", Custom(wrappers::with_env_file)),
    ("sail ddev lando symfony", Custom(containers::local_stack)),
    ("aws-vault doppler op infisical chamber minikube railway", Custom(wrappers::after_dashes)),
    ("ansible vagrant fly flyctl heroku", Custom(wrappers::remote)),
    ("docker podman nerdctl docker-compose podman-compose", Custom(containers::docker)),
    ("kubectl oc", Custom(containers::kubectl)),
    (
        "psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli valkey-cli cqlsh clickhouse-client clickhouse sqlcmd \
      cockroach influx snowsql snow sqlplus cypher-shell bq pgcli mycli litecli usql wrangler turso prisma",
        Custom(databases::client),
    ),
    ("pg_dump pg_dumpall mysqldump mariadb-dump", Custom(databases::dump)),
    ("crontab at batch", Custom(system::schedule)),
    ("systemctl service", Custom(system::service)),
    ("kill pkill killall", Custom(processes::kill)),
    ("chroot nsenter", Custom(system::enter)),
    (
        "mkfs* mke2fs mkswap mkntfs newfs* wipefs blkdiscard parted fdisk sfdisk gdisk sgdisk badblocks",
        Custom(system::disk),
    ),
];

/// Programs for which `--dry-run` changes nothing. They have no such option, or pass it on to another
/// program.
const WITHOUT_DRY_RUN: &str =
    "rm cp mv cat curl sh bash zsh sudo env xargs ssh find docker timeout python* node";

impl Analysis<'_> {
    /// Records the effects of a command, whose first word is the program, and returns what it prints.
    pub(crate) fn invoke(&mut self, words: &[Value]) -> Value {
        let Some((program, words)) = words.split_first() else { return Value::default() };
        self.spend(5 + words.len());
        self.nested(|analysis| analysis.start(program, words)).unwrap_or_else(Value::unknown)
    }

    fn start(&mut self, program: &Value, words: &[Value]) -> Value {
        let mut path = program.text.clone();
        if path.contains('/') && is_pattern(&path) && self.spend(200) {
            path = self.places.matches(&self.absolute(&path)).into_iter().next().map_or(path, Into::into);
        }
        let name = file_name(&path).trim_end_matches(".exe");
        if name.chars().all(|it| it == HOLE) && !name.is_empty() {
            return self.run_unknown_code(program);
        }
        if self.notes_programs {
            self.note(Effect::Program {
                name: name.to_owned(),
                arguments: words.iter().map(|it| it.text.to_string()).collect(),
            });
        }
        if let ("command" | "builtin", [inner, ..]) = (name, words)
            && !inner.text.starts_with('-')
        {
            return self.invoke(words);
        }
        self.programs_started += 1;
        // Only a builtin can change the shell that runs it, or decide which command runs next.
        if let Some(output) = builtin(self, name, words) {
            return output;
        }
        let started = self.programs_started;
        let output = self.in_subshell(|analysis| analysis.run_program(program, &path, words));
        if self.places.notes_steps && self.programs_started == started {
            opaque::note(self, name, words);
        }
        output
    }

    fn run_program(&mut self, program: &Value, path: &str, words: &[Value]) -> Value {
        let name = file_name(path).trim_end_matches(".exe");
        // `bin/rails` and `./manage.py` only start their framework, so they are judged by the subcommand
        // tables.
        let from_file = path.contains('/').then(|| self.run_file(program, words)).flatten();
        if let Some(output) = from_file.filter(|_| !subcommands::is_project_tool(name)) {
            return output;
        }
        // Git's model checks for a dry run itself, because `--dry-run` may be a commit message.
        if name != "git" && is_dry_run(name, words) {
            return Value::unknown();
        }
        agents::note(self, name, words);
        let model = PROGRAMS.iter().find(|(names, _)| matches_any(names, name)).map(|(_, model)| model);
        let started =
            matches!(model, Some(Interpreter(_))).then(|| subcommands::started_by_interpreter(words));
        let (tool, tool_words) = started.flatten().unwrap_or((name, words));
        if tool != name && is_dry_run(tool, tool_words) {
            return Value::unknown();
        }
        let issued = subcommands::note(self, tool, tool_words, model.is_some());
        outside::note(self, tool, tool_words);
        consoles::note(self, tool, tool_words);
        if let Some(output) = runners::run(self, name, words).or_else(|| self.windows_program(name, words)) {
            return issued.unwrap_or(output);
        }
        let listed_processes = self.state.stdin.as_ref().and_then(|input| input.taint.processes);
        let mut output = match model {
            Some(Custom(handler)) => handler(self, name, words),
            Some(Wrapper(value_options, operands)) => {
                self.invoke_after_settings(Arguments::leading(words, value_options).after(*operands))
            }
            Some(Filter(value_options)) => {
                self.input(&Arguments::parse(words, value_options).operands).to_unknown()
            }
            Some(Interpreter(_))
                if name == "bun" && words.first().is_some_and(|verb| verb.text == "create") =>
            {
                wrappers::runner(self, name, words)
            }
            Some(Interpreter(language)) => {
                // Code in another language is only partly analysed, so it may change any file.
                self.note_step(ccaudit_git::Action::ChangeFiles, false);
                interpreters::interpret(self, *language, name, words)
            }
            Some(HidesInput) => Value::unknown(),
            None => self.unknown_output(),
        };
        if let Some(input) = listed_processes {
            output.taint.processes = processes::after_filter(name, words, input);
        }
        issued.unwrap_or(output)
    }

    /// Runs `NAME=value program …`.
    fn invoke_after_settings(&mut self, words: &[Value]) -> Value {
        let is_setting =
            |word: &&Value| word.text.split_once('=').is_some_and(|(name, _)| !name.contains(['/', ' ']));
        let (settings, command) =
            words.split_at(words.iter().take_while(|word| word.text == "--" || is_setting(word)).count());
        self.in_subshell(|analysis| {
            settings.iter().for_each(|setting| analysis.assign_from_word(setting));
            analysis.invoke(command)
        })
    }

    /// The content of `files`, or else standard input.
    fn input(&mut self, files: &[Value]) -> Value {
        if files.is_empty() {
            return self.stdin();
        }
        let mut content = Value::default();
        files.iter().for_each(|file| content.append(&self.read(file)));
        content
    }

    /// The output of an unknown program, which may pass on its input in any form.
    fn unknown_output(&mut self) -> Value {
        self.has_run_unknown_program = true;
        let mut output = self.stdin().to_unknown();
        output.taint.is_indirect = true;
        output
    }
}

/// Whether the command is a dry run or only prints help. False for a wrapper, where the option belongs to the
/// wrapped command, and for a program that has no such option.
fn is_dry_run(name: &str, words: &[Value]) -> bool {
    const FLAGS: &str = "--help -help --dry-run --dry-run=client --dry-run=server --dry-run=true --dryrun \
        --what-if --preview-only --pretend --simulate";
    let own = || words.iter().take_while(|word| word.text != "--");
    // With a value after it, `--version` picks one, as in `supabase db reset --version 20240101`.
    let asks_for_version = own().last().is_some_and(|word| word.text == "--version");
    (asks_for_version || own().any(|word| word.text.starts_with('-') && matches_any(FLAGS, &word.text)))
        && (!matches_any(WITHOUT_DRY_RUN, name) || words.len() == 1)
        && !PROGRAMS.iter().any(|(names, model)| matches!(model, Wrapper(..)) && matches_any(names, name))
}
