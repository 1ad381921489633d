//! Reads the receiver's address and options from the standard `OTEL_*` variables.

use std::time::Duration;

use percent_encoding::percent_decode_str;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LOGS_ENDPOINT: &str = "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT";

/// An OTLP receiver, and how to talk to it.
pub struct Endpoint {
    pub(super) url: String,
    pub(super) headers: Vec<(String, String)>,
    pub(super) resource: Vec<(String, String)>,
    pub(super) timeout: Duration,
    pub(super) compresses: bool,
    /// The PEM file of a private certificate authority.
    pub(super) ca_file: Option<String>,
    /// The PEM files of the client's certificate and key.
    pub(super) client: Option<(String, String)>,
    /// The names of the variables that set the headers and the CA, for error messages.
    pub(super) headers_variable: String,
    pub(super) ca_variable: String,
}

impl Endpoint {
    /// `url` comes from `--otlp`, and wins over the variables. `resource` holds the default resource attributes.
    /// `variable` looks up an environment variable.
    pub fn new(
        url: Option<&str>,
        mut resource: Vec<(String, String)>,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let option = |name: &str| {
            let names = [format!("OTEL_EXPORTER_OTLP_LOGS_{name}"), format!("OTEL_EXPORTER_OTLP_{name}")];
            names.into_iter().find_map(|name| Some((variable(&name)?, name)))
        };
        let variable_in_use =
            |name: &str| option(name).map_or_else(|| format!("OTEL_EXPORTER_OTLP_{name}"), |(_, name)| name);
        let url = match (url, option("ENDPOINT")) {
            (Some(url), _) => match split_query(check_url(url, "--otlp")?) {
                (address, query) if address.ends_with("/logs") && address.matches('/').count() > 2 => {
                    format!("{address}{query}")
                }
                _ => logs_url(url),
            },
            (None, None) => {
                return Err(format!("no receiver is named; give `--otlp URL`, or set {LOGS_ENDPOINT}"));
            }
            (None, Some((url, name))) => {
                if let Some((protocol, protocol_name)) = option("PROTOCOL")
                    && protocol.trim().eq_ignore_ascii_case("grpc")
                {
                    return Err(format!(
                        "{protocol_name} says that {name} takes gRPC, and ccaudit sends HTTP; give the receiver's \
                         HTTP address with `--otlp URL`"
                    ));
                }
                let url = check_url(url.trim(), &name)?;
                if name == LOGS_ENDPOINT { url.to_owned() } else { logs_url(url) }
            }
        };
        let listed = variable("OTEL_RESOURCE_ATTRIBUTES")
            .map(|text| pairs(&text, "OTEL_RESOURCE_ATTRIBUTES"))
            .transpose()?;
        for (key, value) in listed
            .into_iter()
            .flatten()
            .chain(variable("OTEL_SERVICE_NAME").map(|name| ("service.name".to_owned(), name)))
        {
            resource.retain(|(earlier, _)| *earlier != key);
            resource.push((key, value));
        }
        let timeout = option("TIMEOUT").map(|(text, name)| {
            text.trim().parse().map_err(|_| format!("{name} is not a number of milliseconds"))
        });
        Ok(Self {
            url,
            headers_variable: variable_in_use("HEADERS"),
            ca_variable: variable_in_use("CERTIFICATE"),
            headers: option("HEADERS").map_or(Ok(Vec::new()), |(text, name)| pairs(&text, &name))?,
            resource,
            timeout: timeout.transpose()?.map_or(DEFAULT_TIMEOUT, Duration::from_millis),
            compresses: match option("COMPRESSION") {
                Some((text, name)) if !["gzip", "none"].contains(&&*text.to_lowercase()) => {
                    return Err(format!("{name} is neither `gzip` nor `none`"));
                }
                other => other.is_some_and(|(text, _)| text.eq_ignore_ascii_case("gzip")),
            },
            ca_file: option("CERTIFICATE").map(|(file, _)| file),
            client: match (option("CLIENT_CERTIFICATE"), option("CLIENT_KEY")) {
                (Some((_, name)), None) | (None, Some((_, name))) => {
                    return Err(format!("{name} needs both a certificate and a key to be named"));
                }
                (certificate, key) => certificate.zip(key).map(|(certificate, key)| (certificate.0, key.0)),
            },
        })
    }
}

/// With `/v1/logs` added to its path.
fn logs_url(base: &str) -> String {
    let (address, query) = split_query(base);
    format!("{address}/v1/logs{query}")
}

/// Splits a URL before its `?`, and drops a trailing slash from the address.
fn split_query(url: &str) -> (&str, &str) {
    let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    (address.trim_end_matches('/'), query)
}

/// `source` is the option or the variable that gave the URL.
fn check_url<'a>(url: &'a str, source: &str) -> Result<&'a str, String> {
    match url.parse::<ureq::http::Uri>() {
        Ok(uri) if matches!(uri.scheme_str(), Some("http" | "https")) => Ok(url),
        _ => Err(format!(
            "{source}: expected a URL that starts with `http://` or `https://`, such as http://localhost:4318"
        )),
    }
}

/// Parses `name=value,name=value`. An error does not repeat the text, which may hold a secret.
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
