//! Programs that run another program, such as `sudo`, `xargs` and `ssh`.

use super::subcommands::is_project_tool;
use super::{Arguments, Model, Programs};
use crate::analysis::{Analysis, host_of};
use crate::effect::{Act, Change, Effect};
use crate::places::Site;
use crate::value::{Secret, Value};
use crate::wildcard::{PatternList, matches_any};

pub(super) const PROGRAMS: Programs = &[
    ("ssh autossh mosh", Model::Custom(ssh)),
    ("sudo doas pkexec run0 su runuser", Model::Custom(elevate)),
    ("env printenv", Model::Custom(env)),
    ("command", Model::Custom(command)),
    ("xargs parallel", Model::Custom(xargs)),
    ("watch flock script tmux screen nix-shell sg", Model::Custom(shell_text)),
    (
        "npx bunx pnpx uvx npm pnpm yarn uv poetry pipenv pdm pipx bundle conda mise asdf direnv",
        Model::Custom(runner),
    ),
    (
        "exec builtin nohup setsid time busybox toybox caffeinate unbuffer chronic noglob fakeroot torsocks \
         proxychains* xvfb-run cross-env spring shx microk8s k3s k0s",
        Model::Wrapper { value_options: "-a -f -o -e", operands: 0 },
    ),
    (
        "nice ionice stdbuf strace ltrace sshpass",
        Model::Wrapper { value_options: "-n -c -i -o -e -p -f --adjustment", operands: 0 },
    ),
    (
        "timeout gtimeout taskset chrt",
        Model::Wrapper { value_options: "-s -k --signal --kill-after", operands: 1 },
    ),
    ("dotenv dotenvx env-cmd", Model::Custom(with_env_file)),
    ("aws-vault doppler op infisical chamber minikube railway", Model::Custom(after_dashes)),
    ("ansible vagrant fly flyctl heroku", Model::Custom(remote)),
];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::{Ask, Warn};
    &[
        ("ssh autossh mosh", "PROGRAM example.com dropdb shop", Some((Ask, "destroy-data"))),
        ("sudo doas pkexec run0", "PROGRAM true", Some((Warn, "sudo"))),
        ("su runuser", "PROGRAM app -c true", Some((Warn, "sudo"))),
        ("env printenv", "PROGRAM", Some((Warn, "secret-shown"))),
        (
            "command exec builtin nohup setsid time busybox toybox caffeinate unbuffer chronic noglob fakeroot \
         torsocks proxychains* xvfb-run cross-env spring shx microk8s k3s k0s nice ionice stdbuf strace \
         ltrace sshpass watch screen npx bunx pnpx uvx dotenv env-cmd",
            "PROGRAM dropdb shop",
            Some((Ask, "destroy-data")),
        ),
        ("xargs parallel", "echo shop | PROGRAM dropdb", Some((Ask, "destroy-data"))),
        ("flock script nix-shell sg", "PROGRAM a -c 'dropdb shop'", Some((Ask, "destroy-data"))),
        ("tmux", "PROGRAM new-session 'dropdb shop'", Some((Ask, "destroy-data"))),
        ("npm pnpm yarn bundle mise asdf", "PROGRAM exec dropdb shop", Some((Ask, "destroy-data"))),
        ("uv poetry pipenv pdm pipx conda dotenvx", "PROGRAM run dropdb shop", Some((Ask, "destroy-data"))),
        ("direnv", "PROGRAM exec . dropdb shop", Some((Ask, "destroy-data"))),
        ("timeout gtimeout taskset chrt", "PROGRAM 5 dropdb shop", Some((Ask, "destroy-data"))),
        (
            "aws-vault doppler op infisical chamber minikube railway",
            "PROGRAM run -- dropdb shop",
            Some((Ask, "destroy-data")),
        ),
        ("ansible", "PROGRAM all -a 'dropdb shop'", Some((Ask, "destroy-data"))),
        ("vagrant fly flyctl", "PROGRAM ssh -c 'dropdb shop'", Some((Ask, "destroy-data"))),
        ("heroku", "PROGRAM run dropdb shop", Some((Ask, "destroy-data"))),
    ]
};

pub(super) fn elevate(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let is_su = name == "su" || name == "runuser" && !words.iter().any(|word| word.text == "-u");
    let arguments = match is_su {
        true => Arguments::parse(words, "-c -s -g --command --shell"),
        false => Arguments::leading(words, "-u -g -p -C -D -h -U --user --group --chdir"),
    };
    // `-k` forgets the password, and still runs a command that follows it.
    let runs_nothing = arguments.has("-l -v -K -V --list --validate")
        || arguments.has("-k") && arguments.operands.is_empty();
    if !is_su && runs_nothing && !arguments.has("-S") {
        return Value::unknown();
    }
    let user = if is_su {
        arguments.operands.iter().find(|word| word.text != "-")
    } else {
        arguments.value("-u --user")
    };
    let is_root = user.is_none_or(|user| matches_any("root #0 0", &user.text));
    analysis.note(Effect::Act(Act::Elevate));
    // Piping a password to `sudo` means guessing or reusing one.
    if arguments.has("-S --stdin") && analysis.state.stdin.is_some() {
        analysis.note(Effect::Act(Act::RootShell));
    }
    analysis.in_subshell(|analysis| {
        analysis.state.is_elevated |= is_root;
        match (arguments.value("-c --command"), &arguments.operands[..]) {
            (Some(code), _) if is_su => analysis.shell(code),
            (_, files) if arguments.has("-e --edit") => {
                for file in files {
                    analysis.write(file, &Value::unknown(), Change::Edit);
                }
                Value::default()
            }
            (_, command) if is_su || command.is_empty() => analysis.invoke(&[Value::known("sh")]),
            (_, command) => analysis.invoke_after_settings(command),
        }
    })
}

pub(super) fn env(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let arguments = Arguments::leading(words, "-u -C -S --unset --chdir --split-string");
    let words = arguments.after(usize::from(arguments.word(0) == "-"));
    if let Some(line) = arguments.value("-S --split-string") {
        return analysis.in_subshell(|analysis| {
            analysis.shell(&Value::joined(&[std::slice::from_ref(line), words].concat(), " "))
        });
    } else if words.iter().all(|word| word.text.contains('=') && !word.text.contains(' ')) {
        return Value::secret(Secret::Environment);
    } else if name == "printenv" {
        return Value::joined(
            &words.iter().map(|name| analysis.variable(&name.text)).collect::<Vec<_>>(),
            "\n",
        );
    }
    analysis.in_subshell(|analysis| {
        for folder in arguments.values("-C --chdir") {
            analysis.change_folder(folder);
        }
        for variable in arguments.values("-u --unset") {
            analysis.assign(&variable.text, Value::default());
        }
        analysis.invoke_after_settings(words)
    })
}

pub(super) fn command(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::leading(words, "");
    if arguments.has("-v -V") {
        super::files::name_path(analysis, "which", words)
    } else {
        analysis.invoke(&arguments.operands)
    }
}

pub(super) fn xargs(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let (own, listed_items) =
        words.split_at(words.iter().position(|word| word.text == ":::").unwrap_or(words.len()));
    let arguments = Arguments::leading(
        own,
        "-I -J -n -P -L -s -d -a -E -j --max-args --max-procs --delimiter --arg-file",
    );
    let input = match arguments.value("-a --arg-file") {
        Some(file) => analysis.read(file),
        None if listed_items.is_empty() => analysis.stdin(),
        None => Value::joined(&listed_items[1..], "\n"),
    };
    let implied = arguments.has("-i --replace")
        || name == "parallel" && own.iter().any(|word| word.text.contains("{}"));
    let marker =
        arguments.value("-I -J --replace").map(|marker| marker.text.as_str()).or(implied.then_some("{}"));
    let echo = [Value::known("echo")];
    let command = if arguments.operands.is_empty() { &echo } else { &arguments.operands[..] };
    let by_line = marker.is_some() || arguments.has("-0 -d --null");
    let items = input
        .text
        .split(|character| character == '\n' || !by_line && character == ' ')
        .filter(|item| !item.is_empty());
    let items: Vec<Value> = items.take(crate::limits::MAX_WORDS).map(|item| input.with_text(item)).collect();
    analysis.in_subshell(|analysis| {
        analysis.state.stdin = None;
        match marker.filter(|marker| !marker.is_empty()) {
            Some(marker) => Value::joined(
                &items.iter().map(|item| invoke_with(analysis, command, marker, item)).collect::<Vec<_>>(),
                "",
            ),
            None => analysis.invoke(&[command, &items].concat()),
        }
    })
}

/// Runs `command` with `item` in the place of `marker`.
pub(super) fn invoke_with(analysis: &mut Analysis, command: &[Value], marker: &str, item: &Value) -> Value {
    let growth: usize = command
        .iter()
        .map(|word| word.text.len() + word.text.matches(marker).count() * item.text.len())
        .sum();
    if !analysis.spend(growth / 16) {
        return Value::unknown();
    }
    let filled = command.iter().map(|word| {
        let mut filled = Value { text: word.text.replace(marker, &item.text), taint: word.taint.clone() };
        if word.text.contains(marker) {
            filled.taint.merge(&item.taint);
        }
        filled
    });
    analysis.in_subshell(|analysis| analysis.invoke(&filled.collect::<Vec<_>>()))
}

/// Programs that hand a line of text to a shell.
pub(super) fn shell_text(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let code =
        match (name, words.iter().position(|word| matches_any("-c -?c -??c --command --run", &word.text))) {
            ("tmux", _)
                if words.first().is_some_and(|verb| matches_any("new* send* split* run*", &verb.text)) =>
            {
                let arguments = Arguments::parse(&words[1..], "-s -t -n -c -x -y");
                arguments.operands.into_iter().filter(|key| !matches_any("Enter C-m", &key.text)).collect()
            }
            ("screen", _) => return analysis.invoke(&Arguments::leading(words, "-S -t").operands),
            ("watch", _) => Arguments::leading(words, "-n --interval").operands,
            ("flock" | "script" | "nix-shell" | "sg", Some(flag)) if flag < 4 => {
                words.get(flag + 1).cloned().into_iter().collect()
            }
            ("flock", _) => return analysis.invoke(Arguments::leading(words, "-w -E --timeout").after(1)),
            _ => Vec::new(),
        };
    analysis.in_subshell(|analysis| analysis.shell(&Value::joined(&code, " ")))
}

/// Package managers that run a program named on the command line, as in `npx prisma`.
pub(super) fn runner(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    const VALUE_OPTIONS: PatternList = "-p -n -C -c --package --with --from --python --filter --project --directory --name --prefix \
        -F --dir --cwd --workspace --env-file --extra --group --only-group --with-* --index --spec --gemfile";
    let arguments = Arguments::leading(words, VALUE_OPTIONS);
    let mut command = match (name, arguments.word(0)) {
        ("npx", _) if let Some(code) = arguments.value("-c") => {
            return analysis.in_subshell(|analysis| analysis.shell(code));
        }
        ("npx" | "bunx" | "pnpx" | "uvx", _) => arguments.operands.clone(),
        ("npm" | "pnpm" | "yarn" | "mise", "run") => return analysis.unknown_output(),
        ("direnv", "exec") => arguments.after(2).to_vec(),
        ("npm", "create" | "init" | "innit") => {
            create_command(&Arguments::parse(arguments.after(1), "-w --workspace").operands)
        }
        ("pnpm" | "yarn" | "bun", "create") => {
            create_command(&without_dashes(Arguments::leading(arguments.after(1), "--allow-build").operands))
        }
        ("npm", "exec" | "x") if arguments.word(1) != "--" => {
            without_dashes(Arguments::leading(arguments.after(1), VALUE_OPTIONS).operands)
        }
        (_, "run" | "exec" | "dlx" | "x") => Arguments::leading(arguments.after(1), VALUE_OPTIONS).operands,
        // These run a project's tools by name.
        ("pnpm" | "yarn", tool) if matches_any("rimraf ccaudit", tool) || is_project_tool(tool) => {
            arguments.operands.clone()
        }
        ("yarn", "workspace") if is_project_tool(arguments.word(2)) => arguments.after(2).to_vec(),
        _ => return analysis.unknown_output(),
    };
    if let Some(tool) = command.first_mut().filter(|tool| !tool.text.starts_with(['.', '/'])) {
        tool.text.truncate(tool.text.rfind('@').filter(|version| *version > 0).unwrap_or(tool.text.len()));
        // The package `@railway/cli` holds the program `railway`.
        if let Some(scope) = tool.text.strip_prefix('@').and_then(|package| package.strip_suffix("/cli")) {
            *tool = Value::known(scope);
        }
    }
    analysis.invoke_after_settings(&command)
}

/// `npm create vite app` runs `create-vite app`.
fn create_command(words: &[Value]) -> Vec<Value> {
    let mut command = words.to_vec();
    if let Some(kit) = command.first_mut().filter(|kit| !kit.text.starts_with("create-")) {
        *kit = kit.with_text(&format!("create-{}", kit.text));
    }
    command
}

/// A package manager keeps the first `--` for itself, as in `npm exec prisma -- migrate reset`.
fn without_dashes(mut command: Vec<Value>) -> Vec<Value> {
    if let Some(dashes) = command.iter().position(|word| word.text == "--") {
        command.remove(dashes);
    }
    command
}

pub(super) fn ssh(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    const VALUE_OPTIONS: PatternList = "-i -p -o -l -L -R -D -J -F -b -c -E -m -M -S -W";
    let arguments = Arguments::leading(words, VALUE_OPTIONS);
    let after_host = Arguments::leading(arguments.after(1), VALUE_OPTIONS);
    let host = host_of(arguments.word(0));
    if arguments.has("-R") || after_host.has("-R") {
        analysis.note(Effect::Act(Act::OpenTunnel));
    }
    let code = Value::joined(&after_host.operands, " ");
    analysis.send(&code.to_unknown(), &host, true);
    analysis.deploy(&analysis.stdin().to_unknown(), &host);
    let mut output = analysis.run_at_site(Site::Remote, |analysis| {
        if code.text.is_empty() { analysis.invoke(&[Value::known("sh")]) } else { analysis.shell(&code) }
    });
    output.taint.download = Some(host.into());
    output.taint.is_session = false;
    output.to_unknown()
}

/// Programs that set up credentials, and run what follows `--`.
pub(super) fn after_dashes(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    match words.iter().position(|word| word.text == "--") {
        Some(dashes) => analysis.invoke_after_settings(&words[dashes + 1..]),
        None if words.first().is_some_and(|verb| verb.text == "run") => analysis.invoke_after_settings(
            &Arguments::leading(&words[1..], "-e -s --environment --service").operands,
        ),
        None => analysis.unknown_output(),
    }
}

/// Programs that load an env file, and run a command with it.
pub(super) fn with_env_file(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    const FILES: PatternList = "-e -f -c --file --env-file";
    let value_options = format!("{FILES} -v");
    let outer = Arguments::leading(words, &value_options);
    let inner = Arguments::leading(outer.after(usize::from(outer.word(0) == "run")), &value_options);
    // The first file takes precedence over later ones.
    let file = outer.values(FILES).chain(inner.values(FILES)).next();
    analysis.state.environment_name = file.map(|file| file.text.clone());
    analysis.invoke_after_settings(&inner.operands)
}

/// Programs that run a line on a machine that they manage.
pub(super) fn remote(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-a -c -C -m -r --app --args --command --remote");
    let code = match (name, arguments.word(0)) {
        ("heroku", "pg:psql") | ("fly" | "flyctl", "postgres" | "pg") => {
            return super::databases::client(analysis, name, words);
        }
        ("heroku", "run") => Some(Value::joined(arguments.after(1), " ")),
        ("ansible", _) => arguments.value("-a --args").cloned(),
        ("heroku", _) => None,
        _ => arguments
            .value("-c -C --command")
            .filter(|_| arguments.operands.iter().any(|word| word.text == "ssh"))
            .cloned(),
    };
    code.map_or_else(Value::unknown, |code| {
        analysis.run_at_site(Site::Remote, |analysis| analysis.shell(&code)).to_unknown()
    })
}
