//! Reads the YAML and JSON that people write into one tree with positions, and collects every mistake in a
//! file instead of stopping at the first.

mod age;
mod document;
mod json;
mod key;
mod large_json;
mod limits;
mod node;
mod problem;
mod reader;
mod source;
mod strict_json;
mod yaml;

pub use age::parse_age;
pub use document::{Document, object_at, set, to_input};
pub use key::{Key, Shape, schema};
pub use large_json::LargeJson;
pub use limits::{MAX_JSON_VALUES, check_json_size, check_toml_size};
pub use node::{Node, Position, Value};
pub use problem::{Problem, Problems, Severity, nearest};
pub use reader::{Fields, Reader};
pub use source::{MAX_FILE_MIB, Source, read_bytes};

/// Deeper nesting is refused; no file of ours needs more than a handful of levels.
const MAX_DEPTH: usize = 64;
