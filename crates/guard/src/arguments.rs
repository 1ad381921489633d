//! Splits a program's words into options and operands. It understands `-rf`, `-o file`, `-ofile`,
//! `--output=file` and `--`.
//!
//! Lists of option names are [`PatternList`](crate::wildcard::PatternList)s, such as `"-o --output"`.

use crate::value::Value;
use crate::wildcard::matches_any;

#[derive(Default)]
pub(crate) struct Arguments {
    options: Vec<(String, Option<Value>)>,
    pub(crate) operands: Vec<Value>,
    /// How many operands came before `--`, if there is one.
    pub(crate) before_dashes: Option<usize>,
}

impl Arguments {
    /// Reads options anywhere before `--`. `value_options` lists those that take a value, such as `"-o
    /// --output"`.
    pub(crate) fn parse(words: &[Value], value_options: &str) -> Self {
        Self::read(words, value_options, false)
    }

    /// Reads options only up to the first operand. Programs that run another command, such as `sudo`, work
    /// this way.
    pub(crate) fn leading(words: &[Value], value_options: &str) -> Self {
        Self::read(words, value_options, true)
    }

    fn read(words: &[Value], value_options: &str, stops_at_operand: bool) -> Self {
        let mut arguments = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                arguments.before_dashes = Some(arguments.operands.len());
                break;
            } else if !text.starts_with('-') || text == "-" {
                arguments.operands.push(word.clone());
                if stops_at_operand {
                    break;
                }
            } else if let Some((name, value)) = word.split_once('=').filter(|(name, _)| {
                name.starts_with("--") || name.len() > 2 && matches_any(value_options, name)
            }) {
                arguments.options.push((name.to_owned(), Some(value)));
            } else if text.starts_with("--") || matches_any(value_options, text) {
                let value = if matches_any(value_options, text) { words.next().cloned() } else { None };
                arguments.options.push((text.to_owned(), value));
            } else {
                for (index, letter) in text.char_indices().skip(1).take(32) {
                    let (name, rest) = (format!("-{letter}"), &text[index + letter.len_utf8()..]);
                    if matches_any(value_options, &name) {
                        arguments.options.push((
                            name,
                            if rest.is_empty() { words.next().cloned() } else { Some(word.with_text(rest)) },
                        ));
                        break;
                    }
                    arguments.options.push((name, None));
                }
            }
        }
        arguments.operands.extend(words.cloned());
        arguments
    }

    /// Whether any of these options is given. Use a wildcard for one that can be abbreviated, as in `"-r
    /// --rec*"`.
    pub(crate) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| matches_any(names, name))
    }

    pub(crate) fn option_names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Value> {
        self.options
            .iter()
            .filter(move |(name, _)| matches_any(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// The value of the last of these options that is given.
    pub(crate) fn value<'a>(&'a self, names: &'a str) -> Option<&'a Value> {
        self.values(names).last()
    }

    /// The text of the operand at `index`, or `""` if there is none.
    pub(crate) fn word(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", |operand| &operand.text)
    }

    /// The operands that follow the first `count`.
    pub(crate) fn after(&self, count: usize) -> &[Value] {
        self.operands.get(count..).unwrap_or_default()
    }
}
