//! Finds the statements of a script whose failure bash ignores even with `-e`.

use crate::shell::{self, Statement};

/// Commands that test a condition. Before `&&`, their failure is an answer and not an error.
const CONDITIONS: [&str; 10] = ["[", "[[", "test", "grep", "rg", "command", "type", "which", "hash", "true"];
/// Commands that respond to a condition. A chain that ends in one is an `if` in short form.
const RESPONSES: [&str; 7] = ["exit", "return", "continue", "break", "false", "echo", "printf"];

/// A statement that can fail without failing its script.
#[derive(Debug, PartialEq, Eq)]
pub enum IgnoredFailure {
    /// The statement starts with `!`.
    Negated(String),
    /// The statement stands before `&&`.
    Chained(String),
}

/// The ignored failures among a script's top-level statements. A script that cannot be parsed has none.
pub fn ignored_failures(script: &str) -> Vec<IgnoredFailure> {
    let statements = shell::parse(script).unwrap_or_default();
    let chains: Vec<&[Statement]> =
        statements.split_inclusive(|statement| statement.ignores_status).collect();
    // The last chain gives the script its status, and `$?` reads that of the one before.
    let followed = chains.windows(2).filter(|pair| !pair[1][0].text.contains("$?"));
    followed.filter_map(|pair| ignored_failure_in(pair[0])).collect()
}

fn ignored_failure_in(chain: &[Statement]) -> Option<IgnoredFailure> {
    let (last, earlier) = chain.split_last()?;
    let runs_one_of = |statement: &Statement, programs: &[&str]| {
        statement.commands.iter().any(|command| programs.contains(&&*command.words[0].text))
    };
    if last.commands.iter().any(|command| command.operator == "||") {
        return None;
    }
    if last.text.starts_with("! ") {
        return Some(IgnoredFailure::Negated(last.text.clone()));
    }
    if runs_one_of(last, &RESPONSES) {
        return None;
    }
    let hidden =
        earlier.iter().find(|statement| !statement.has_block && !runs_one_of(statement, &CONDITIONS))?;
    Some(IgnoredFailure::Chained(hidden.text.clone()))
}

#[cfg(test)]
mod tests {
    use super::IgnoredFailure::{Chained, Negated};
    use super::ignored_failures;

    #[test]
    fn a_negation_or_a_chain_before_the_last_line_is_reported() {
        assert_eq!(ignored_failures("! grep a x\n! grep b x\n"), [Negated("! grep a x".to_owned())]);
        assert_eq!(ignored_failures("! a | b; c"), [Negated("! a | b".to_owned())]);
        assert_eq!(ignored_failures("ruff check && mypy\npytest"), [Chained("ruff check".to_owned())]);
    }

    #[test]
    fn a_status_that_the_script_uses_is_not_reported() {
        for script in [
            "a\n! grep a x\n# done\n",
            "a\nb &&\n  c",
            "! grep a x || exit 1\nb",
            "a && b || exit 1\nc",
            "a && b\nstatus=$?",
            "if ! a; then exit 1; fi\nb",
            "[[ -f .env ]] && . .env\nb",
            "git diff --quiet && exit 0\nb",
        ] {
            assert_eq!(ignored_failures(script), [], "{script}");
        }
    }
}
