//! Reads a finished shell check's exit status and output.

use ccaudit_sys::{Ending, Finished};

use crate::finding::Verifier;
use crate::outcome::{Outcome, Verdict, with_output};
use crate::plan::Check;
use crate::{Context, keep_ends};

/// This much is read for findings, and less is shown.
pub(crate) const OUTPUT_BYTES_PER_END: usize = 2 << 20;
const SHOWN_BYTES: usize = 32 << 10;

/// `cause`, and then what the check printed.
pub(crate) fn error(cause: &str, finished: &Finished) -> Outcome {
    let [stdout, stderr] = redacted(finished).map(shown);
    Outcome::Error(with_output(cause, &[&stdout, &stderr]))
}

pub(crate) fn outcome(finished: &Finished, check: &Check, context: &Context) -> Outcome {
    let error = |cause: &str| error(cause, finished);
    match finished.ending {
        Ending::Exited(0) => Outcome::Pass(Verdict::default()),
        Ending::Exited(126) => error("a command could not be run (exit status 126)"),
        Ending::Exited(127) => error("a command was not found (exit status 127)"),
        Ending::Signalled(signal) => error(&format!("killed by {signal}")),
        Ending::NeededTerminal => error("it tried to use the terminal, perhaps to ask for a password"),
        Ending::Exited(status) => {
            let (streams, mut verifier) = (redacted(finished), Verifier::new(context, &check.cwd));
            let lines = streams.iter().flat_map(|(text, _)| text.lines());
            let findings = lines.filter_map(|line| verifier.read(line)).collect();
            let output = streams.into_iter().find(|(text, _)| !text.trim().is_empty());
            let reason = output.map_or_else(
                || format!("exit status {status}, with no output"),
                |it| with_output("", &[&shown(it)]),
            );
            Outcome::Fail(Verdict {
                reason: Some(reason),
                findings,
                lists_findings: true,
                incomplete: match status {
                    129..=192 => Some(
                        "It was ended by a signal, so its findings cannot be compared with the baseline.",
                    ),
                    _ => {
                        finished.is_cut.then_some("Its output is too long to be compared with the baseline.")
                    }
                },
                ..Verdict::default()
            })
        }
    }
}

/// Each stream's text, and by how many bytes the stream was longer.
fn redacted(finished: &Finished) -> [(String, u64); 2] {
    [(&finished.stdout, finished.lengths[0]), (&finished.stderr, finished.lengths[1])].map(
        |(text, length)| {
            // Colour codes go first, since one may stand in the middle of a secret.
            let mut clean = console::strip_ansi_codes(text).into_owned();
            ccaudit_secrets::redact_in_place(&mut clean);
            (clean, length.saturating_sub(text.len() as u64))
        },
    )
}

fn shown((text, dropped): (String, u64)) -> String {
    keep_ends(text, SHOWN_BYTES, |cut| format!("\n[… {} bytes left out …]\n", cut as u64 + dropped))
}
