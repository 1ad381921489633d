//! Reads typed values from a parsed file, and reports each mistake with its position.

use crate::{Key, Node, Position, Problems, Source, Value, nearest};

/// Turns nodes into values. A wrong value is reported and gives `None`, so that reading can go on.
pub struct Reader<'a> {
    pub source: &'a Source,
    pub problems: &'a mut Problems,
}

/// The known keys of one map.
#[derive(Default)]
pub struct Fields<'n>(Vec<(&'static str, &'n Node, &'n Node)>);

impl<'n> Fields<'n> {
    /// The value of a key, unless it is absent or left blank.
    pub fn get(&self, name: &str) -> Option<&'n Node> {
        self.find(name).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// Where a key was written, even with no value.
    pub fn key(&self, name: &str) -> Option<Position> {
        self.find(name).map(|(key, _)| key.at)
    }

    fn find(&self, name: &str) -> Option<(&'n Node, &'n Node)> {
        self.0.iter().find(|(known, ..)| *known == name).map(|&(_, key, value)| (key, value))
    }
}

impl Reader<'_> {
    pub fn error(&mut self, at: Position, message: impl Into<String>, hint: impl Into<String>) {
        self.problems.add(self.source.error(at, message, hint));
    }

    pub fn warn(&mut self, at: Position, message: impl Into<String>, hint: impl Into<String>) {
        self.problems.add(self.source.error(at, message, hint).as_warning());
    }

    /// Notes that the value at `at` has no effect, since it would loosen the company's `setting`.
    pub fn overruled(&mut self, at: Position, setting: &str) {
        self.warn(
            at,
            format!("company policy does not let you loosen `{setting}`, so this is ignored"),
            "remove it, or ask your administrator; `ccaudit status` names the policy's file",
        );
    }

    /// Notes that `node` is not what was `wanted`.
    pub fn expected<T>(&mut self, node: &Node, wanted: &str, hint: impl Into<String>) -> Option<T> {
        self.error(node.at, format!("expected {wanted}, but found {}", node.describe()), hint);
        None
    }

    /// Picks the `known` keys out of a map, in any letter case, and warns of the others.
    pub fn fields<'n>(&mut self, node: &'n Node, known: &[Key]) -> Option<Fields<'n>> {
        let known: &[&'static str] = &known.iter().map(|key| key.name).collect::<Vec<_>>();
        let pairs = match &node.value {
            Value::Null => return Some(Fields::default()),
            Value::Map(pairs) => pairs,
            _ => {
                let hint = self.source.pasting_hint(node.at);
                let hint = hint.unwrap_or_else(|| format!("write `key: value`; {}", one_of(known)));
                return self.expected(node, "keys with values", hint);
            }
        };
        let mut fields = Fields::default();
        for (key, value) in pairs.iter() {
            let Some(typed) = self.text(key) else { continue };
            match known.iter().find(|name| same_word(name, typed)) {
                Some(name) if fields.key(name).is_some() => {
                    self.error(key.at, format!("`{name}` is given twice"), "keep one of the two");
                }
                Some(name) => fields.0.push((name, key, value)),
                None if typed == "$schema" => {}
                None => self.warn(
                    key.at,
                    format!("unknown key {} is ignored", key.describe()),
                    suggest(typed, known),
                ),
            }
        }
        Some(fields)
    }

    /// Reads text that is not empty, and trims it.
    pub fn text<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        match &node.value {
            Value::Scalar(text) if !text.trim().is_empty() => Some(text.trim()),
            Value::Scalar(_) => {
                self.error(node.at, "this text is empty", "fill it in, or remove it");
                None
            }
            _ => self.expected(
                node,
                "some text",
                "write it in quotes if it holds a colon or starts with a symbol",
            ),
        }
    }

    pub fn count(&mut self, node: &Node) -> Option<usize> {
        match &node.value {
            Value::Scalar(text) if let Ok(count) = text.trim().parse() => Some(count),
            _ => self.expected(node, "a whole number", "write 0 or more, in digits"),
        }
    }

    pub fn flag(&mut self, node: &Node) -> Option<bool> {
        self.choice(node, &[("true", true), ("false", false)])
    }

    /// One of a few words, in any letter case.
    pub fn choice<T: Copy>(&mut self, node: &Node, choices: &[(&'static str, T)]) -> Option<T> {
        let typed = self.text(node)?;
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        let chosen = choices.iter().find(|(word, _)| same_word(word, typed)).map(|(_, meaning)| *meaning);
        chosen.or_else(|| self.expected(node, &alternatives(&words), suggest(typed, &words)))
    }
}

/// Compares two keys without regard to letter case, `_` and `-`, so `on_error` matches `onError`.
pub(crate) fn same_word(known: &str, typed: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(known).eq(letters(typed))
}

fn suggest(typed: &str, known: &[&str]) -> String {
    nearest(typed, known.iter().copied())
        .map_or_else(|| one_of(known), |name| format!("did you mean `{name}`?"))
}

fn one_of(known: &[&str]) -> String {
    format!("use {}", alternatives(known))
}

fn alternatives(words: &[&str]) -> String {
    match words {
        [most @ .., last] if !most.is_empty() => format!("`{}` or `{last}`", most.join("`, `")),
        _ => format!("`{}`", words.concat()),
    }
}
