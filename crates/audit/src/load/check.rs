//! Reads one check file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ccaudit_agent::judge::MODEL_ALIASES;
use ccaudit_config::{Fields, Key, Node, Position, Problems, Reader, Shape, Source, nearest, read_bytes};

use super::frontmatter::{self, Frontmatter};
use super::items::{Found, has_extension, is_readme};
use super::judge_keys;
use crate::plan::{Check, Kind};
use crate::{Paths, shell};

pub const KEYS: [Key; 15] = [
    Key::new("name", Shape::Text, "Required. Equal names are told apart by path."),
    Key::new("description", Shape::Text, "Shown by `ccaudit list`."),
    Key::new("hint", Shape::Text, "What to do about a failure. It is shown with each one."),
    Key::new("paths", Shape::List(&Shape::Text), "The files that the check is about. Default: all."),
    Key::new(
        "unless",
        Shape::List(&Shape::Text),
        "Skip the check when one of these files changed, and in a run on all files.",
    ),
    Key::new(
        "inputs",
        Shape::List(&Shape::Text),
        "For a shell check: reuse its last pass while it and these files are unchanged.",
    ),
    Key::new(
        "severity",
        Shape::Choice(&["error", "warn"]),
        "With `warn`, a failure or an error is reported, and never blocks or fails. Default: `error`.",
    ),
    Key::new(
        "requires",
        Shape::List(&Shape::Choice(&["transcript"])),
        "Skip the check when there is no transcript.",
    ),
    Key::new(
        "timeout",
        Shape::Either(&[Shape::Amount, Shape::Text]),
        "Seconds, or a time such as `90s` or `10m`. Default: `5m`.",
    ),
    Key::new(
        "report",
        Shape::Text,
        "For a shell check: a SARIF or JUnit file that it writes, from the folder that it runs in.",
    ),
    Key::new(
        "model",
        Shape::Text,
        "For an agent check: `haiku`, `sonnet`, `opus` or a full model id. Default: `haiku`.",
    ),
    Key::new(
        "cache",
        Shape::Flag,
        "`false` asks the judge every time, or runs a check with `inputs` every time. Default: `true`.",
    ),
    judge_keys::TOOLS,
    judge_keys::SCOPE,
    judge_keys::WHEN,
];
const DEFAULT_TIMEOUT: Duration = Duration::from_mins(5);
const MAX_TIMEOUT: Duration = Duration::from_hours(24);

/// `None` for a helper or an unreadable file. A check with mistakes is still returned, so that its
/// dependencies can be examined too.
pub(super) fn read(found: &Found, audit_dir: &Path, cwd: &Path, problems: &mut Problems) -> Option<Check> {
    let path = &found.path;
    let bytes = read_bytes(path).map_err(|error| problems.add(Source::unreadable(path, &error))).ok()?;
    let is_script = has_extension(path, "sh");
    let source = Source::new(path, &String::from_utf8_lossy(&bytes));
    let names = KEYS.map(|key| key.name);
    let header = if is_script {
        frontmatter::of_script(&source.text, &names)
    } else {
        frontmatter::of_prompt(&source.text)
    };
    let telling_keys = if is_readme(path) { &names[..1] } else { &names };
    if found.may_be_helper && !header.as_ref().is_some_and(|header| header.mentions(telling_keys)) {
        return None;
    }
    // A script's other bytes are its interpreter's business.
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
    let requirements = fields.get("requires").map_or(&[][..], Node::items);
    let name = one_line(fields.get("name").and_then(|node| reader.text(node)).unwrap_or(default_name));
    if let Some(at) = fields.key("model").filter(|_| !matches!(kind, Kind::Agent { .. })) {
        let message = format!("`model` means nothing to {}", kind.in_words());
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
        description: fields.get("description").and_then(|node| reader.text(node)).map(one_line),
        hint: fields.get("hint").and_then(|node| reader.text(node)).map(str::to_owned),
        file: reader.source.path.clone(),
        line: None,
        kind,
        prerequisites: Vec::new(),
        audit_dir: audit_dir.to_owned(),
        cwd: cwd.to_owned(),
        package: String::new(),
        timeout: fields.get("timeout").and_then(|node| timeout(node, reader)).unwrap_or(DEFAULT_TIMEOUT),
        requires_transcript: requirements
            .iter()
            .filter_map(|it| reader.choice(it, &[("transcript", ())]))
            .count()
            > 0,
    }
}

fn only_warns(node: &Node, reader: &mut Reader) -> Option<bool> {
    reader.choice(node, &[("error", false), ("warn", true), ("warning", true)])
}

fn inputs(fields: &Fields, kind: &Kind, reader: &mut Reader) -> Option<Paths> {
    let at = fields.key("inputs")?;
    if !kind.is_shell() {
        let message = format!("`inputs` means nothing to {}", kind.in_words());
        reader.warn(at, message, "remove it; `paths` says which files a check is about");
        return None;
    }
    globs("inputs", "no pass is reused", fields, reader)
}

/// `if_empty` says what follows from an empty list.
fn globs(key: &str, if_empty: &str, fields: &Fields, reader: &mut Reader) -> Option<Paths> {
    let (at, nodes) = (fields.key(key)?, fields.get(key).map_or(&[][..], Node::items));
    if nodes.is_empty() {
        reader.warn(at, format!("`{key}` is empty, so {if_empty}"), "list some globs, or remove the key");
        return None;
    }
    let globs: Vec<String> =
        nodes.iter().map(|node| reader.text(node).map(str::to_owned)).collect::<Option<_>>()?;
    // As one glob, `src/**, lib/**` would match nothing, and the check would never run.
    let is_list = |glob: &String| {
        glob.split(['{', '}']).step_by(2).any(|part| part.contains(',') || part.contains(" *"))
    };
    let fault =
        globs.iter().position(is_list).map(|index| (index, "it looks like several globs in one".to_owned()));
    let paths = fault.map_or_else(|| Paths::new(globs), Err);
    let hint = format!(r#"write globs from the project's root, as in `{key}: ["src/**", "*.py"]`"#);
    paths
        .map_err(|(index, cause)| reader.error(nodes[index].at, format!("this is no glob: {cause}"), hint))
        .ok()
}

fn report(fields: &Fields, kind: &Kind, reader: &mut Reader) -> Option<PathBuf> {
    let at = fields.key("report")?;
    if !kind.is_shell() {
        reader.warn(
            at,
            format!("`report` means nothing to {}", kind.in_words()),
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
    reader.source.yaml_part(&header.yaml, header.origin).map_err(|problem| reader.problems.add(problem)).ok()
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
        let fault = if has_crlf { "Windows line ends (CRLF)" } else { "a byte order mark" };
        reader.error(
            Position::line(index + 1),
            format!("a shell cannot read this script's {fault}, and a clean copy would change what this line means"),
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
            || typed.contains(|it: char| it.is_whitespace() || it.is_control()) =>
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

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
