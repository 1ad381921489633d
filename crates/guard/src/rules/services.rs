//! Works out which service a token belongs to, and so which hosts it may be sent to.

use crate::programs::SECRET_STORE_PREFIX;
use crate::value::{HOLE, Secret};
use crate::wildcard::{PatternList, has_word, matches_any};

/// Words in a variable's name, and the domains of the service that they point to. The last row has no
/// domains, because a database password or a signing key should go to no web service.
const SERVICES: &[(&str, &str)] = &[
    ("github gh", "github.com githubusercontent.com ghcr.io"),
    ("gitlab", "gitlab.com"),
    ("aws", "amazonaws.com"),
    (
        "google gcp gcloud gemini firebase",
        "googleapis.com google.com gcr.io pkg.dev run.app cloudfunctions.net firebaseio.com",
    ),
    ("azure", "azure.com microsoft.com microsoftonline.com windows.net azure.net"),
    ("anthropic claude", "anthropic.com"),
    ("openai", "openai.com azure.com"),
    ("stripe", "stripe.com"),
    ("slack", "slack.com"),
    ("npm", "npmjs.org npmjs.com"),
    ("pypi twine", "pypi.org"),
    ("hf huggingface", "huggingface.co"),
    ("cloudflare cf", "cloudflare.com"),
    ("heroku", "heroku.com"),
    ("vercel", "vercel.com"),
    ("twilio", "twilio.com"),
    ("sendgrid", "sendgrid.com"),
    ("docker dockerhub", "docker.com docker.io"),
    ("db database postgres pg pgpassword mysql mongo* redis ssh jwt session signing encryption master", ""),
];

/// Words in a variable's name that say nothing about which service it is for.
const GENERIC_WORDS: PatternList = "api key token secret access auth password pass private client app user admin bot test prod dev my the com net org";

pub(crate) fn is_within_domain(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether a variable's name says which service its token belongs to.
pub(super) fn is_known(name: &str) -> bool {
    name.starts_with(SECRET_STORE_PREFIX) || SERVICES.iter().any(|(words, _)| has_word(words, name))
}

/// Whether `host` is the service that the secret belongs to. A self-hosted service can be recognised only by
/// its name, so there the secret must also be sent as a credential.
pub(super) fn is_own_service(secret: &Secret, host: &str, as_login: bool) -> bool {
    let host_is_named_after = |name: &str| {
        let name = name.to_ascii_lowercase();
        host.starts_with("git.") && name.starts_with("git")
            || name
                .split(['_', '-'])
                .any(|word| word.len() > 2 && !matches_any(GENERIC_WORDS, word) && host.contains(word))
    };
    let is_unknown = host.starts_with(HOLE) && !host.contains('.');
    match secret {
        Secret::Named(name) => match SERVICES.iter().find(|(words, _)| has_word(words, name)) {
            Some((_, domains)) => {
                domains.split_whitespace().any(|domain| is_within_domain(host, domain))
                    || as_login && (host_is_named_after(name) || is_unknown)
            }
            None => as_login || host_is_named_after(name) || is_unknown && !is_known(name),
        },
        Secret::Literal { kind: "private-key", .. } => false,
        Secret::Literal { hosts: [], .. } => true,
        Secret::Literal { kind, hosts } => {
            let is_its_tool = (host.starts_with("mcp__") || host.starts_with("mcp") && !host.contains('.'))
                && host_is_named_after(kind);
            hosts.iter().any(|domain| is_within_domain(host, domain))
                || is_its_tool
                || as_login && (host_is_named_after(kind) || is_unknown)
        }
        Secret::File { .. } | Secret::Environment => false,
    }
}
