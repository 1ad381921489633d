//! The tools of shell scripts, and programs that run other programs.

mod grep;
mod make;
mod pre_commit;
mod shellcheck;
mod tox;
mod uv;

use super::Format;

pub(super) const FORMATS: &[Format] =
    &[grep::FORMAT, make::FORMAT, pre_commit::FORMAT, shellcheck::FORMAT, tox::FORMAT, uv::FORMAT];
