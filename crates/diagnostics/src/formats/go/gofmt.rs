//! `gofmt -d`. With `-l` it prints bare names, which `file_list.rs` reads.
//!
//! ```text
//! diff cart/cart.go.orig cart/cart.go
//! --- cart/cart.go.orig
//! +++ cart/cart.go
//! @@ -1,2 +1,3 @@
//! ```

use crate::Diagnostic;
use crate::blocks::lines_after;
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;

pub(super) const FORMAT: Format = Format { name: "gofmt", stage: Stage::Tool, cues: &[".go.orig "], read };

fn read(lines: &[Line], found: &mut Found) {
    for &line in lines {
        let Some((_, file)) = line.text.strip_prefix("diff ").and_then(|it| it.split_once(".go.orig "))
        else {
            continue;
        };
        let is_diff = |text: &str| text.is_empty() || text.starts_with([' ', '-', '+', '@', '\\']);
        found.explain_all(lines_after(lines, line, is_diff));
        let message = "not formatted as gofmt would format it".to_owned();
        found.report(line, Diagnostic { file: Some(file.to_owned()), message, ..Diagnostic::default() });
    }
}
