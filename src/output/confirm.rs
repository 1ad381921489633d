//! Asks a person before something is changed.

use std::io::{self, IsTerminal};

/// `None` if there is no terminal to ask on. Anything but a yes is a no.
pub(crate) fn confirm(question: &str) -> io::Result<Option<bool>> {
    if !io::stdin().is_terminal() {
        return Ok(None);
    }
    super::to_stderr(&format!("{question} [y/N] "));
    let mut typed = String::new();
    io::stdin().read_line(&mut typed)?;
    Ok(Some(["y", "yes"].contains(&&*typed.trim().to_lowercase())))
}
