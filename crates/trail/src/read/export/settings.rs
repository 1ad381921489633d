//! The standard `OTEL_*` variables.

use std::time::Duration;

use percent_encoding::percent_decode_str;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LOGS_ENDPOINT: &str = "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT";

pub struct Endpoint {
    pub(super) url: String,
    pub(super) headers: Vec<(String, String)>,
    pub(super) resource: Vec<(String, String)>,
    pub(super) timeout: Duration,
    pub(super) compresses: bool,
    /// The paths of PEM files.
    pub(super) authority: Option<String>,
    pub(super) client: Option<(String, String)>,
    /// The variables that are in force for these two, for an error to name.
    pub(super) headers_variable: String,
    pub(super) authority_variable: String,
}

impl Endpoint {
    /// `url` outranks the variables. `variable` gives the value of one that is set. `resource` has defaults for what they do not name.
    pub fn new(
        url: Option<&str>,
        mut resource: Vec<(String, String)>,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let option = |name: &str| {
            let names = [format!("OTEL_EXPORTER_OTLP_LOGS_{name}"), format!("OTEL_EXPORTER_OTLP_{name}")];
            names.into_iter().find_map(|name| Some((variable(&name)?, name)))
        };
        let name_in_force =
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
            .chain(variable("OTEL_SERVICE_NAME").map(|it| ("service.name".to_owned(), it)))
        {
            resource.retain(|(earlier, _)| *earlier != key);
            resource.push((key, value));
        }
        let timeout = option("TIMEOUT").map(|(text, name)| {
            text.trim().parse().map_err(|_| format!("{name} is no number of milliseconds"))
        });
        Ok(Self {
            url,
            headers_variable: name_in_force("HEADERS"),
            authority_variable: name_in_force("CERTIFICATE"),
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

/// With `/v1/logs` added to its path.
fn logs_url(base: &str) -> String {
    let (address, query) = split_query(base);
    format!("{address}/v1/logs{query}")
}

/// The first part ends in no slash.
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
