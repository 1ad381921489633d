//! Tells a throwaway database or cluster from one that must be kept.
//!
//! Only the name of the target, or of the place where it is, can mark it as a throwaway. A user called `test`
//! or a log in `/tmp` cannot. A sign of production counts anywhere in the command. A developer's own database
//! must be kept.

use crate::analysis::{Analysis, host_of, is_local_host};
use crate::places::file_name;
use crate::value::{HOLE, Secret, Value};
use crate::wildcard::{PatternList, has_word, matches, matches_any};

const LIVE_WORDS: PatternList = "prod production prd live";
const THROWAWAY_WORDS: PatternList =
    "test tests testing testdb tmp tmpdb temp scratch* throwaway ephemeral disposable";
/// Clusters and clouds that a program emulates on this machine.
const EMULATORS: PatternList =
    "minikube kind-* k3d-* docker-desktop rancher-desktop orbstack colima *localstack* *:memory:*";
const MAX_VARIABLES_READ: usize = 64;

/// What a command destroys, as far as the command names it.
#[derive(Clone, Default)]
pub(crate) struct Target {
    /// The names of what is destroyed, such as databases or namespaces.
    names: Vec<String>,
    /// Where those things are: a host, a database, a stage or a cluster.
    places: Vec<String>,
    /// The command runs in a container, or with an env file, that is for tests.
    runs_in_throwaway: bool,
    /// Something in the command points to production.
    is_live: bool,
}

impl Target {
    /// A target with no names yet. It records where the command runs, and any sign of production in it.
    pub(crate) fn of_command(analysis: &Analysis, words: &[Value]) -> Self {
        let mut target = Self::default();
        if let Some(name) = &analysis.state.environment_name {
            target.is_live = has_word(LIVE_WORDS, name);
            target.runs_in_throwaway = is_throwaway_name(&label(&Value::known(name)));
        }
        let variables = analysis.state.variables.iter();
        let settings = variables
            .filter(|(name, _)| has_word("env url uri *host *database workspace profile stage", name))
            .take(MAX_VARIABLES_READ)
            .filter_map(|(_, values)| values.first());
        target.is_live |= words.iter().chain(settings).any(|word| has_word(LIVE_WORDS, &with_origin(word)));
        target
    }

    pub(crate) fn add_name(&mut self, name: &Value) {
        self.is_live |= has_word(LIVE_WORDS, &with_origin(name));
        // Kubernetes and others take a list with commas.
        self.names.extend(label(name).split(',').map(str::to_owned));
    }

    pub(crate) fn add_place(&mut self, place: &Value) {
        self.is_live |= has_word(LIVE_WORDS, &with_origin(place));
        self.places.push(label(place));
    }

    /// Adds the values that the call has given to these variables.
    pub(crate) fn add_variables(&mut self, analysis: &Analysis, names: &[&str]) {
        for name in names {
            if let Some(value) = analysis.state.variables.get(*name).and_then(|values| values.first()) {
                self.add_place(value);
            }
        }
    }

    pub(crate) fn is_live(&self) -> bool {
        self.is_live
    }

    /// Whether the target is a throwaway, or something that this call has created.
    pub(crate) fn is_disposable(&self, analysis: &Analysis) -> bool {
        let all_names = |holds: &dyn Fn(&str) -> bool| {
            !self.names.is_empty() && self.names.iter().all(|name| holds(name))
        };
        let was_made = |name: &str| analysis.created.contains(name);
        // From a container for tests, a client can still reach `db.example.com`.
        let stays_inside = !self
            .places
            .iter()
            .any(|place| matches_any("?*.?*.?*", place) && !is_local_host(&host_of(place)));
        // `RAILS_ENV=test` does not outweigh a `DATABASE_URL` that leads elsewhere.
        let lies_in_throwaway = (self.runs_in_throwaway && stays_inside
            || self.places.iter().any(|place| is_throwaway_name(place)))
            && !self.places.iter().any(|place| is_remote_url(place) && !is_throwaway_name(place));
        all_names(&was_made)
            || !self.is_live
                && (lies_in_throwaway || all_names(&|name| was_made(name) || is_throwaway_name(name)))
    }
}

/// Whether a name marks something as temporary or for tests. Digits are ignored, so `app_test2` counts.
pub(crate) fn is_throwaway_name(name: &str) -> bool {
    has_word(THROWAWAY_WORDS, &name.replace(|character: char| character.is_ascii_digit(), " "))
        || has_word("e2e", name)
        || name.split(' ').any(|word| matches_any(EMULATORS, word))
}

fn is_remote_url(text: &str) -> bool {
    let host = host_of(text);
    matches("*://*", text) && host.contains('.') && !is_local_host(&host)
}

/// The text, with the names of the variables that its unknown part came from, as in `$TEST_DATABASE_URL`.
pub(super) fn with_origin(value: &Value) -> String {
    let origins = value.taint.secrets.iter().filter_map(|secret| match secret {
        Secret::Named(name) => Some(&**name),
        _ => None,
    });
    value.text.as_str().replace(HOLE, &format!("{HOLE}{}{HOLE}", origins.collect::<Vec<_>>().join(" ")))
}

/// The part of a word that names something: not a URL's login or query, nor the folders above a file.
fn label(value: &Value) -> String {
    let text = if value.is_unknown() { with_origin(value) } else { value.text.to_string() };
    match text.split_once("://") {
        Some((scheme, rest)) => {
            let address = rest.split('?').next().unwrap_or_default().rsplit('@').next().unwrap_or_default();
            format!("{scheme}://{address}")
        }
        None if text.starts_with('/') => file_name(&text).to_owned(),
        None => text,
    }
}
