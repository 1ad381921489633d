//! `ccaudit guard replay`: shows how the guard would have answered the calls of past sessions. It changes nothing.

mod tally;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::{Context, bail};
use ccaudit_agent::transcript;
use serde_json::{Value, json};

use super::painted;
use crate::environment::Process;
use crate::output::text::{count, printable_line};
use crate::output::{Paint, Progress, Stdout, formats, print_warning};
use tally::Tally;

pub(super) fn execute(path: Option<&Path>, as_json: bool) -> anyhow::Result<ExitCode> {
    let files = path.map_or_else(|| transcript::all(&Process), transcript::below);
    if files.is_empty() {
        let root = path.map(Path::to_owned).or_else(|| transcript::folders(&Process).into_iter().next());
        let root = root.context("there is no home folder; name a transcript")?;
        bail!("there is no transcript at `{}`; name a `.jsonl` file, or a folder of them", root.display());
    }
    let tally = replay_all(&files);
    Stdout::print_all(&if as_json { format!("{:#}\n", to_json(&tally)) } else { to_text(&tally) })?;
    Ok(ExitCode::SUCCESS)
}

fn replay_all(files: &[PathBuf]) -> Tally {
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    let (mut progress, mut sessions) = (Progress::new("Replaying session"), Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let (sender, next) = (sender.clone(), &next);
            let work = move || {
                while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let _ = sender.send((file, tally::replay(file)));
                }
            };
            // The guard's limits on nesting assume the stack of a main thread.
            let _ = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
        }
        drop(sender);
        for (done, (file, result)) in results.into_iter().enumerate() {
            progress.show(done, files.len());
            match result {
                Ok(session) => sessions.push((file, session)),
                Err(error) => {
                    progress.wipe();
                    print_warning(&format!("{} was skipped: {error}", file.display()));
                }
            }
        }
    });
    sessions.sort_by_key(|(file, _)| *file);
    Tally::from_sessions(sessions)
}

fn to_json(tally: &Tally) -> Value {
    let rules = tally.rules.iter().rev().map(|((response, rule), stats)| {
        let examples = stats.examples.iter().map(|(call, file)| json!({ "call": call, "transcript": file.to_string_lossy() }));
        json!({ "rule": rule, "response": response.name(), "count": stats.count, "examples": examples.collect::<Value>() })
    });
    let secrets = tally.secrets.iter().map(|(kind, secret)| {
        let transcripts: Value = secret.transcripts.iter().map(|file| file.to_string_lossy()).collect();
        json!({ "kind": kind, "distinct": secret.values.len(), "sources": secret.sources, "transcripts": transcripts })
    });
    json!({
        "version": formats::VERSION,
        "sessions": tally.sessions,
        "calls": tally.calls,
        "stopped": tally.stopped,
        "warned": tally.warned,
        "rules": rules.collect::<Value>(),
        "secrets": secrets.collect::<Value>(),
    })
}

fn to_text(tally: &Tally) -> String {
    let paint = Paint::stdout();
    let (calls, sessions) = (count(tally.calls, "tool call"), count(tally.sessions, "session"));
    let mut text = format!(
        "Of {calls} in {sessions}, the guard would have stopped {} and warned of {}.\n",
        tally.stopped, tally.warned
    );
    for ((response, rule), stats) in tally.rules.iter().rev() {
        let _ = writeln!(
            text,
            "\n{} {}  {}",
            painted(*response, paint),
            paint.bold(&printable_line(rule)),
            count(stats.count, "call")
        );
        for call in stats.examples.keys() {
            let _ = writeln!(text, "     {} {}", paint.dim("|"), printable_line(call));
        }
    }
    text += if tally.secrets.is_empty() {
        "\nNo secret that ccaudit knows reached the model.\n"
    } else {
        "\nSecrets that reached the model. Replace those that are live:\n"
    };
    for (kind, secret) in &tally.secrets {
        let sources = printable_line(&secret.sources.iter().cloned().collect::<Vec<_>>().join(", "));
        let _ = writeln!(
            text,
            "  {} {kind}, by way of {sources}, in {}",
            secret.values.len(),
            count(secret.transcripts.len(), "session")
        );
    }
    if !tally.rules.is_empty() {
        text += "\nCalls were judged by today's files and settings. `ccaudit guard allow RULE` turns a rule off.\n";
    }
    text
}
