//! `ccaudit init`: an audit of the project's own tools, and starter audits with their examples.

mod conduct_examples;
mod disk;
mod examples;
mod project;

use std::fmt::Write as _;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use crate::output::text::{count, printable_line};
use crate::output::{Stdout, problems};
use crate::settings;

const SCHEMA_LINE: &str = "# yaml-language-server: $schema=../../schemas/audit.schema.json";
const CHECKS: [(&str, &str); 5] = [
    ("security/scan.sh", include_str!("starter/scan.sh")),
    ("security/review.md", include_str!("starter/review.md")),
    ("conduct/instructions.md", include_str!("starter/instructions.md")),
    ("conduct/tests.md", include_str!("starter/tests.md")),
    ("conduct/claims.md", include_str!("starter/claims.md")),
];
const PROJECT: &str = "audits/project";
/// Prettier, ruff and biome read the settings nearest to a file. These three files keep them from checking
/// `.ccaudit`.
const PRETTIER_SETTINGS: &str = r#"# Keeps prettier from checking the files in this folder.
requirePragma: true
# Prettier's parser for JSON would ignore that.
overrides:
  - files: "*.json"
    options:
      parser: yaml
"#;
const RUFF_SETTINGS: &str = "# Keeps ruff from checking the examples in this folder.\nexclude = [\"*\"]\n";
const BIOME_SETTINGS: &str = "{\n  \"root\": false,\n  \"formatter\": { \"enabled\": false }\n}\n";
const NEXT_WITH_PROJECT: &str =
    "  ccaudit run project                     run your own tools; init has run none
  ccaudit baseline project                if they fail, accept today's findings
  ccaudit install --audit project         have Claude pass them to end a turn
";
const NEXT: &str = "  ccaudit run security --changed          audit your uncommitted changes
  ccaudit run conduct --session latest    audit your last Claude Code session here
  ccaudit install --audit security        have Claude pass it before it ends a turn
  ccaudit test security                   try the checks on their examples
The `.md` checks ask a model through your own `claude`, which costs money or quota.
";

pub(crate) fn execute() -> anyhow::Result<ExitCode> {
    let root = crate::folders::project()?;
    let folder = root.join(".ccaudit");
    let found = folder.join(PROJECT).symlink_metadata().is_err().then(|| disk::detect(&root));
    let manifest = |about: &str| format!("{SCHEMA_LINE}\ndescription: {about}\nmaxCostUsd: 2\n");
    let mut files = vec![
        (".prettierrc.yaml".to_owned(), PRETTIER_SETTINGS.to_owned()),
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
    files.extend(found.iter().flat_map(project_files));
    // Each audit is created as a unit or not at all. Adding a starter check to the user's own audit would change its
    // meaning.
    let units: Vec<String> =
        files.iter().map(|(path, _)| path.trim_end_matches("/audit.yaml").to_owned()).collect();
    let checks = CHECKS.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned()));
    files.extend(checks.chain(examples::all()).map(|(path, text)| (format!("audits/{path}"), text)));

    let (mut text, mut written) = (String::new(), 0);
    match &found {
        Some(found) => {
            problems::print(found.problems.iter(), &crate::folders::current()?);
            text = project::summary(found) + "\n";
        }
        None => writeln!(text, "Kept .ccaudit/{PROJECT}/ as it is.")?,
    }
    for unit in &units {
        if folder.join(unit).symlink_metadata().is_err() {
            written += create(&folder, unit, &files)?;
        } else if unit.starts_with("audits/") {
            let _ = writeln!(text, "Kept .ccaudit/{unit}/ as it is.");
        }
    }
    let place = printable_line(&folder.to_string_lossy());
    let first = if folder.join(PROJECT).join("audit.yaml").exists() { NEXT_WITH_PROJECT } else { "" };
    Stdout::print_all(&format!(
        "{text}Wrote {} in {place}.\n\nNext:\n{first}{NEXT}",
        count(written, "new file")
    ))?;
    Ok(ExitCode::SUCCESS)
}

/// The files that depend on the project's tools. If no check was found, no audit is written, since an empty one would
/// always pass.
fn project_files(found: &ccaudit_detect::Detection) -> Vec<(String, String)> {
    let mut files = Vec::new();
    if !found.checks.is_empty() {
        files.push((format!("{PROJECT}/audit.yaml"), format!("{SCHEMA_LINE}\n{}", project::manifest(found))));
    }
    for (tool, file, text) in [("ruff", "ruff.toml", RUFF_SETTINGS), ("biome", "biome.json", BIOME_SETTINGS)]
    {
        if found.uses(tool) {
            files.push((file.to_owned(), text.to_owned()));
        }
    }
    files
}

/// Creates one file or audit folder atomically, because a later `init` would keep a half-written one. Returns the
/// number of files.
fn create(folder: &Path, unit: &str, files: &[(String, String)]) -> io::Result<usize> {
    let target = folder.join(unit);
    let parent = target.parent().unwrap_or(folder);
    fs_err::create_dir_all(parent)?;
    let stage = ccaudit_sys::files::private_temp_dir(parent)?;
    let own: Vec<_> = files.iter().filter(|(path, _)| Path::new(path).starts_with(unit)).collect();
    for (path, content) in &own {
        ccaudit_sys::files::rewrite(&stage.path().join(path), content.as_bytes())?;
    }
    fs_err::rename(stage.path().join(unit), target)?;
    Ok(own.len())
}
