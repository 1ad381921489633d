//! Limits on a file's contents that are checked before it is parsed. Each parser needs up to several hundred times a
//! dense file's size in memory, so a limit on the size alone is not enough.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

pub const MAX_JSON_VALUES: usize = 100_000;
const MAX_TOML_MIB: usize = 1;
const MAX_TOML_MARKS: usize = 50_000;

/// Counts the keys, values and comments of JSON. The error is a message that follows the file's name.
pub fn check_json_size(text: &str) -> Result<(), String> {
    // Each value takes at least a byte, so an everyday file is not scanned twice.
    if text.len() <= MAX_JSON_VALUES {
        return Ok(());
    }
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut values = 0;
    // The parser stops at the same syntax error, and explains it.
    while let Ok(Some(token)) = scanner.scan() {
        if !matches!(token, Token::Comma | Token::Colon | Token::CloseBrace | Token::CloseBracket) {
            values += 1;
        }
        if values > MAX_JSON_VALUES {
            return Err(too_many_json_values());
        }
    }
    Ok(())
}

pub(crate) fn too_many_json_values() -> String {
    format!("has more than the limit of {MAX_JSON_VALUES} values")
}

/// Counts the marks of TOML that may start a table or a value. The error is a message that follows the file's name.
pub fn check_toml_size(text: &str) -> Result<(), String> {
    if text.len() > MAX_TOML_MIB << 20 {
        return Err(format!("is larger than the limit of {MAX_TOML_MIB} MiB"));
    }
    if text.bytes().filter(|byte| b"=,.[{".contains(byte)).count() > MAX_TOML_MARKS {
        return Err(format!("has more than the limit of {MAX_TOML_MARKS} values"));
    }
    Ok(())
}
