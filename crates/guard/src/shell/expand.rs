//! Turns a word into the values that a program would receive.

use ecow::EcoString;

use super::ast::{Parameter, Part, Word, literal};
use super::braces::{self, Piece};
use super::parse::starts_with_assignment;
use crate::analysis::Analysis;
use crate::limits::{Limit, MAX_WORDS};
use crate::value::{HOLE, Value};
use crate::wildcard;

/// The fields of one word, as they are put together.
#[derive(Default)]
struct Fields {
    done: Vec<Value>,
    open: Option<Value>,
}

impl Fields {
    fn append(&mut self, value: &Value) {
        self.open.get_or_insert_default().append(value);
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }

    /// Adds values. Each one after the first starts a new field, and so does white space if `split` is set.
    fn add(&mut self, values: &[Value], split: bool) {
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.close();
            }
            if !split {
                self.append(value);
                continue;
            }
            for (index, piece) in value.text.split([' ', '\t', '\n']).enumerate() {
                if index > 0 {
                    self.close();
                }
                if !piece.is_empty() {
                    self.append(&value.with_text(piece));
                }
            }
        }
    }
}

impl Analysis<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Vec<Value> {
        let mut values = Vec::new();
        for word in words {
            if !braces::may_expand(word) {
                values.extend(self.fields(word.iter().map(Piece::Other), true));
                continue;
            }
            match braces::expand(word) {
                Some(words) => {
                    for pieces in words {
                        values.extend(self.fields(pieces.into_iter(), true));
                    }
                }
                None => self.exceed(Limit::Words),
            }
        }
        if values.len() > MAX_WORDS {
            self.exceed(Limit::Words);
            values.truncate(MAX_WORDS);
        }
        values
    }

    /// Expands a word without splitting it, as in an assignment or a here-document.
    pub(super) fn expand_one(&mut self, word: &Word) -> Value {
        Value::joined(&self.fields(word.iter().map(Piece::Other), false), " ")
    }

    fn fields<'p>(&mut self, pieces: impl Iterator<Item = Piece<'p>>, split: bool) -> Vec<Value> {
        let mut fields = Fields::default();
        // Unquoted text is gathered first, since a tilde's meaning depends on what follows it.
        let mut plain = EcoString::new();
        for piece in pieces {
            let (values, quoted) = match piece {
                Piece::Plain(character) => {
                    plain.push(character);
                    continue;
                }
                Piece::Other(Part::Text { text, quoted: false }) => {
                    plain.push_str(text);
                    continue;
                }
                Piece::Other(part) => self.part(part),
            };
            self.flush(&mut plain, &mut fields);
            if self.spend(values.iter().map(|value| 1 + value.text.len() / 16).sum()) {
                fields.add(&values, split && !quoted);
            }
        }
        self.flush(&mut plain, &mut fields);
        fields.close();
        fields.done
    }

    fn flush(&mut self, plain: &mut EcoString, fields: &mut Fields) {
        if plain.is_empty() || !self.spend(1 + plain.len() / 16) {
            return;
        }
        let mut text = std::mem::take(plain);
        if fields.open.is_none() && fields.done.is_empty() && text.contains('~') {
            let start =
                if starts_with_assignment(&text) { text.find('=').map_or(0, |equals| equals + 1) } else { 0 };
            let expanded = self.expand_tilde(&text[start..]);
            text.truncate(start);
            text.push_str(&expanded);
        }
        fields.append(&self.literal(&text));
    }

    /// The values of a part, and whether they are safe from splitting.
    fn part(&mut self, part: &Part) -> (Vec<Value>, bool) {
        match part {
            Part::Text { text, quoted } => (vec![self.literal(text)], *quoted),
            Part::Parameter { parameter, quoted } => (self.parameter(parameter), *quoted),
            Part::Substitution { script, quoted } => {
                let mut output = self.in_subshell(|analysis| analysis.script(script));
                output.text.truncate(output.text.trim_end_matches('\n').len());
                (vec![output], *quoted)
            }
            Part::Process { script, is_sink } => {
                // What is written to a sink is not known yet; it is most often this command's own input.
                let output = self.in_subshell(|analysis| analysis.script(script));
                (vec![if *is_sink { Value::known("/dev/null") } else { self.files.pipe(output) }], true)
            }
            Part::Arithmetic(word) => {
                let expression = self.expand_one(word);
                let number = self.arithmetic(&expression.text);
                (vec![number.map_or_else(Value::unknown, |number| Value::known(&number.to_string()))], true)
            }
            Part::Array(words) => (self.expand_all(words), true),
        }
    }

    fn parameter(&mut self, parameter: &Parameter) -> Vec<Value> {
        let mut name = EcoString::from(&parameter.name);
        if parameter.prefix == Some(b'!') {
            name = self.variable(&name).text;
        }
        let index = parameter.index.as_ref().map(|index| self.expand_one(index).text);
        let is_argument = self.state.arguments.is_some() && name.parse::<usize>().is_ok();
        let is_known =
            is_argument || self.state.variables.contains_key(&name) || !self.variable(&name).is_unknown();
        let mut values = match (name.as_str(), index.as_deref()) {
            ("@" | "*", _) => {
                self.state.arguments.clone().map_or_else(|| vec![Value::unknown()], |all| all.to_vec())
            }
            (_, Some(index)) if let Some(items) = self.state.variables.get(&name) => {
                match index.parse::<usize>() {
                    Ok(index) => vec![items.get(index).cloned().unwrap_or_default()],
                    Err(_) => items.to_vec(),
                }
            }
            _ => vec![self.variable(&name)],
        };
        if name == "*" || index.as_deref() == Some("*") {
            values = vec![Value::joined(&values, " ")];
        }
        let operand = self.expand_one(&parameter.operand);
        let is_empty = values.iter().all(|value| value.text.is_empty());
        match parameter.operator {
            _ if parameter.prefix == Some(b'#') || parameter.name.is_empty() => vec![Value::unknown()],
            // The shell stops here, so the empty value is never used.
            ":?" if is_empty => vec![Value::unknown()],
            "" | ":?" | "?" => values,
            // If we cannot see the variable, the default is the only value that we know it may have.
            ":-" | "-" | ":=" | "=" if is_empty || !is_known => {
                let mut value = operand;
                for original in &values {
                    value.taint.merge(&original.taint);
                }
                if parameter.operator.ends_with('=') {
                    self.assign(&name, value.clone());
                }
                vec![value]
            }
            ":-" | "-" | ":=" | "=" => values,
            ":+" | "+" => vec![if is_empty { Value::default() } else { operand }],
            ":" if name == "@" => {
                let first =
                    literal(&parameter.operand).and_then(|offset| offset.parse::<usize>().ok()).unwrap_or(1);
                values.into_iter().skip(first.saturating_sub(1)).collect()
            }
            operator => values.iter().map(|value| apply_operator(value, operator, &operand.text)).collect(),
        }
    }
}

/// Applies an operator that trims, replaces or changes case.
fn apply_operator(value: &Value, operator: &str, operand: &str) -> Value {
    let text = value.text.as_str();
    // Showing a token's first few characters is how people check it safely.
    let shown_length = operand.strip_prefix("0:").and_then(|length| length.parse::<u8>().ok());
    if operator == ":" && shown_length.is_some_and(|length| length <= 12) && value.is_unknown() {
        return Value::unknown();
    }
    if text.contains(HOLE) || operand.contains(HOLE) || text.len() > 1024 || operand.len() > 256 {
        return value.to_unknown();
    }
    let mut cuts: Vec<usize> = text.char_indices().map(|(index, _)| index).chain([text.len()]).collect();
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
    let result = match operator {
        "#" | "##" => cuts
            .iter()
            .find(|&&cut| wildcard::matches(operand, &text[..cut]))
            .map_or(text, |&cut| &text[cut..])
            .to_owned(),
        "%" | "%%" => cuts
            .iter()
            .find(|&&cut| wildcard::matches(operand, &text[cut..]))
            .map_or(text, |&cut| &text[..cut])
            .to_owned(),
        "/" if !old.is_empty() && !wildcard::is_pattern(old) => text.replacen(old, new, 1),
        "//" if !old.is_empty() && !wildcard::is_pattern(old) => text.replace(old, new),
        "^^" => text.to_uppercase(),
        ",," => text.to_lowercase(),
        ":" => {
            let mut numbers = operand.split(':').map(|number| number.trim().parse::<usize>().ok());
            let (Some(start), Some(length)) =
                (numbers.next().flatten(), numbers.next().unwrap_or(Some(text.len())))
            else {
                return value.to_unknown();
            };
            text.chars().skip(start).take(length).collect()
        }
        _ => return value.to_unknown(),
    };
    value.with_text(&result)
}
