//! The standard `OTEL_*` variables.

use std::time::Duration;

use percent_encoding::percent_decode_str;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Endpoint {
    pub(super) url: String,
    pub(super) headers: Vec<(String, String)>,
    pub(super) resource: Vec<(String, String)>,
    pub(super) timeout: Duration,
    pub(super) compresses: bool,
    /// The paths of PEM files.
    pub(super) authority: Option<String>,
    pub(super) client: Option<(String, String)>,
}

impl Endpoint {
    /// `variable` gives the value of one that is set. `resource` has defaults for what they do not name.
    pub fn new(
        url: &str,
        mut resource: Vec<(String, String)>,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let uri = url
            .parse::<ureq::http::Uri>()
            .ok()
            .filter(|it| matches!(it.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or(
            "expected a URL that starts with `http://` or `https://`, such as http://localhost:4318",
        )?;
        let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let path = if uri.path().trim_end_matches('/').ends_with("/logs") { "" } else { "/v1/logs" };
        let option = |name: &str| {
            let names = [format!("OTEL_EXPORTER_OTLP_LOGS_{name}"), format!("OTEL_EXPORTER_OTLP_{name}")];
            names.into_iter().find_map(|name| Some((variable(&name)?, name)))
        };
        let listed = variable("OTEL_RESOURCE_ATTRIBUTES")
            .map(|text| pairs(&text, "OTEL_RESOURCE_ATTRIBUTES"))
            .transpose()?;
        for (key, value) in listed
            .into_iter()
            .flatten()
            .chain(variable("OTEL_SERVICE_NAME").map(|it| ("service.name".to_owned(), it)))
        {
            resource.retain(|(earlier, _)| *earlier != key);
            resource.push((key, value));
        }
        let timeout = option("TIMEOUT").map(|(text, name)| {
            text.trim().parse().map_err(|_| format!("{name} is no number of milliseconds"))
        });
        Ok(Self {
            url: format!("{}{path}{query}", address.trim_end_matches('/')),
            headers: option("HEADERS").map_or(Ok(Vec::new()), |(text, name)| pairs(&text, &name))?,
            resource,
            timeout: timeout.transpose()?.map_or(DEFAULT_TIMEOUT, Duration::from_millis),
            compresses: match option("COMPRESSION") {
                Some((text, name)) if !["gzip", "none"].contains(&&*text.to_lowercase()) => {
                    return Err(format!("{name} is neither `gzip` nor `none`"));
                }
                other => other.is_some_and(|(text, _)| text.eq_ignore_ascii_case("gzip")),
            },
            authority: option("CERTIFICATE").map(|it| it.0),
            client: match (option("CLIENT_CERTIFICATE"), option("CLIENT_KEY")) {
                (Some((_, name)), None) | (None, Some((_, name))) => {
                    return Err(format!("{name} needs both a certificate and a key to be named"));
                }
                (certificate, key) => certificate.zip(key).map(|(certificate, key)| (certificate.0, key.0)),
            },
        })
    }
}

/// An error does not repeat the text, which may hold a key.
fn pairs(text: &str, variable: &str) -> Result<Vec<(String, String)>, String> {
    let decoded = |part: &str| percent_decode_str(part.trim()).decode_utf8_lossy().into_owned();
    let items = text.split(',').enumerate().filter(|(_, item)| !item.trim().is_empty());
    let pair = |(index, item): (usize, &str)| {
        let (key, value) = item
            .split_once('=')
            .ok_or_else(|| format!("item {} of {variable} is not `name=value`", index + 1))?;
        Ok((decoded(key), decoded(value)))
    };
    items.map(pair).collect()
}
