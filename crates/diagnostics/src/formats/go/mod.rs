//! Go's compiler, vet, formatter and test runner.

mod build;
mod gofmt;
mod test;

use super::Format;

pub(super) const FORMATS: &[Format] = &[test::FORMAT, build::FORMAT, gofmt::FORMAT];
