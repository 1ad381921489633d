//! How a script reads its own arguments, so that only what was asked of it is followed.

use crate::analysis::{Analysis, Status};
use crate::value::{HOLE, Value};

/// The variable in which we keep the position of `getopts` within a cluster such as `-rf`. It is a variable so that
/// each branch has its own, and its name has a space so that no script can use it.
const LETTER_INDEX: &str = "OPTIND letter";

impl Analysis<'_> {
    pub(super) fn getopts(&mut self, words: &[Value]) {
        let [letters, variable, ..] = words else { return };
        let is_known = |arguments: &[Value]| {
            words.len() == 2 && arguments.iter().all(|word| !word.text.starts_with(HOLE))
        };
        let Some(arguments) = self.state.arguments.clone().filter(|all| self.is_in_script() && is_known(all))
        else {
            self.state.has_unseen_assignments = true;
            for name in [variable.text.as_str(), "OPTARG", "OPTIND"] {
                self.assign(name, Value::unknown());
            }
            return;
        };
        let number = |name| self.variable(name).text.parse::<usize>().map_or(1, |number| number.max(1));
        let (mut index, mut letter_index) = (number("OPTIND"), number(LETTER_INDEX));
        let word = arguments.get(index - 1).map_or("", |word| &word.text);
        let is_option = word.starts_with('-') && word != "--";
        let mut rest = word.get(letter_index..).filter(|_| is_option).unwrap_or_default().chars();
        let Some(letter) = rest.next() else {
            self.assign("OPTIND", Value::known(&(index + usize::from(word == "--")).to_string()));
            self.flow.status = Status::Failure;
            return;
        };
        letter_index += letter.len_utf8();
        let takes_value = letters.text.contains(&format!("{letter}:"));
        if takes_value && rest.as_str().is_empty() {
            self.assign("OPTARG", arguments.get(index).cloned().unwrap_or_default());
            index += 1;
        } else if takes_value {
            self.assign("OPTARG", Value::known(rest.as_str()));
        }
        if takes_value || rest.as_str().is_empty() {
            (index, letter_index) = (index + 1, 1);
        }
        let found = if letters.text.contains(letter) { letter } else { '?' };
        self.assign(&variable.text, Value::known(&found.to_string()));
        self.assign("OPTIND", Value::known(&index.to_string()));
        self.assign(LETTER_INDEX, Value::known(&letter_index.to_string()));
        self.flow.status = Status::Success;
    }

    /// `shift`, by a count that may be unknown.
    pub(super) fn shift(&mut self, words: &[Value]) {
        let count = words.first().map_or(Some(1), |word| word.text.parse::<usize>().ok());
        let arguments = self.state.arguments.take().zip(count);
        self.state.arguments = arguments.map(|(all, count)| all.get(count..).unwrap_or_default().into());
    }

    /// The value of a number, a variable, or one sum, difference or comparison of them, as in `$((OPTIND - 1))` and
    /// `(( $# > 0 ))`. Any other expression may assign, so its variables become unknown.
    pub(super) fn arithmetic(&mut self, expression: &str) -> Option<i64> {
        let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let number = |text: &str| {
            let text = text.trim();
            text.parse::<i64>().ok().or_else(|| self.variable(text).text.parse().ok())
        };
        let operator = ["==", "!=", "<=", ">=", "<", ">", "+", "-"]
            .into_iter()
            .find(|operator| expression.contains(operator));
        let value = match operator.and_then(|operator| Some((operator, expression.split_once(operator)?))) {
            _ if !self.is_in_script() => None,
            None => number(expression),
            Some((operator, (left, right))) => {
                number(left).zip(number(right)).and_then(|(left, right)| match operator {
                    "+" => left.checked_add(right),
                    "-" => left.checked_sub(right),
                    _ => compare(left, operator, right).map(i64::from),
                })
            }
        };
        if value.is_none() && expression.contains(['=', '+', '-']) {
            self.state.has_unseen_assignments = true;
            for name in expression.split(|character| !is_name(character)).take(64) {
                if self.variable(name).text.parse::<i64>().is_ok() && !name.starts_with(char::is_numeric) {
                    self.assign(name, Value::unknown());
                }
            }
        }
        // A counter's value is true only of the first rounds of its loop.
        value.filter(|_| self.loops == 0 || !matches!(operator, Some("+" | "-")))
    }
}

/// Compares as `test` and `(( ))` do. `None` if this is no such operator.
pub(super) fn compare(left: i64, operator: &str, right: i64) -> Option<bool> {
    Some(match operator {
        "-eq" | "==" => left == right,
        "-ne" | "!=" => left != right,
        "-lt" | "<" => left < right,
        "-le" | "<=" => left <= right,
        "-gt" | ">" => left > right,
        "-ge" | ">=" => left >= right,
        _ => return None,
    })
}
