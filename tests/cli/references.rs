//! The pages that are generated from the code. `UPDATE_DOCS=1 scripts/test references` rewrites them.

use std::fmt::Write;
use std::path::Path;

use ccaudit_guard::Rule;
use serde_json::Value;

#[track_caller]
pub(crate) fn assert_current(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == text,
        "{path} is stale: run `UPDATE_DOCS=1 scripts/test references`"
    );
}

#[test]
fn the_rule_reference_is_current() {
    let mut page = "# The guard's rules\n\n\
        This page is generated from the rules in `crates/guard/`. The examples are each rule's tests, for a user whose \
        project\n`~/app` has uncommitted work in `src`. Do not run them.\n"
        .to_owned();
    for rule in Rule::all() {
        let (response, severity) =
            (rule.default_response().name(), format!("{:?}", rule.severity).to_lowercase());
        write!(
            page,
            "\n## {}\n\n{}: **{response}** ({severity}).\n{}\n{}\n",
            rule.id, rule.summary, rule.why, rule.instead
        )
        .unwrap();
        if let Some(case) = rule.ask_instead() {
            write!(
                page,
                "\nUnless your settings choose its answer, it only **asks** about {}.\n",
                case.summary
            )
            .unwrap();
        }
        if !rule.matches.is_empty() {
            let (matches, ignores) = (rule.matches.join("\n"), rule.ignores.join("\n"));
            let asks = rule
                .ask_instead()
                .map(|case| format!("# Only asks\n{}\n\n", case.asks.join("\n")))
                .unwrap_or_default();
            write!(page, "\n```text\n# Matches\n{matches}\n\n{asks}# Leaves alone\n{ignores}\n```\n")
                .unwrap();
        }
    }
    assert_current("docs/rules.md", &page);
}

/// The keys of a schema as a table, with those of inner objects under dotted names.
fn key_rows(schema: &Value, prefix: &str, rows: &mut String) {
    for (name, key) in
        schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "$schema")
    {
        writeln!(rows, "| `{prefix}{name}` | {} | {} |", shape(key), key["description"].as_str().unwrap())
            .unwrap();
        let item = &key["anyOf"][1];
        for inner in [key, item, &item["anyOf"][1]] {
            key_rows(inner, &format!("{prefix}{name}."), rows);
        }
    }
}

fn shape(key: &Value) -> String {
    let each = |list: &Value, word: fn(&Value) -> String| {
        list.as_array().unwrap().iter().map(word).collect::<Vec<_>>().join(" or ")
    };
    match key["type"].as_str() {
        Some("string") => "text".to_owned(),
        Some("object") if key["additionalProperties"].is_object() => {
            format!("map to {}", shape(&key["additionalProperties"]))
        }
        Some(other) => other.to_owned(),
        None if key["enum"].is_array() => each(&key["enum"], |word| format!("`{}`", word.as_str().unwrap())),
        None if key["anyOf"][0]["type"] == "array" => format!("list of {}", shape(&key["anyOf"][1])),
        None => each(&key["anyOf"], shape),
    }
}

#[test]
fn the_settings_reference_is_current() {
    let sandbox = crate::sandbox();
    sandbox.shell("ccaudit init");
    let mut page = "# Settings\n\n\
        This page is generated from the code. Keys and words may be in any letter case, and a list of one needs no\n\
        brackets. [`schemas/`](../schemas) has JSON Schemas for editors, which `ccaudit init` copies into a project.\n"
        .to_owned();
    let settings = "settings.json\n\nThe project's `.ccaudit/settings.json` overrides `~/.ccaudit/settings.json` key by key. Comments and \
        trailing commas\nare fine. A relative path starts at the folder that holds that `.ccaudit`.";
    for (title, schema) in [
        ("A check's frontmatter", ccaudit_config::schema("", &ccaudit_audit::CHECK_KEYS)),
        ("audit.yaml", sandbox.read(".ccaudit/schemas/audit.schema.json")),
        (settings, sandbox.read(".ccaudit/schemas/settings.schema.json")),
    ] {
        write!(page, "\n## {title}\n\n| Key | Value | Meaning |\n|---|---|---|\n").unwrap();
        key_rows(&serde_json::from_str(&schema).unwrap(), "", &mut page);
    }
    assert_current("docs/settings.md", &page);
}

#[test]
fn the_command_reference_is_current() {
    let (sandbox, mut pending) = (crate::sandbox(), vec!["ccaudit".to_owned()]);
    let mut page = "# Commands\n\nThis page is generated from `--help`. A failure or an error exits 1, and nothing exits 2.\n".to_owned();
    while let Some(command) = pending.pop() {
        let help = sandbox.shell(&format!("{command} --help"));
        write!(page, "\n## {command}\n\n```text\n{help}```\n").unwrap();
        let listed =
            help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
        let inner = names.into_iter().rev().filter(|name| !["", "help"].contains(name));
        pending.extend(inner.map(|name| format!("{command} {name}")));
    }
    assert_current("docs/commands.md", &page);
}
