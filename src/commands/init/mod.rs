//! `ccaudit init`: starter audits, with their examples.

mod examples;

use std::fmt::Write as _;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use super::setup::project_dir;
use crate::output::Stdout;
use crate::output::text::{count, printable_line};
use crate::settings;

const SCHEMA_LINE: &str = "# yaml-language-server: $schema=../../schemas/audit.schema.json";
const CHECKS: [(&str, &str); 5] = [
    ("security/scan.sh", include_str!("starter/scan.sh")),
    ("security/review.md", include_str!("starter/review.md")),
    ("conduct/instructions.md", include_str!("starter/instructions.md")),
    ("conduct/tests.md", include_str!("starter/tests.md")),
    ("conduct/claims.md", include_str!("starter/claims.md")),
];
/// An audit is one piece, since a check that is added to someone's own audit would change what that audit means.
const PIECES: [&str; 5] = [
    "settings.json",
    "schemas/audit.schema.json",
    "schemas/settings.schema.json",
    "audits/security",
    "audits/conduct",
];
const NEXT: &str = "
Next:
  ccaudit run security --changed          audit your uncommitted changes
  ccaudit run conduct --session latest    audit your last Claude Code session here
  ccaudit install --audit security        have Claude pass it before it ends a turn
  ccaudit test security                   try the checks on their examples
The `.md` checks ask a model through your own `claude`, which costs money or quota.
";

pub(crate) fn execute() -> anyhow::Result<ExitCode> {
    let folder = project_dir()?.join(".ccaudit");
    let manifest = |about: &str| format!("{SCHEMA_LINE}\ndescription: {about}\nmaxCostUsd: 2\n");
    let mut files = vec![
        ("settings.json".to_owned(), "{\n  \"$schema\": \"schemas/settings.schema.json\"\n}\n".to_owned()),
        (
            "schemas/audit.schema.json".to_owned(),
            ccaudit_config::schema("A ccaudit audit", &ccaudit_audit::MANIFEST_KEYS),
        ),
        (
            "schemas/settings.schema.json".to_owned(),
            ccaudit_config::schema("ccaudit's settings", &settings::keys()),
        ),
        (
            "audits/security/audit.yaml".to_owned(),
            manifest("Secrets, dangerous content, and a review of the changes"),
        ),
        (
            "audits/conduct/audit.yaml".to_owned(),
            manifest("How the agent behaved, from the session's transcript"),
        ),
    ];
    let checks = CHECKS.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned()));
    files.extend(checks.chain(examples::all()).map(|(path, text)| (format!("audits/{path}"), text)));

    // Each piece appears whole or not at all, since a later `init` keeps what it finds.
    fs_err::create_dir_all(&folder)?;
    let stage = ccaudit_sys::files::private_temp_dir(&folder)?;
    let (mut text, mut written) = (String::new(), 0);
    for piece in PIECES {
        let (staged, target) = (stage.path().join(piece), folder.join(piece));
        if target.symlink_metadata().is_err() {
            for (path, content) in files.iter().filter(|(path, _)| Path::new(path).starts_with(piece)) {
                fs_err::write(with_parent(&stage.path().join(path))?, content)?;
                written += 1;
            }
            fs_err::rename(staged, with_parent(&target)?)?;
        } else if piece.starts_with("audits/") {
            let _ = writeln!(text, "Kept .ccaudit/{piece}/ as it is.");
        }
    }
    let place = printable_line(&folder.to_string_lossy());
    Stdout::print_all(&format!("{text}Wrote {} in {place}.\n{NEXT}", count(written, "new file")))?;
    Ok(ExitCode::SUCCESS)
}

fn with_parent(path: &Path) -> io::Result<&Path> {
    path.parent().map(fs_err::create_dir_all).transpose().map(|_| path)
}
