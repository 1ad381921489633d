//! The token formats. A new one is a line here and an entry in `docs/secrets.md`.

use std::ops::RangeInclusive;

use self::Part::{Run, Text};
use crate::alphabet::{
    ALNUM, ANY_BASE64, Alphabet, BASE64, DIGITS, DOTTED, HEX, PATH, UPPER, URL_SAFE, WORD,
};

pub(crate) struct Format {
    pub(crate) kind: &'static str,
    /// At least three characters each.
    pub(crate) prefixes: &'static [&'static str],
    pub(crate) alphabet: &'static Alphabet,
    /// Of what follows the prefix. Providers lengthen their tokens, so only a short prefix needs an upper end.
    pub(crate) length: RangeInclusive<usize>,
    pub(crate) hosts: &'static [&'static str],
}

const fn format(
    kind: &'static str,
    prefixes: &'static [&'static str],
    alphabet: &'static Alphabet,
    length: RangeInclusive<usize>,
    hosts: &'static [&'static str],
) -> Format {
    Format { kind, prefixes, alphabet, length, hosts }
}

const ANY: usize = usize::MAX;

/// Base64, which a signed URL holds in percent-encoding.
const SESSION_TOKEN: &Alphabet = &BASE64.with(b"%");
/// `user:password`, or a token.
const LOGIN: &Alphabet = &DOTTED.with(b":");

const GITHUB: &[&str] = &["github.com", "githubusercontent.com", "ghcr.io"];
const GOOGLE: &[&str] = &["googleapis.com"];
const GRAFANA: &[&str] = &["grafana.com", "grafana.net"];

/// The first format that matches names the token.
#[rustfmt::skip]
pub(crate) const TOKENS: &[Format] = &[
    format("1password-token", &["ops_eyJ"], ANY_BASE64, 60..=ANY, &["1password.com"]),
    format("adobe-secret", &["p8e-"], URL_SAFE, 32..=32, &["adobe.io", "adobelogin.com"]),
    format("age-key", &["AGE-SECRET-KEY-1"], UPPER, 58..=ANY, &[]),
    format("airtable-token", &["pat"], DOTTED, 79..=79, &["airtable.com"]),
    format("alibaba-access-key", &["LTAI"], ALNUM, 16..=20, &["aliyuncs.com"]),
    format("anthropic-key", &["sk-ant-"], URL_SAFE, 32..=ANY, &["anthropic.com"]),
    format("apify-token", &["apify_api_"], ALNUM, 30..=ANY, &["apify.com"]),
    format("artifactory-token", &["AKCp", "cmVmdGtu"], ALNUM, 56..=72, &["jfrog.io"]),
    format("atlassian-token", &["ATATT3", "ATCTT3"], ANY_BASE64, 60..=ANY, &["atlassian.com", "atlassian.net", "bitbucket.org"]),
    format("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], UPPER, 16..=16, &["amazonaws.com"]),
    format("aws-bedrock-key", &["ABSKQmVkcm9ja0FQSUtleS"], BASE64, 60..=ANY, &["amazonaws.com"]),
    format("aws-session-token", &["IQoJb3JpZ2lu", "FwoGZXIvYXdz", "FQoGZXIvYXdz"], SESSION_TOKEN, 100..=ANY, &["amazonaws.com"]),
    format("brevo-key", &["xkeysib-", "xsmtpsib-"], URL_SAFE, 64..=ANY, &["brevo.com", "sendinblue.com"]),
    format("buildkite-token", &["bkua_"], ALNUM, 40..=ANY, &["buildkite.com"]),
    format("circleci-token", &["CCIPAT_", "CCIPRJ_"], WORD, 40..=ANY, &["circleci.com"]),
    format("clojars-token", &["CLOJARS_"], ALNUM, 60..=60, &["clojars.org"]),
    format("contentful-token", &["CFPAT-"], URL_SAFE, 40..=ANY, &["contentful.com"]),
    format("crates-io-token", &["cio"], ALNUM, 32..=32, &["crates.io"]),
    format("databricks-token", &["dapi"], HEX, 32..=32, &["databricks.com", "azuredatabricks.net"]),
    format("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], HEX, 64..=ANY, &["digitalocean.com"]),
    format("docker-token", &["dckr_pat_", "dckr_oat_"], URL_SAFE, 24..=ANY, &["docker.com", "docker.io"]),
    format("docker-token", &["SWMTKN-1-", "SWMKEY-1-"], ANY_BASE64, 40..=ANY, &[]),
    format("doppler-token", &["dp.pt.", "dp.st.", "dp.ct.", "dp.sa."], DOTTED, 40..=ANY, &["doppler.com"]),
    format("dropbox-token", &["sl."], DOTTED, 130..=ANY, &["dropboxapi.com"]),
    format("duffel-token", &["duffel_live_", "duffel_test_"], URL_SAFE, 40..=ANY, &["duffel.com"]),
    format("dynatrace-token", &["dt0c01."], DOTTED, 80..=ANY, &["dynatrace.com"]),
    format("easypost-key", &["EZAK", "EZTK"], ALNUM, 54..=54, &["easypost.com"]),
    format("figma-token", &["figd_"], URL_SAFE, 38..=ANY, &["figma.com"]),
    format("fly-token", &["fo1_", "fm1r_", "fm1a_", "fm2_"], ANY_BASE64, 43..=ANY, &["fly.io", "machines.dev"]),
    format("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], ALNUM, 30..=ANY, GITHUB),
    format("github-token", &["github_pat_"], WORD, 40..=ANY, GITHUB),
    format("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "glft-", "gloas-", "glagent-"], DOTTED, 20..=ANY, &["gitlab.com"]),
    format("google-api-key", &["AIza"], URL_SAFE, 35..=35, GOOGLE),
    format("google-oauth-secret", &["GOCSPX-"], URL_SAFE, 24..=ANY, GOOGLE),
    format("google-oauth-token", &["ya29."], DOTTED, 40..=ANY, GOOGLE),
    format("grafana-token", &["glc_", "eyJrIjoi"], BASE64, 32..=ANY, GRAFANA),
    format("grafana-token", &["glsa_"], WORD, 40..=ANY, GRAFANA),
    format("groq-key", &["gsk_"], ALNUM, 48..=ANY, &["groq.com"]),
    format("heroku-key", &["HRKU-"], URL_SAFE, 36..=ANY, &["heroku.com"]),
    format("hubspot-token", &["pat-na1-", "pat-na2-", "pat-eu1-"], URL_SAFE, 36..=ANY, &["hubapi.com"]),
    format("huggingface-token", &["hf_", "api_org_"], ALNUM, 30..=40, &["huggingface.co", "hf.co"]),
    format("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], WORD, 32..=ANY, &["langchain.com"]),
    format("linear-key", &["lin_api_", "lin_oauth_"], ALNUM, 40..=ANY, &["linear.app"]),
    format("mailgun-key", &["key-"], ALNUM, 32..=32, &["mailgun.net"]),
    format("mapbox-token", &["sk.eyJ"], DOTTED, 50..=ANY, &["mapbox.com"]),
    format("netlify-token", &["nfp_"], ALNUM, 36..=ANY, &["netlify.com"]),
    format("new-relic-key", &["NRAK-", "NRII-", "NRIQ-"], URL_SAFE, 27..=ANY, &["newrelic.com"]),
    format("notion-token", &["ntn_", "secret_"], ALNUM, 43..=50, &["notion.com"]),
    format("npm-token", &["npm_"], ALNUM, 36..=ANY, &["npmjs.org", "npmjs.com"]),
    format("nuget-key", &["oy2"], ALNUM, 43..=43, &["nuget.org"]),
    format("nvidia-key", &["nvapi-"], URL_SAFE, 60..=ANY, &["nvidia.com"]),
    format("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], URL_SAFE, 32..=ANY, &["openai.com"]),
    format("openai-key", &["sk-"], ALNUM, 48..=48, &["openai.com"]),
    format("openrouter-key", &["sk-or-v1-"], ALNUM, 48..=ANY, &["openrouter.ai"]),
    format("perplexity-key", &["pplx-"], ALNUM, 40..=ANY, &["perplexity.ai"]),
    format("pinecone-key", &["pcsk_"], WORD, 50..=ANY, &["pinecone.io"]),
    format("planetscale-token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], DOTTED, 32..=ANY, &["planetscale.com", "psdb.cloud"]),
    format("posthog-key", &["phx_"], ALNUM, 40..=ANY, &["posthog.com"]),
    format("postman-key", &["PMAK-"], URL_SAFE, 50..=ANY, &["getpostman.com", "postman.com"]),
    format("prefect-key", &["pnu_", "pnb_"], ALNUM, 36..=ANY, &["prefect.cloud"]),
    format("pulumi-token", &["pul-"], HEX, 40..=40, &["pulumi.com"]),
    format("pypi-token", &["pypi-AgE"], URL_SAFE, 50..=ANY, &["pypi.org"]),
    format("readme-key", &["rdme_"], ALNUM, 70..=ANY, &["readme.com"]),
    format("render-key", &["rnd_"], ALNUM, 28..=32, &["render.com"]),
    format("replicate-token", &["r8_"], ALNUM, 37..=40, &["replicate.com"]),
    format("rubygems-key", &["rubygems_"], HEX, 48..=ANY, &["rubygems.org"]),
    format("sendgrid-key", &["SG."], DOTTED, 60..=70, &["sendgrid.com", "sendgrid.net"]),
    format("sentry-token", &["sntrys_", "sntryu_"], ANY_BASE64, 60..=ANY, &["sentry.io"]),
    format("shippo-token", &["shippo_live_", "shippo_test_"], HEX, 40..=ANY, &["goshippo.com"]),
    format("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], ALNUM, 32..=ANY, &["shopify.com", "myshopify.com"]),
    format("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"], URL_SAFE, 24..=ANY, &["slack.com"]),
    format("sonar-token", &["squ_", "sqp_", "sqa_"], HEX, 40..=40, &["sonarcloud.io"]),
    format("sourcegraph-token", &["sgp_"], WORD, 40..=ANY, &["sourcegraph.com"]),
    format("square-token", &["sq0atp-", "sq0csp-"], URL_SAFE, 22..=ANY, &["squareup.com"]),
    format("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], ALNUM, 20..=ANY, &["stripe.com"]),
    format("supabase-key", &["sbp_", "sb_secret_"], URL_SAFE, 30..=ANY, &["supabase.com", "supabase.co"]),
    format("tailscale-key", &["tskey-"], URL_SAFE, 24..=ANY, &["tailscale.com"]),
    format("tavily-key", &["tvly-"], URL_SAFE, 30..=ANY, &["tavily.com"]),
    format("terraform-token", &["atlasv1."], URL_SAFE, 60..=ANY, &["terraform.io"]),
    format("vault-token", &["hvs.", "hvb.", "hvr."], URL_SAFE, 24..=ANY, &[]),
    format("xai-key", &["xai-"], ALNUM, 70..=ANY, &["x.ai"]),
];

/// URLs whose path is the secret. The prefix follows `://` and is no part of the value.
#[rustfmt::skip]
pub(crate) const WEBHOOKS: &[Format] = &[
    format("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], PATH, 70..=ANY, &["discord.com", "discordapp.com"]),
    format("slack-webhook", &["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"], PATH, 40..=ANY, &["slack.com"]),
];

/// A format with no prefix to look up.
pub(crate) struct Shape {
    pub(crate) kind: &'static str,
    pub(crate) parts: &'static [Part],
    pub(crate) hosts: &'static [&'static str],
}

pub(crate) enum Part {
    Text(&'static str),
    Run(&'static Alphabet, RangeInclusive<usize>),
}

#[rustfmt::skip]
pub(crate) const SHAPES: &[Shape] = &[
    Shape { kind: "jwt", parts: &[Text("eyJ"), Run(URL_SAFE, 10..=ANY), Text("."), Run(URL_SAFE, 10..=ANY), Text("."), Run(URL_SAFE, 20..=ANY)], hosts: &[] },
    Shape { kind: "discord-token", parts: &[Run(ALNUM, 24..=28), Text("."), Run(URL_SAFE, 6..=6), Text("."), Run(URL_SAFE, 27..=40)], hosts: &["discord.com"] },
    Shape { kind: "k3s-token", parts: &[Text("K10"), Run(HEX, 64..=64), Text("::"), Run(LOGIN, 20..=200)], hosts: &[] },
    Shape { kind: "mailchimp-key", parts: &[Run(HEX, 32..=32), Text("-us"), Run(DIGITS, 1..=2)], hosts: &["mailchimp.com"] },
    Shape { kind: "telegram-token", parts: &[Run(DIGITS, 8..=10), Text(":A"), Run(URL_SAFE, 33..=35)], hosts: &["telegram.org"] },
    Shape { kind: "twilio-key", parts: &[Text("SK"), Run(HEX, 32..=32)], hosts: &["twilio.com"] },
    // Other providers and gateways copy OpenAI's prefix, so it names no service.
    Shape { kind: "api-key", parts: &[Text("sk-"), Run(ALNUM, 32..=ANY)], hosts: &[] },
];
