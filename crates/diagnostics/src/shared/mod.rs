//! Parsers that several formats use.

pub(crate) mod c_message;
pub(crate) mod js_failures;
pub(crate) mod python;
pub(crate) mod python_diff;
pub(crate) mod rust_panics;
