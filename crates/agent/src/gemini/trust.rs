//! Whether the user has trusted a folder. In one that is not trusted, Gemini CLI runs no hook, not even the user's.

use std::path::{Path, PathBuf};

use ccaudit_config::Document;
use ccaudit_sys::files::real_path;
use serde_json::Value;

use super::Gemini;
use crate::wiring::Obstacle;
use crate::{Agent, Environment};

const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";

pub(super) fn obstacle(
    folder: &Path,
    uses_folder_trust: bool,
    environment: &dyn Environment,
) -> Option<Obstacle> {
    let untrusted = format!("Gemini CLI does not trust {}, so it runs no hook there", folder.display());
    match environment.variable(TRUST_VARIABLE) {
        Some(value) if value == "true" => return None,
        Some(value) if value == "false" => {
            return Some(Obstacle { fact: untrusted, fix: format!("unset {TRUST_VARIABLE}") });
        }
        _ if !uses_folder_trust => return None,
        _ => {}
    }
    let usual_file = || Some(Gemini.config_dir(environment)?.join("trustedFolders.json"));
    let file = environment.path("GEMINI_CLI_TRUSTED_FOLDERS_PATH").or_else(usual_file)?;
    match Document::open(&file) {
        Ok(rules) if is_trusted(&real_path(folder), &rules.value()) => None,
        Ok(_) => Some(Obstacle {
            fact: untrusted,
            fix: "start `gemini` in that folder, and choose to trust it".to_owned(),
        }),
        Err(problem) => Some(Obstacle {
            fact: format!("{} cannot be read: {}", file.display(), problem.message),
            fix: "repair that file".to_owned(),
        }),
    }
}

/// Of the rules that cover the folder, the one with the longest path decides.
fn is_trusted(folder: &Path, rules: &Value) -> bool {
    let covers = |(path, level): &(&String, &Value)| {
        let mut covered: PathBuf = real_path(Path::new(path));
        if *level == "TRUST_PARENT" {
            covered.pop();
        }
        folder.starts_with(covered)
    };
    let rule = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    rule.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn the_longest_rule_that_covers_a_folder_decides() {
        for (rules, expected) in [
            (json!({}), false),
            (json!({ "/w": "TRUST_FOLDER" }), true),
            (json!({ "/w/ap": "TRUST_FOLDER" }), false),
            (json!({ "/w/other": "TRUST_PARENT" }), true),
            (json!({ "/w": "TRUST_FOLDER", "/w/app": "DO_NOT_TRUST" }), false),
            (json!({ "/w/app": "TRUST_FOLDER", "/w": "DO_NOT_TRUST" }), true),
        ] {
            assert_eq!(super::is_trusted("/w/app".as_ref(), &rules), expected, "{rules}");
        }
    }
}
