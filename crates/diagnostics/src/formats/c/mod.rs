//! Compilers for C and C++, and the linker.

mod clang;
mod gcc;
mod linker;
mod message;

use super::Format;

pub(super) const FORMATS: &[Format] = &[clang::FORMAT, gcc::FORMAT, linker::FORMAT];
