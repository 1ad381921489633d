//! The statements of a script whose failure bash ignores even with `-e`.

use crate::shell::{self, Statement};

/// Before `&&` these ask a question, and it is no failure if the answer is no.
const CONDITIONS: [&str; 10] = ["[", "[[", "test", "grep", "rg", "command", "type", "which", "hash", "true"];
/// After `&&` these react to an answer.
const REACTIONS: [&str; 7] = ["exit", "return", "continue", "break", "false", "echo", "printf"];

/// A statement that can fail without failing its script.
#[derive(Debug, PartialEq, Eq)]
pub enum IgnoredFailure {
    /// It starts with `!`.
    Negated(String),
    /// It stands before `&&`.
    Chained(String),
}

/// Looks at the top level only, and finds nothing in a script that it cannot read.
pub fn ignored_failures(script: &str) -> Vec<IgnoredFailure> {
    let statements = shell::parse(script).unwrap_or_default();
    let chains: Vec<&[Statement]> = statements.split_inclusive(|it| it.is_unchecked).collect();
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
    } else if last.text.starts_with("! ") {
        return Some(IgnoredFailure::Negated(last.text.clone()));
    } else if runs_one_of(last, &REACTIONS) {
        return None;
    }
    let hidden = earlier.iter().find(|it| !it.has_block && !runs_one_of(it, &CONDITIONS))?;
    Some(IgnoredFailure::Chained(hidden.text.clone()))
}

#[cfg(test)]
mod tests {
    use super::IgnoredFailure::{Chained, Negated};
    use super::ignored_failures;

    #[test]
    fn a_failure_before_the_last_line_is_lost_after_a_negation_and_in_a_chain() {
        assert_eq!(ignored_failures("! grep a x\n! grep b x\n"), [Negated("! grep a x".to_owned())]);
        assert_eq!(ignored_failures("! a | b; c"), [Negated("! a | b".to_owned())]);
        assert_eq!(ignored_failures("ruff check && mypy\npytest"), [Chained("ruff check".to_owned())]);
    }

    #[test]
    fn a_status_that_the_script_uses_is_not_lost() {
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
