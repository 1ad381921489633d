//! The token formats that are known. To add one, add a row to a table here: `PREFIXED_TOKENS` for a fixed prefix
//! and a random body, `WEBHOOKS` for a secret URL, or `SHAPES` for anything else.
//!
//! The tests generate examples from each row. See "Adding a token shape" in `docs/architecture.md`.

use std::ops::RangeInclusive;

use self::Part::{Run, Text};
use crate::alphabet::{
    ALNUM, ANY_BASE64, Alphabet, BASE64, DIGITS, DOTTED, HEX, PATH, UPPER, URL_SAFE, WORD,
};

/// A token that is a fixed prefix followed by random characters.
pub(crate) struct PrefixedFormat {
    /// The name that appears in `[REDACTED by ccaudit: KIND]`.
    pub(crate) kind: &'static str,
    /// Each prefix has at least three characters, and belongs to one format only.
    pub(crate) prefixes: &'static [&'static str],
    /// The characters that may follow the prefix.
    pub(crate) alphabet: &'static Alphabet,
    /// The length after the prefix. Providers lengthen their tokens, so set an upper limit only if the prefix is
    /// short.
    pub(crate) length: RangeInclusive<usize>,
    /// The domains of the token's own service. The guard allows the token to be sent there.
    pub(crate) hosts: &'static [&'static str],
}

const fn prefixed(
    kind: &'static str,
    prefixes: &'static [&'static str],
    alphabet: &'static Alphabet,
    length: RangeInclusive<usize>,
    hosts: &'static [&'static str],
) -> PrefixedFormat {
    PrefixedFormat { kind, prefixes, alphabet, length, hosts }
}

const NO_LIMIT: usize = usize::MAX;

/// The id of an AWS key. The scanner looks for the key's secret half after it.
pub(crate) const AWS_ACCESS_KEY: &str = "aws-access-key";

/// Base64, which a signed URL holds in percent-encoding.
const SESSION_TOKEN: &Alphabet = &BASE64.with(b"%");
/// `user:password`, or a token.
const LOGIN: &Alphabet = &DOTTED.with(b":");

const GITHUB: &[&str] = &["github.com", "githubusercontent.com", "ghcr.io"];
const GOOGLE: &[&str] = &["googleapis.com"];
const GRAFANA: &[&str] = &["grafana.com", "grafana.net"];

/// Each row is: kind, prefixes, alphabet, length after the prefix, hosts. The order of the rows does not matter: if
/// two formats match, the one with the longer prefix names the token.
#[rustfmt::skip]
pub(crate) const PREFIXED_TOKENS: &[PrefixedFormat] = &[
    prefixed("1password-token", &["ops_eyJ"], ANY_BASE64, 60..=NO_LIMIT, &["1password.com"]),
    prefixed("adobe-secret", &["p8e-"], URL_SAFE, 32..=32, &["adobe.io", "adobelogin.com"]),
    prefixed("age-key", &["AGE-SECRET-KEY-1"], UPPER, 58..=NO_LIMIT, &[]),
    prefixed("airtable-token", &["pat"], DOTTED, 79..=79, &["airtable.com"]),
    prefixed("alibaba-access-key", &["LTAI"], ALNUM, 16..=20, &["aliyuncs.com"]),
    prefixed("anthropic-key", &["sk-ant-"], URL_SAFE, 32..=NO_LIMIT, &["anthropic.com"]),
    prefixed("apify-token", &["apify_api_"], ALNUM, 30..=NO_LIMIT, &["apify.com"]),
    prefixed("artifactory-token", &["AKCp", "cmVmdGtu"], ALNUM, 56..=72, &["jfrog.io"]),
    prefixed("atlassian-token", &["ATATT3", "ATCTT3"], ANY_BASE64, 60..=NO_LIMIT, &["atlassian.com", "atlassian.net", "bitbucket.org"]),
    prefixed(AWS_ACCESS_KEY, &["AKIA", "ASIA", "ABIA", "ACCA"], UPPER, 16..=16, &["amazonaws.com"]),
    prefixed("aws-bedrock-key", &["ABSKQmVkcm9ja0FQSUtleS"], BASE64, 60..=NO_LIMIT, &["amazonaws.com"]),
    prefixed("aws-session-token", &["IQoJb3JpZ2lu", "FwoGZXIvYXdz", "FQoGZXIvYXdz"], SESSION_TOKEN, 100..=NO_LIMIT, &["amazonaws.com"]),
    prefixed("brevo-key", &["xkeysib-", "xsmtpsib-"], URL_SAFE, 64..=NO_LIMIT, &["brevo.com", "sendinblue.com"]),
    prefixed("buildkite-token", &["bkua_"], ALNUM, 40..=NO_LIMIT, &["buildkite.com"]),
    prefixed("circleci-token", &["CCIPAT_", "CCIPRJ_"], WORD, 40..=NO_LIMIT, &["circleci.com"]),
    prefixed("clojars-token", &["CLOJARS_"], ALNUM, 60..=60, &["clojars.org"]),
    prefixed("cloudflare-token", &["cfut_", "cfat_", "cfk_"], ALNUM, 40..=NO_LIMIT, &["cloudflare.com"]),
    prefixed("contentful-token", &["CFPAT-"], URL_SAFE, 40..=NO_LIMIT, &["contentful.com"]),
    prefixed("crates-io-token", &["cio"], ALNUM, 32..=32, &["crates.io"]),
    prefixed("databricks-token", &["dapi"], HEX, 32..=32, &["databricks.com", "azuredatabricks.net"]),
    prefixed("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], HEX, 64..=NO_LIMIT, &["digitalocean.com"]),
    prefixed("docker-token", &["dckr_pat_", "dckr_oat_"], URL_SAFE, 24..=NO_LIMIT, &["docker.com", "docker.io"]),
    prefixed("docker-token", &["SWMTKN-1-", "SWMKEY-1-"], ANY_BASE64, 40..=NO_LIMIT, &[]),
    prefixed("doppler-token", &["dp.pt.", "dp.st.", "dp.ct.", "dp.sa."], DOTTED, 40..=NO_LIMIT, &["doppler.com"]),
    prefixed("dropbox-token", &["sl."], DOTTED, 130..=NO_LIMIT, &["dropboxapi.com"]),
    prefixed("duffel-token", &["duffel_live_", "duffel_test_"], URL_SAFE, 40..=NO_LIMIT, &["duffel.com"]),
    prefixed("dynatrace-token", &["dt0c01."], DOTTED, 80..=NO_LIMIT, &["dynatrace.com"]),
    prefixed("easypost-key", &["EZAK", "EZTK"], ALNUM, 54..=54, &["easypost.com"]),
    prefixed("figma-token", &["figd_"], URL_SAFE, 38..=NO_LIMIT, &["figma.com"]),
    prefixed("fly-token", &["fo1_", "fm1r_", "fm1a_", "fm2_"], ANY_BASE64, 43..=NO_LIMIT, &["fly.io", "machines.dev"]),
    prefixed("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], ALNUM, 30..=NO_LIMIT, GITHUB),
    prefixed("github-token", &["github_pat_"], WORD, 40..=NO_LIMIT, GITHUB),
    prefixed("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "glft-", "gloas-", "glagent-"], DOTTED, 20..=NO_LIMIT, &["gitlab.com"]),
    prefixed("google-api-key", &["AIza"], URL_SAFE, 35..=35, GOOGLE),
    prefixed("google-oauth-secret", &["GOCSPX-"], URL_SAFE, 24..=NO_LIMIT, GOOGLE),
    prefixed("google-oauth-token", &["ya29."], DOTTED, 40..=NO_LIMIT, GOOGLE),
    prefixed("grafana-token", &["glc_", "eyJrIjoi"], BASE64, 32..=NO_LIMIT, GRAFANA),
    prefixed("grafana-token", &["glsa_"], WORD, 40..=NO_LIMIT, GRAFANA),
    prefixed("groq-key", &["gsk_"], ALNUM, 48..=NO_LIMIT, &["groq.com"]),
    prefixed("heroku-key", &["HRKU-"], URL_SAFE, 36..=NO_LIMIT, &["heroku.com"]),
    prefixed("hubspot-token", &["pat-na1-", "pat-na2-", "pat-eu1-"], URL_SAFE, 36..=NO_LIMIT, &["hubapi.com"]),
    prefixed("huggingface-token", &["hf_", "api_org_"], ALNUM, 30..=40, &["huggingface.co", "hf.co"]),
    prefixed("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], WORD, 32..=NO_LIMIT, &["langchain.com"]),
    prefixed("linear-key", &["lin_api_", "lin_oauth_"], ALNUM, 40..=NO_LIMIT, &["linear.app"]),
    prefixed("mailgun-key", &["key-"], ALNUM, 32..=32, &["mailgun.net"]),
    prefixed("mapbox-token", &["sk.eyJ"], DOTTED, 50..=NO_LIMIT, &["mapbox.com"]),
    prefixed("netlify-token", &["nfp_"], ALNUM, 36..=NO_LIMIT, &["netlify.com"]),
    prefixed("new-relic-key", &["NRAK-", "NRII-", "NRIQ-"], URL_SAFE, 27..=NO_LIMIT, &["newrelic.com"]),
    prefixed("notion-token", &["ntn_", "secret_"], ALNUM, 43..=50, &["notion.com"]),
    prefixed("npm-token", &["npm_"], ALNUM, 36..=NO_LIMIT, &["npmjs.org", "npmjs.com"]),
    prefixed("nuget-key", &["oy2"], ALNUM, 43..=43, &["nuget.org"]),
    prefixed("nvidia-key", &["nvapi-"], URL_SAFE, 60..=NO_LIMIT, &["nvidia.com"]),
    prefixed("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], URL_SAFE, 32..=NO_LIMIT, &["openai.com"]),
    prefixed("openai-key", &["sk-"], ALNUM, 48..=48, &["openai.com"]),
    prefixed("openrouter-key", &["sk-or-v1-"], ALNUM, 48..=NO_LIMIT, &["openrouter.ai"]),
    prefixed("perplexity-key", &["pplx-"], ALNUM, 40..=NO_LIMIT, &["perplexity.ai"]),
    prefixed("pinecone-key", &["pcsk_"], WORD, 50..=NO_LIMIT, &["pinecone.io"]),
    prefixed("planetscale-token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], DOTTED, 32..=NO_LIMIT, &["planetscale.com", "psdb.cloud"]),
    prefixed("posthog-key", &["phx_"], ALNUM, 40..=NO_LIMIT, &["posthog.com"]),
    prefixed("postman-key", &["PMAK-"], URL_SAFE, 50..=NO_LIMIT, &["getpostman.com", "postman.com"]),
    prefixed("prefect-key", &["pnu_", "pnb_"], ALNUM, 36..=NO_LIMIT, &["prefect.cloud"]),
    prefixed("pulumi-token", &["pul-"], HEX, 40..=40, &["pulumi.com"]),
    prefixed("pypi-token", &["pypi-AgE"], URL_SAFE, 50..=NO_LIMIT, &["pypi.org"]),
    prefixed("readme-key", &["rdme_"], ALNUM, 70..=NO_LIMIT, &["readme.com"]),
    prefixed("render-key", &["rnd_"], ALNUM, 28..=32, &["render.com"]),
    prefixed("replicate-token", &["r8_"], ALNUM, 37..=40, &["replicate.com"]),
    prefixed("rubygems-key", &["rubygems_"], HEX, 48..=NO_LIMIT, &["rubygems.org"]),
    prefixed("sendgrid-key", &["SG."], DOTTED, 60..=70, &["sendgrid.com", "sendgrid.net"]),
    prefixed("sentry-token", &["sntrys_", "sntryu_"], ANY_BASE64, 60..=NO_LIMIT, &["sentry.io"]),
    prefixed("shippo-token", &["shippo_live_", "shippo_test_"], HEX, 40..=NO_LIMIT, &["goshippo.com"]),
    prefixed("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], ALNUM, 32..=NO_LIMIT, &["shopify.com", "myshopify.com"]),
    prefixed("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"], URL_SAFE, 24..=NO_LIMIT, &["slack.com"]),
    prefixed("sonar-token", &["squ_", "sqp_", "sqa_"], HEX, 40..=40, &["sonarcloud.io"]),
    prefixed("sourcegraph-token", &["sgp_"], WORD, 40..=NO_LIMIT, &["sourcegraph.com"]),
    prefixed("square-token", &["sq0atp-", "sq0csp-"], URL_SAFE, 22..=NO_LIMIT, &["squareup.com"]),
    prefixed("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], ALNUM, 20..=NO_LIMIT, &["stripe.com"]),
    prefixed("supabase-key", &["sbp_", "sb_secret_"], URL_SAFE, 30..=NO_LIMIT, &["supabase.com", "supabase.co"]),
    prefixed("tailscale-key", &["tskey-"], URL_SAFE, 24..=NO_LIMIT, &["tailscale.com"]),
    prefixed("tavily-key", &["tvly-"], URL_SAFE, 30..=NO_LIMIT, &["tavily.com"]),
    prefixed("terraform-token", &["atlasv1."], URL_SAFE, 60..=NO_LIMIT, &["terraform.io"]),
    prefixed("vault-token", &["hvs.", "hvb.", "hvr."], URL_SAFE, 24..=NO_LIMIT, &[]),
    prefixed("xai-key", &["xai-"], ALNUM, 70..=NO_LIMIT, &["x.ai"]),
];

/// URLs whose path is the secret. The prefix follows `://` and is no part of the value.
#[rustfmt::skip]
pub(crate) const WEBHOOKS: &[PrefixedFormat] = &[
    prefixed("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], PATH, 70..=NO_LIMIT, &["discord.com", "discordapp.com"]),
    prefixed("slack-webhook", &["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"], PATH, 40..=NO_LIMIT, &["slack.com"]),
];

/// A token that is a sequence of parts, for formats that `PrefixedFormat` cannot describe.
pub(crate) struct Shape {
    pub(crate) kind: &'static str,
    pub(crate) parts: &'static [Part],
    pub(crate) hosts: &'static [&'static str],
}

pub(crate) enum Part {
    /// Exactly this text.
    Text(&'static str),
    /// A number of characters from an alphabet.
    Run(&'static Alphabet, RangeInclusive<usize>),
}

#[rustfmt::skip]
pub(crate) const SHAPES: &[Shape] = &[
    Shape { kind: "jwt", parts: &[Text("eyJ"), Run(URL_SAFE, 10..=NO_LIMIT), Text("."), Run(URL_SAFE, 10..=NO_LIMIT), Text("."), Run(URL_SAFE, 20..=NO_LIMIT)], hosts: &[] },
    Shape { kind: "discord-token", parts: &[Run(ALNUM, 24..=28), Text("."), Run(URL_SAFE, 6..=6), Text("."), Run(URL_SAFE, 27..=40)], hosts: &["discord.com"] },
    Shape { kind: "k3s-token", parts: &[Text("K10"), Run(HEX, 64..=64), Text("::"), Run(LOGIN, 20..=200)], hosts: &[] },
    Shape { kind: "mailchimp-key", parts: &[Run(HEX, 32..=32), Text("-us"), Run(DIGITS, 1..=2)], hosts: &["mailchimp.com"] },
    Shape { kind: "telegram-token", parts: &[Run(DIGITS, 8..=10), Text(":A"), Run(URL_SAFE, 33..=35)], hosts: &["telegram.org"] },
    Shape { kind: "twilio-key", parts: &[Text("SK"), Run(HEX, 32..=32)], hosts: &["twilio.com"] },
    // Other providers and gateways copy OpenAI's prefix, so it names no service.
    Shape { kind: "api-key", parts: &[Text("sk-"), Run(ALNUM, 32..=NO_LIMIT)], hosts: &[] },
];
