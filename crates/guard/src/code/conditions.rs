//! Which branches of a program on the disk its command-line arguments choose. A condition about anything else is
//! unknown, and both of its branches are followed.

use super::item::Item;
use super::lexer::Node;
use super::reader::Reader;
use crate::value::Value;
use std::collections::BTreeSet;

impl Reader<'_, '_> {
    /// Runs the arms of a `switch` or a `match` that the program's arguments may choose.
    pub(super) fn switch(&mut self, subject: &[Node], body: &[Node]) {
        let subject = self.expression(subject);
        let is_label = |index: &usize| {
            (body[*index].is("case") || body[*index].is("default"))
                && (*index == 0 || !body[index - 1].is("."))
        };
        let starts: Vec<usize> = (0..body.len()).filter(is_label).chain([body.len()]).collect();
        let arms = starts.windows(2).map(|pair| {
            let arm = &body[pair[0]..pair[1]];
            arm.split_at(arm.iter().position(|node| node.is(":")).map_or(arm.len(), |colon| colon + 1))
        });
        let names_argument =
            |label: &[Node]| label.iter().filter_map(Node::literal).any(|text| self.was_given(text));
        let chosen: Vec<bool> = arms.clone().map(|(label, _)| names_argument(label)).collect();
        let is_decided = chosen.contains(&true);
        let mut falls_through = false;
        for ((label, statements), is_chosen) in arms.zip(chosen) {
            let text = label.iter().find_map(Node::literal);
            let is_ruled_out =
                is_decided || text.is_some_and(|text| text.starts_with('-') || is_argument(&subject));
            let runs = is_chosen || falls_through || !is_ruled_out;
            if runs {
                self.block(statements, false);
            }
            falls_through = runs && statements.iter().all(|node| node.is("\n"));
        }
    }

    /// Whether the program was started with this argument.
    pub(super) fn was_given(&self, word: &str) -> bool {
        self.argument_names.contains(word)
    }

    /// Whether a condition holds, as far as the program's arguments decide it.
    pub(super) fn condition_value(&mut self, nodes: &[Node]) -> Option<bool> {
        for (words, decisive) in [(["or", "||"], true), (["and", "&&"], false)] {
            let joins = |node: &Node| words.iter().any(|word| node.is(word));
            if nodes.iter().any(joins) {
                let mut whole = Some(!decisive);
                for side in nodes.split(joins) {
                    match self.condition_value(side) {
                        Some(holds) if holds == decisive => return Some(decisive),
                        Some(_) => {}
                        None => whole = None,
                    }
                }
                return whole;
            }
        }
        let negations = nodes.iter().take_while(|node| node.is("not") || node.is("!")).count();
        let holds = match &nodes[negations..] {
            [only] if let Some(inner) = only.inside(b'(') => self.condition_value(inner),
            test => self.test(test),
        };
        holds.map(|holds| holds == (negations % 2 == 0))
    }

    fn test(&mut self, nodes: &[Node]) -> Option<bool> {
        let is_sign = |node: &Node| {
            ["==", "===", "eq", "!=", "!==", "ne", "in"].iter().any(|operator| node.is(operator))
        };
        if let Some(at) = nodes.iter().position(is_sign) {
            let is_negated = ["!=", "!==", "ne"].iter().any(|operator| nodes[at].is(operator))
                || at > 0 && nodes[at - 1].is("not");
            let (left, right) =
                (&nodes[..at - usize::from(at > 0 && nodes[at - 1].is("not"))], &nodes[at + 1..]);
            let choices =
                right.first().and_then(|node| node.inside(b'(').or(node.inside(b'['))).unwrap_or(right);
            let holds = match (left, literals(choices)) {
                (_, Some(texts)) => self.is_one_of(left, &texts),
                ([option], _) if let Some(text) = option.literal() => self.is_one_of(right, &[text]),
                _ => {
                    self.expression(left);
                    self.expression(right);
                    None
                }
            };
            return holds.map(|holds| holds != is_negated);
        }
        self.expression(nodes);
        match nodes {
            [.., method, given] if ["includes", "include", "has"].iter().any(|name| method.is(name)) => {
                let option = given.inside(b'(')?.first()?.literal()?;
                option.starts_with('-').then(|| self.was_given(option))
            }
            [.., name] if nodes.len() <= 5 => self.option_value(name.name()?),
            _ => None,
        }
    }

    fn is_one_of(&mut self, subject: &[Node], texts: &[&str]) -> Option<bool> {
        let item = self.expression(subject);
        if texts.iter().any(|text| self.was_given(text)) || texts == ["__main__"] {
            return Some(true);
        }
        // If the same expression is compared elsewhere with an argument that was given, it holds the subcommand, and
        // so cannot equal any of `texts`.
        let spelling = &self.code.text[subject.first()?.span.start..subject.last()?.span.end];
        self.analysis.spend(self.code.text.len() / 1024);
        let text_set: BTreeSet<&str> = texts.iter().copied().collect();
        let is_subcommand = self.code.text.match_indices(spelling).take(200).any(|(at, _)| {
            let after = &self.code.text[at + spelling.len()..];
            let compared =
                after.trim_start().strip_prefix("==").and_then(|rest| rest.split(['"', '\'']).nth(1));
            compared.is_some_and(|text| self.was_given(text))
        });
        let has_default = quoted_defaults(&self.code.text).any(|default| text_set.contains(default));
        let is_option = texts.iter().all(|text| text.starts_with('-'));
        (is_subcommand || is_option || is_argument(&item) && !has_default).then_some(false)
    }

    /// The value of a name such as `args.dry_run` or `dryRun`, if the program has an option `--dry-run`.
    fn option_value(&mut self, name: &str) -> Option<bool> {
        let is_constant = !name.contains(char::is_lowercase);
        let mut words = String::new();
        for letter in name.trim_start_matches('$').chars() {
            if letter.is_uppercase() && !is_constant {
                words.push('-');
            }
            words.push(if letter == '_' { '-' } else { letter.to_ascii_lowercase() });
        }
        let bare =
            ["is-", "should-", "do-"].iter().find_map(|prefix| words.strip_prefix(prefix)).unwrap_or(&words);
        let option = format!("--{bare}");
        self.analysis.spend(self.code.text.len() / 1024);
        let is_quoted =
            |(at, _): &(usize, &str)| self.code.text[at + option.len()..].starts_with(['"', '\'']);
        let (at, _) = self.code.text.match_indices(&option).find(is_quoted)?;
        let line_start = self.code.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.code.text[line_start..].lines().next().unwrap_or_default();
        let is_short_form = |argument: &Value| {
            argument.text.len() == 2
                && argument.text.starts_with('-')
                && line.contains(argument.text.as_str())
        };
        if self.was_given(&option) || self.arguments.iter().any(is_short_form) {
            return Some(true);
        }
        (!line.contains("default") || line.contains("default=False")).then_some(false)
    }
}

/// The strings that the code uses as default values, as in `default="build"` and `argv[2] || "build"`.
fn quoted_defaults(code: &str) -> impl Iterator<Item = &str> {
    let markers =
        ["default=", "|| ", "?? ", "else "].into_iter().flat_map(|marker| code.match_indices(marker));
    markers.filter_map(|(at, marker)| {
        let after = &code[at + marker.len()..];
        let quote = after.chars().next().filter(|first| matches!(first, '"' | '\''))?;
        Some(after[1..].split_once(quote)?.0)
    })
}

/// Whether a value comes from the program's command line.
fn is_argument(item: &Item) -> bool {
    item.name.contains("argv") || item.name.contains("parse_args")
}

/// The texts of a list that holds nothing else.
fn literals<'n>(nodes: &'n [Node]) -> Option<Vec<&'n str>> {
    nodes
        .iter()
        .filter(|node| !node.is(","))
        .map(Node::literal)
        .collect::<Option<Vec<_>>>()
        .filter(|texts| !texts.is_empty())
}
