//! Limits on what all checks of an audit keep in memory. Each file has limits of its own, but an audit has many.

use crate::plan::{Check, Kind};

const MAX_TEXT_MIB: usize = 16;
/// Compiled globs take about 10 KB for each check that has one.
pub(super) const MAX_GLOBS: usize = 5_000;
/// A long glob counts as several.
const BYTES_PER_GLOB: usize = 100;
const MAX_PATTERN_MIB: usize = 32;
/// Measuring a `forbid` pattern compiles it again, so that is skipped for the few that most audits have.
const UNMEASURED_PATTERNS: usize = 4;

#[derive(Default)]
pub(super) struct PlanSize {
    text_bytes: usize,
    globs: usize,
    patterns: usize,
    pattern_bytes: usize,
}

impl PlanSize {
    pub(super) fn add(&mut self, check: &Check) {
        let texts = [&check.description, &check.hint].into_iter().flatten().chain([&check.name]);
        self.text_bytes += texts.map(String::len).sum::<usize>();
        let lists = [&check.paths, &check.unless, &check.inputs].into_iter().flatten();
        self.globs += lists.map(|paths| count_globs(&paths.written)).sum::<usize>();
        match &check.kind {
            Kind::Shell { clean_copy, .. } => self.text_bytes += clean_copy.as_ref().map_or(0, String::len),
            Kind::Run { command: text } | Kind::Agent { prompt: text, .. } => self.text_bytes += text.len(),
            Kind::Forbid(pattern) => {
                self.patterns += 1;
                if self.patterns > UNMEASURED_PATTERNS {
                    let compiled = regex_automata::meta::Regex::new(pattern.as_str());
                    self.pattern_bytes += compiled.map_or(0, |compiled| compiled.memory_usage());
                }
            }
        }
    }

    /// The limit that has been passed, as a message names it.
    pub(super) fn passed_limit(&self) -> Option<String> {
        if self.text_bytes > MAX_TEXT_MIB << 20 {
            Some(format!("{MAX_TEXT_MIB} MiB of prompts, commands and other text"))
        } else if self.globs > MAX_GLOBS {
            Some(format!("{MAX_GLOBS} globs"))
        } else if self.pattern_bytes > MAX_PATTERN_MIB << 20 {
            Some(format!("{MAX_PATTERN_MIB} MiB of compiled `forbid` patterns"))
        } else {
            None
        }
    }
}

pub(super) fn count_globs(globs: &[String]) -> usize {
    globs.iter().map(|glob| glob.len().div_ceil(BYTES_PER_GLOB)).sum()
}
