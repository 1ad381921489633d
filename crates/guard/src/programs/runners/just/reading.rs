//! Reads a justfile's recipes, variables, settings, imports and modules.

use std::rc::Rc;

use super::tokens::{tokens, unquoted};
use super::{Justfile, Recipe};
use crate::analysis::{Analysis, Script};
use crate::content::lines;
use crate::places::parent;

/// Attributes that limit a recipe to some operating systems, each with whether we are running on that system.
const SYSTEMS: [(&str, bool); 4] = [
    ("unix", cfg!(unix)),
    ("linux", cfg!(target_os = "linux")),
    ("macos", cfg!(target_os = "macos")),
    ("windows", cfg!(windows)),
];

impl Justfile {
    pub(super) fn read(&mut self, analysis: &mut Analysis, file: &Script) {
        let mut lines = lines(&file.code.text).map(|(_, line)| line).peekable();
        let mut attributes = Vec::new();
        while let Some(line) = lines.next()
            && analysis.spend(1 + line.len() / 16)
        {
            let mut body = String::new();
            while let Some(below) =
                lines.next_if(|line| line.is_empty() || line.starts_with([' ', '\t', '}', ')']))
            {
                body.extend([below, "\n"]);
            }
            analysis.spend(body.len() / 64);
            let owned = tokens(line.trim_start_matches('@'));
            let words: Vec<&str> = owned.iter().map(String::as_str).collect();
            match words[..] {
                [] => continue,
                ["[", ..] => {
                    attributes.extend(owned);
                    continue;
                }
                ["alias", alias, ":=", name] => {
                    self.aliases.insert(alias.into(), name.into());
                }
                ["set", name] | ["set", name, ":=", ..] => {
                    self.settings.insert(name.into(), words.get(3).copied().unwrap_or_default().into());
                }
                ["import", path] | ["import", "?", path] => {
                    let imported = analysis.script_at(&format!("{}/{}", parent(&file.path), unquoted(path)));
                    analysis.nested(|analysis| self.read(analysis, &imported));
                }
                ["mod", ..] if !words.contains(&":") => {
                    let mut named = words[1..].iter().filter(|word| **word != "?");
                    let (name, path) = (named.next().unwrap_or(&""), named.next().map(|path| unquoted(path)));
                    let stem = path.unwrap_or(name).trim_end_matches(".just");
                    let paths = [".just", "/mod.just", "/justfile"].map(|ending| format!("{stem}{ending}"));
                    self.modules.insert((*name).into(), paths.into());
                }
                [name, ":=", ..] | ["export", name, ":=", ..] => {
                    let is_exported = words[1] != ":=";
                    if is_exported {
                        self.exported.push(name.to_owned());
                    }
                    let expression = [&owned[2 + usize::from(is_exported)..], &tokens(&body)].concat();
                    self.expressions.insert(name.into(), expression);
                }
                [name, ..] if let Some(colon @ 1..) = words.iter().position(|word| *word == ":") => {
                    let (parameters, dependencies) = (owned[1..colon].to_vec(), owned[colon + 1..].to_vec());
                    let (attributes, file) = (attributes.clone(), file.clone());
                    self.add_recipe(name, Recipe { parameters, dependencies, attributes, body, file });
                }
                _ => {}
            }
            attributes.clear();
        }
    }

    /// Adds a recipe, unless it is only for other operating systems.
    fn add_recipe(&mut self, name: &str, recipe: Recipe) {
        let has = |attribute: &str| recipe.attributes.iter().any(|named| named == attribute);
        let mut systems = SYSTEMS.iter().filter(|(system, _)| has(system));
        if systems.clone().next().is_some() && !systems.any(|(_, is_this)| *is_this) {
            return;
        }
        if self.default.is_none() || has("default") {
            self.default = Some(name.into());
        }
        self.recipes.insert(name.into(), Rc::new(recipe));
    }
}
