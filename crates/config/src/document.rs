//! Changes a user's JSON file and leaves the rest of it as it was: order, comments, indents and line ends.

use std::io;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};

use crate::reader::same_word;
use crate::strict_json::{self, Allowed};
use crate::{Node, Problem, Source, Value, read_bytes};

const BOM: &str = "\u{feff}";
/// The editing tree has a node for every line end and every indent.
const MAX_LINES: usize = 100_000;

/// A JSON file that is open for editing.
pub struct Document {
    pub path: PathBuf,
    /// Empty for a file that does not exist.
    pub original: String,
    tree: CstRootNode,
}

impl Document {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let bytes = match read_bytes(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            other => other.map_err(|error| Source::unreadable(path, &error))?,
        };
        let source = Source::decode(path, &bytes)?;
        source.check_line_count(MAX_LINES)?;
        let root = source.json()?;
        if !matches!(root.value, Value::Map(_) | Value::Null) {
            return Err(source.error(root.at, "expected an object", "settings stand between `{` and `}`"));
        }
        drop(root);
        let original = String::from_utf8_lossy(&bytes).into_owned();
        let tree = CstRootNode::parse(original.trim_start_matches(BOM), &ParseOptions::default())
            .map_err(|error| Problem::about(path, format!("this is not valid JSON: {error}"), "repair it"))?;
        Ok(Self { path: path.to_owned(), original, tree })
    }

    /// Opens a file that another program reads. That program, named by `reader`, accepts no trailing comma, and
    /// comments only if `allows_comments`.
    pub fn open_strict(path: &Path, reader: &str, allows_comments: bool) -> Result<Self, Problem> {
        let document = Self::open(path)?;
        let source = Source::new(path, &document.original);
        let text = if allows_comments {
            strict_json::blank_out(&source.text, Allowed::Comments)
        } else {
            source.text.clone()
        };
        match serde_json::from_str::<&serde_json::value::RawValue>(&text) {
            Err(error) if !source.text.trim().is_empty() => {
                let comment = if allows_comments { "" } else { "a comment, " };
                let hint = format!("{reader} ignores a file with {comment}a trailing comma or single quotes");
                Err(strict_json::syntax_error(&source, &error, "strict", hint))
            }
            _ => match repeated_key(&source.json()?) {
                Some(key) => {
                    Err(source.error(key.at, format!("{} is given twice", key.describe()), "merge the two"))
                }
                None => Ok(document),
            },
        }
    }

    pub fn root(&self) -> CstObject {
        self.tree.object_value_or_set()
    }

    pub fn value(&self) -> serde_json::Value {
        self.tree.to_serde_value().unwrap_or_default()
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.original.starts_with(BOM) { BOM } else { "" }, self.tree)
    }

    pub fn is_changed(&self) -> bool {
        self.text() != self.original
    }

    pub fn save(&self) -> io::Result<()> {
        ccaudit_sys::files::rewrite(&self.path, self.text().as_bytes())
    }
}

/// Finds a key that is given twice. An agent reads the last of the two, but our edit would change the first.
fn repeated_key(node: &Node) -> Option<&Node> {
    let Value::Map(pairs) = &node.value else { return None };
    let mut seen = std::collections::HashSet::new();
    pairs.iter().find_map(|(key, value)| match &key.value {
        Value::Scalar(name) if !seen.insert(name) => Some(key),
        _ => repeated_key(value),
    })
}

fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    // Some keys are paths, and those must match exactly.
    let is_alike = |name: String| !key.contains(['/', '\\']) && same_word(key, &name);
    object.get(key).or_else(|| {
        object.properties().into_iter().find(|property| property.decoded_name().is_some_and(is_alike))
    })
}

/// The object under `key`, in any letter case, which is made if need be. `None` if something else is there.
pub fn object_at(object: &CstObject, key: &str) -> Option<CstObject> {
    match property(object, key) {
        Some(found) if found.value().is_some_and(|value| value.as_null_keyword().is_none()) => {
            found.object_value()
        }
        Some(blank) => Some(blank.object_value_or_set()),
        None => object.object_value_or_create(key),
    }
}

/// Sets `key`, and keeps the user's spelling of it if it is there already.
pub fn set(object: &CstObject, key: &str, value: &serde_json::Value) {
    match property(object, key) {
        Some(found) => found.set_value(to_input(value)),
        None => {
            object.append(key, to_input(value));
        }
    }
}

/// Converts a value to the form that the editing tree takes.
pub fn to_input(value: &serde_json::Value) -> CstInputValue {
    use serde_json::Value::{Array, Bool, Null, Number, Object, String};
    match value {
        Null => CstInputValue::Null,
        Bool(flag) => CstInputValue::Bool(*flag),
        Number(number) => CstInputValue::Number(number.to_string()),
        String(text) => CstInputValue::String(text.clone()),
        Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), to_input(it))).collect())
        }
    }
}
