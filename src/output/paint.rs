//! Terminal colours.

use std::io::{self, IsTerminal};

use console::Style;

use crate::environment;

/// Colours text, or leaves it as it is. Every message makes sense either way.
#[derive(Clone, Copy)]
pub(crate) struct Paint {
    enabled: bool,
}

impl Paint {
    pub(crate) const NONE: Self = Self { enabled: false };

    pub(crate) fn stdout() -> Self {
        Self { enabled: io::stdout().is_terminal() && !environment::is_colour_disabled() }
    }

    pub(crate) fn stderr() -> Self {
        Self { enabled: io::stderr().is_terminal() && !environment::is_colour_disabled() }
    }

    pub(crate) fn bold(self, text: &str) -> String {
        self.apply(Style::new().bold(), text)
    }

    pub(crate) fn dim(self, text: &str) -> String {
        self.apply(Style::new().dim(), text)
    }

    pub(crate) fn red(self, text: &str) -> String {
        self.apply(Style::new().red(), text)
    }

    pub(crate) fn green(self, text: &str) -> String {
        self.apply(Style::new().green(), text)
    }

    pub(crate) fn yellow(self, text: &str) -> String {
        self.apply(Style::new().yellow(), text)
    }

    pub(crate) fn cyan(self, text: &str) -> String {
        self.apply(Style::new().cyan(), text)
    }

    fn apply(self, style: Style, text: &str) -> String {
        style.force_styling(self.enabled).apply_to(text).to_string()
    }
}
