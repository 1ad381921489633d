use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pass(Verdict),
    Fail(Verdict),
    Skip(Skip),
    /// The check could not do its job. That is no pass, and not the fault of the code under audit.
    Error(String),
}

impl Outcome {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass(_) => "pass",
            Self::Fail(_) => "fail",
            Self::Skip(_) => "skip",
            Self::Error(_) => "error",
        }
    }
}

/// What a check had to say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub reason: Option<String>,
    pub failures: Option<Vec<String>>,
    pub hint: Option<String>,
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref().filter(|text| !text.trim().is_empty())
    }

    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.failures.iter().flatten().map(String::as_str).filter(|text| !text.trim().is_empty())
    }

    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref().filter(|text| !text.trim().is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    NoTranscript,
    /// The check at this index failed, and is a prerequisite, directly or not.
    AfterFailure(usize),
    AfterError(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub skipped: usize,
}

impl Tally {
    /// The run's own outcome. A failure outranks an error, since it is certain.
    pub fn outcome_name(self) -> &'static str {
        match (self.failed, self.errors) {
            (0, 0) => "pass",
            (0, _) => "error",
            _ => "fail",
        }
    }

    pub fn add(&mut self, outcome: &Outcome) {
        *match outcome {
            Outcome::Pass(_) => &mut self.passed,
            Outcome::Fail(_) => &mut self.failed,
            Outcome::Error(_) => &mut self.errors,
            Outcome::Skip(_) => &mut self.skipped,
        } += 1;
    }

    pub fn total(self) -> usize {
        self.passed + self.failed + self.errors + self.skipped
    }

    pub fn is_success(self) -> bool {
        self.failed + self.errors == 0
    }
}

/// `message`, then whatever a process printed.
pub(crate) fn with_output(message: &str, outputs: &[&str]) -> String {
    let outputs = outputs.iter().map(|text| text.trim_end().trim_start_matches(['\r', '\n']));
    std::iter::once(message).chain(outputs).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}
