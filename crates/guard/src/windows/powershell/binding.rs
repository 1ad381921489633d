//! Sorts a command's words into named and positional parameters, as PowerShell does for a cmdlet.

use super::tokens::Token;
use super::{Objects, Session};
use crate::limits::{Limit, MAX_WORDS};
use crate::value::Value;

/// The parameters of the cmdlets below, and whether each takes a value. PowerShell accepts any start of a name, which
/// here means the first that fits.
const PARAMETERS: &[(&str, bool)] = &[
    ("recurse", false),
    ("force", false),
    ("file", false),
    ("directory", false),
    ("whatif", false),
    ("append", false),
    ("confirm", false),
    ("verbose", false),
    ("path", true),
    ("literalpath", true),
    ("lp", true),
    ("filepath", true),
    ("filter", true),
    ("include", true),
    ("exclude", true),
    ("erroraction", true),
    ("ea", true),
    ("errorvariable", true),
    ("warningaction", true),
    ("destination", true),
    ("depth", true),
    ("name", true),
    ("processname", true),
    ("newname", true),
    ("id", true),
    ("itemtype", true),
    ("childpath", true),
    ("value", true),
    ("verb", true),
    ("argumentlist", true),
    ("encoding", true),
    ("uri", true),
    ("method", true),
    ("body", true),
    ("infile", true),
    ("outfile", true),
    ("headers", true),
    ("contenttype", true),
    ("expandproperty", true),
];

/// A command's words, sorted as a cmdlet binds them.
#[derive(Default)]
pub(super) struct BoundArguments<'t> {
    /// Each parameter with its values. A switch has none.
    pub(super) named: Vec<(&'static str, Objects)>,
    pub(super) positional: Vec<Objects>,
    pub(super) blocks: Vec<&'t str>,
    /// All the words in order, as a program would get them.
    pub(super) words: Vec<Value>,
}

impl BoundArguments<'_> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(parameter, _)| *parameter == name)
    }

    pub(super) fn get(&self, names: &[&str]) -> Objects {
        self.named
            .iter()
            .filter(|(parameter, _)| names.contains(parameter))
            .flat_map(|(_, objects)| objects.clone())
            .collect()
    }
}

impl Session<'_, '_> {
    pub(super) fn bind<'t>(&mut self, tokens: &[Token<'t>]) -> BoundArguments<'t> {
        let mut bound = BoundArguments::default();
        // Whether the next objects belong to the latest parameter, and whether they continue a list.
        let (mut is_named, mut continues) = (false, false);
        for token in tokens {
            match token {
                Token::Block(body) => bound.blocks.push(body),
                Token::Comma => continues = true,
                Token::Word(word) if word.starts_with('-') && word.len() > 1 => {
                    bound.words.extend(self.word(word));
                    let (name, attached) = word[1..].split_once(':').unwrap_or((&word[1..], ""));
                    let name = name.to_ascii_lowercase();
                    // `rm -rf` is no cmdlet's, but where `rm` is the real program it works.
                    let name = if name == "rf" || name == "fr" { "recurse" } else { &name };
                    let found = PARAMETERS.iter().find(|(parameter, _)| *parameter == name);
                    let found = found
                        .or_else(|| PARAMETERS.iter().find(|(parameter, _)| parameter.starts_with(name)));
                    if let Some((name, takes_value)) =
                        found.filter(|_| !attached.eq_ignore_ascii_case("$false"))
                    {
                        let objects = if attached.is_empty() { Objects::new() } else { self.word(attached) };
                        bound.named.push((name, objects));
                        (is_named, continues) = (true, *takes_value && attached.is_empty());
                    }
                }
                Token::Word(word) => {
                    let objects = self.word(word);
                    bound.words.extend(objects.iter().cloned());
                    match (
                        std::mem::take(&mut continues),
                        bound.named.last_mut(),
                        bound.positional.last_mut(),
                    ) {
                        (true, Some((_, list)), _) if is_named => list.extend(objects),
                        (true, _, Some(list)) => list.extend(objects),
                        _ => {
                            is_named = false;
                            bound.positional.push(objects);
                        }
                    }
                }
                _ => {}
            }
            if bound.words.len() > MAX_WORDS {
                self.analysis.exceed(Limit::Words);
                break;
            }
        }
        bound
    }
}
