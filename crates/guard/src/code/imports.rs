//! Import statements, which give library functions other names.

use ecow::EcoString;

use super::Language;
use super::item::MAX_NAME_BYTES;
use super::lexer::{Node, Token};
use super::reader::Reader;
use crate::value::Taint;

impl Reader<'_, '_> {
    /// Makes each name that an `import` statement introduces stand for its full dotted name.
    pub(super) fn import(&mut self, statement: &[Node]) {
        let dotted =
            |nodes: &[Node]| nodes.iter().filter_map(Node::name).take(8).collect::<Vec<_>>().join(".");
        let after =
            |word| statement.iter().position(|node| node.is(word)).map_or(statement.len(), |index| index + 1);
        let (module, names) = match (self.language, statement.last()) {
            (Language::JavaScript, Some(last)) => (
                module_name(&self.expression(std::slice::from_ref(last)).value.text).into(),
                &statement[1..after("from").saturating_sub(1).max(1)],
            ),
            _ => (
                dotted(statement.get(1..after("import").saturating_sub(1)).unwrap_or_default()),
                &statement[after("import")..],
            ),
        };
        let inner = names.iter().filter_map(|node| {
            if let Token::Group(_, inner) = &node.token { Some((&inner[..], true)) } else { None }
        });
        for (list, is_member) in inner.chain([(names, self.language == Language::Python)]) {
            for clause in list.split(|node| node.is(",")) {
                let original = dotted(clause.split(|node| node.is("as")).next().unwrap_or_default());
                let name = if is_member {
                    format!("{module}.{original}").trim_start_matches('.').to_owned()
                } else {
                    module.clone()
                };
                // `import os.path` introduces only `os`, which already stands for itself.
                let is_new_name = !original.contains('.') || clause.iter().any(|node| node.is("as"));
                if is_new_name && let Some(alias) = clause.iter().rev().find_map(Node::name) {
                    let item = self.named(name.into(), &Taint::default());
                    self.variables.insert(alias.into(), item);
                }
            }
        }
    }
}

/// The name under which our tables know a module: `node:fs/promises` and `fs-extra` are both `fs`.
pub(super) fn module_name(specifier: &str) -> EcoString {
    specifier
        .trim_start_matches("node:")
        .trim_end_matches("/promises")
        .trim_end_matches("-extra")
        .chars()
        .take(MAX_NAME_BYTES)
        .collect()
}
