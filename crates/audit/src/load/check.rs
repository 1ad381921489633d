//! Reads one check file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ccaudit_agent::judge::MODEL_ALIASES;
use ccaudit_config::{Fields, Node, Position, Problems, Reader, Source, nearest, read_bytes};

use super::check_keys::KEYS;
use super::frontmatter::{self, Frontmatter};
use super::items::{Found, is_readme};
use super::judge_keys;
use super::size::{MAX_GLOBS, count_globs};
use crate::plan::{Check, Kind};
use crate::project::has_extension;
use crate::text::single_spaced;
use crate::{Paths, shell};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(5);
const MAX_TIMEOUT: Duration = Duration::from_hours(24);

/// Reads a check file. Returns `None` for a helper or an unreadable file. A check with mistakes is still returned, so
/// that its dependencies can be examined too.
pub(super) fn read(found: &Found, audit_dir: &Path, cwd: &Path, problems: &mut Problems) -> Option<Check> {
    let path = &found.path;
    let bytes = match read_bytes(path) {
        Ok(bytes) => bytes,
        Err(error) => {
            problems.add(Source::unreadable(path, &error));
            return None;
        }
    };
    let is_script = has_extension(path, "sh");
    let source = Source::new(path, &String::from_utf8_lossy(&bytes));
    let names = KEYS.map(|key| key.name);
    let header = if is_script {
        frontmatter::of_script(&source.text, &names)
    } else {
        frontmatter::of_prompt(&source.text)
    };
    let check_keys = if is_readme(path) { &names[..1] } else { &names };
    if found.may_be_helper && !header.as_ref().is_some_and(|header| header.mentions(check_keys)) {
        return None;
    }
    // Only a script's frontmatter must be UTF-8. The rest is left to its interpreter.
    if (!is_script || header.is_none())
        && let Err(problem) = Source::decode(path, &bytes)
    {
        problems.add(problem);
        return None;
    }

    let reader = &mut Reader { source: &source, problems };
    let root = parse(header.as_ref(), is_script, reader);
    let fields = root.as_ref().and_then(|root| reader.fields(root, &KEYS));
    let opening = Position::line(header.as_ref().map_or(1, |header| header.origin.line - 1));
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if fields.as_ref().is_some_and(|fields| fields.get("name").is_none()) {
        reader.error(opening, "this check has no `name`", format!("add `name: {stem}` to its frontmatter"));
    }
    let fields = fields.unwrap_or_default();
    let kind = if is_script {
        script(&bytes, reader)
    } else {
        prompt(header.and_then(|header| header.body), opening, &fields, reader)
    };
    Some(with_fields(&fields, kind, &stem, audit_dir, cwd, reader))
}

/// A check with the keys that frontmatter and an inline check have in common. Its file is the reader's.
pub(super) fn with_fields(
    fields: &Fields,
    kind: Kind,
    default_name: &str,
    audit_dir: &Path,
    cwd: &Path,
    reader: &mut Reader,
) -> Check {
    let mut requires_transcript = false;
    for node in fields.get("requires").map_or(&[][..], Node::items) {
        requires_transcript |= reader.choice(node, &[("transcript", ())]).is_some();
    }
    let name = single_spaced(fields.get("name").and_then(|node| reader.text(node)).unwrap_or(default_name));
    if let Some(at) = fields.key("model").filter(|_| !matches!(kind, Kind::Agent { .. })) {
        let message = format!("`model` has no effect on {}", kind.description());
        reader.warn(at, message, "remove it, or write the check as a `.md` prompt");
    }
    Check {
        label: name.clone(),
        name,
        id: String::new(),
        paths: globs("paths", "the check is about all files", fields, reader),
        unless: globs("unless", "it never skips the check", fields, reader),
        inputs: inputs(fields, &kind, reader),
        only_warns: fields.get("severity").and_then(|node| only_warns(node, reader)).unwrap_or(false),
        is_cacheable: fields.get("cache").and_then(|node| reader.flag(node)).unwrap_or(true),
        judge_options: judge_keys::read(fields, matches!(kind, Kind::Agent { .. }), reader),
        report: report(fields, &kind, reader),
        description: fields.get("description").and_then(|node| reader.text(node)).map(single_spaced),
        hint: fields.get("hint").and_then(|node| reader.text(node)).map(str::to_owned),
        file: reader.source.path.clone(),
        line: None,
        kind,
        prerequisites: Vec::new(),
        audit_dir: audit_dir.to_owned(),
        cwd: cwd.to_owned(),
        package: String::new(),
        timeout: fields.get("timeout").and_then(|node| timeout(node, reader)).unwrap_or(DEFAULT_TIMEOUT),
        requires_transcript,
    }
}

fn only_warns(node: &Node, reader: &mut Reader) -> Option<bool> {
    reader.choice(node, &[("error", false), ("warn", true), ("warning", true)])
}

fn inputs(fields: &Fields, kind: &Kind, reader: &mut Reader) -> Option<Paths> {
    let at = fields.key("inputs")?;
    if !kind.is_shell() {
        let message = format!("`inputs` has no effect on {}", kind.description());
        reader.warn(at, message, "remove it; `paths` says which files a check is about");
        return None;
    }
    globs("inputs", "no pass is reused", fields, reader)
}

/// Reads a list of globs. `if_empty` describes the effect of an empty list, for the warning.
fn globs(key: &str, if_empty: &str, fields: &Fields, reader: &mut Reader) -> Option<Paths> {
    let (at, nodes) = (fields.key(key)?, fields.get(key).map_or(&[][..], Node::items));
    if nodes.is_empty() {
        reader.warn(at, format!("`{key}` is empty, so {if_empty}"), "list some globs, or remove the key");
        return None;
    }
    let globs: Vec<String> =
        nodes.iter().map(|node| reader.text(node).map(str::to_owned)).collect::<Option<_>>()?;
    if count_globs(&globs) > MAX_GLOBS {
        reader.error(at, format!("`{key}` has more than the limit of {MAX_GLOBS} globs"), "use wildcards");
        return None;
    }
    // As one glob, `src/**, lib/**` would match nothing, and the check would never run.
    let is_list = |glob: &String| {
        glob.split(['{', '}']).step_by(2).any(|part| part.contains(',') || part.contains(" *"))
    };
    let paths = match globs.iter().position(is_list) {
        Some(index) => Err((index, "it looks like several globs in one".to_owned())),
        None => Paths::new(globs),
    };
    let hint = format!(r#"write globs from the project's root, as in `{key}: ["src/**", "*.py"]`"#);
    match paths {
        Ok(paths) => Some(paths),
        Err((index, cause)) => {
            reader.error(nodes[index].at, format!("this is not a valid glob: {cause}"), hint);
            None
        }
    }
}

fn report(fields: &Fields, kind: &Kind, reader: &mut Reader) -> Option<PathBuf> {
    let at = fields.key("report")?;
    if !kind.is_shell() {
        reader.warn(
            at,
            format!("`report` has no effect on {}", kind.description()),
            "remove it, or write the check as a `.sh` script",
        );
        return None;
    }
    let Some(node) = fields.get("report") else {
        reader.error(
            at,
            "`report` names no file",
            "write a path, as in `report: build/junit.xml`, or remove the key",
        );
        return None;
    };
    reader.text(node).map(PathBuf::from)
}

fn parse(header: Option<&Frontmatter>, is_script: bool, reader: &mut Reader) -> Option<Node> {
    let (fence, name) = if is_script { ("# ---", "# name: …") } else { ("---", "name: …") };
    let Some(header) = header else {
        let hint = format!(
            "start it with the lines `{fence}`, `{name}` and `{fence}`; a helper's name starts with `_`"
        );
        reader.error(Position::line(1), "this check has no frontmatter, so it has no `name`", hint);
        return None;
    };
    if header.body.is_none() {
        let hint = format!("end it with a line `{fence}`");
        reader.error(Position::line(header.origin.line - 1), "this frontmatter is never closed", hint);
        return None;
    }
    match reader.source.yaml_part(&header.yaml, header.origin) {
        Ok(root) => Some(root),
        Err(problem) => {
            reader.problems.add(problem);
            None
        }
    }
}

fn script(bytes: &[u8], reader: &mut Reader) -> Kind {
    let text = &reader.source.text;
    let interpreter = shell::interpreter(text);
    let has_bom = bytes.starts_with("\u{feff}".as_bytes());
    let has_crlf = bytes.windows(2).any(|pair| pair == b"\r\n") || !bytes.contains(&b'\n');
    let clean_copy = ((has_bom || has_crlf) && shell::is_shell(&interpreter)).then(|| text.clone());
    // A copy lies elsewhere, so a script that looks for its own folder would go wrong.
    let uses_own_path = |line: &str| ["$0", "${0", "BASH_SOURCE"].iter().any(|name| line.contains(name));
    if clean_copy.is_some()
        && let Some(index) = text.lines().position(uses_own_path)
    {
        let mistake = if has_crlf { "Windows line ends (CRLF)" } else { "a byte order mark" };
        reader.error(
            Position::line(index + 1),
            format!("a shell cannot read this script's {mistake}, and a clean copy would change what this line means"),
            "save it as plain UTF-8 with LF line ends; `*.sh text eol=lf` in .gitattributes keeps them",
        );
    }
    Kind::Shell { interpreter, clean_copy }
}

fn prompt(body: Option<&str>, opening: Position, fields: &Fields, reader: &mut Reader) -> Kind {
    if body.is_some_and(|body| body.trim().is_empty()) {
        reader.error(
            opening,
            "this check has no prompt",
            "write what the judge is to check below the frontmatter",
        );
    }
    Kind::Agent {
        model: fields
            .get("model")
            .and_then(|node| model(node, reader))
            .unwrap_or(MODEL_ALIASES[0].to_owned()),
        prompt: body.unwrap_or_default().trim().to_owned(),
    }
}

fn model(node: &Node, reader: &mut Reader) -> Option<String> {
    const WANTED: &str = "`haiku`, `sonnet`, `opus` or a full model id";
    let typed = reader.text(node)?;
    match nearest(typed, MODEL_ALIASES) {
        Some(alias) if alias.eq_ignore_ascii_case(typed) => Some(alias.to_owned()),
        Some(alias) => reader.expected(node, WANTED, format!("did you mean `{alias}`?")),
        None if typed.starts_with('-')
            || typed.contains(|character: char| character.is_whitespace() || character.is_control()) =>
        {
            reader.expected(node, WANTED, "a model id is one word")
        }
        None => Some(typed.to_owned()),
    }
}

fn timeout(node: &Node, reader: &mut Reader) -> Option<Duration> {
    let typed = reader.text(node)?.to_lowercase();
    let duration = match typed.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&typed).ok(),
    };
    duration.filter(|duration| !duration.is_zero() && *duration <= MAX_TIMEOUT).or_else(|| {
        reader.expected(
            node,
            "a time above zero and up to 24 hours",
            "write seconds, or a unit: `90`, `90s`, `10m`",
        )
    })
}
