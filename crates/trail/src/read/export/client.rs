//! Sends a batch over HTTP, and tries again where the OTLP specification says to.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use opentelemetry_proto::tonic::collector::logs::v1::{ExportLogsPartialSuccess, ExportLogsServiceResponse};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use prost::Message;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig};

use super::Endpoint;
use super::otlp::{self, Status};

const ATTEMPTS: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A receiver that asks for a longer pause is left to the next export.
const MAX_PAUSE: Duration = Duration::from_mins(2);
const PROTOBUF: &str = "application/x-protobuf";

pub(super) struct Client<'a> {
    endpoint: &'a Endpoint,
    agent: ureq::Agent,
}

pub(super) enum Answer {
    /// The receiver took the batch. It may report that it dropped some of the records.
    Accepted(Option<ExportLogsPartialSuccess>),
    /// The request was bad or too large, for which one record may be to blame.
    Refused(String),
}

enum Failure {
    /// Worth another attempt, after the pause that the receiver asked for, if any.
    Temporary(String, Option<Duration>),
    Refused(String),
    Permanent(String),
}

impl<'a> Client<'a> {
    pub(super) fn new(endpoint: &'a Endpoint) -> io::Result<Self> {
        ccaudit_sys::name_service::use_built_in_sources();
        let roots = match &endpoint.ca_file {
            Some(file) => certificates(file)?,
            None if endpoint.url.starts_with("http:") => Vec::new(),
            None => rustls_native_certs::load_native_certs()
                .certs
                .iter()
                .map(|certificate| Certificate::from_der(certificate).to_owned())
                .collect(),
        };
        let identity = endpoint.client.as_ref().map(|(certificate, key)| {
            let key = PrivateKey::from_pem(&fs_err::read(key)?)
                .map_err(|_| io::Error::other(format!("`{key}` holds no PEM private key")))?;
            io::Result::Ok(ClientCert::new_with_certs(&certificates(certificate)?, key))
        });
        #[expect(
            deprecated,
            reason = "the other provider is a far larger C library, which every hook call would load"
        )]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .root_certs(RootCerts::new_with_certs(&roots))
            .client_cert(identity.transpose()?);
        // A redirect could take the trail somewhere that nobody chose.
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0);
        let config = config
            .timeout_global(Some(endpoint.timeout).filter(|timeout| !timeout.is_zero()))
            .user_agent(concat!("ccaudit/", env!("CARGO_PKG_VERSION")));
        Ok(Self { endpoint, agent: config.build().into() })
    }

    pub(super) fn send(&self, records: &[LogRecord]) -> io::Result<Answer> {
        let mut body = otlp::request(&self.endpoint.resource, records);
        if self.endpoint.compresses {
            let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            gzip.write_all(&body)?;
            body = gzip.finish()?;
        }
        let mut attempt = 1;
        loop {
            match self.post(&body) {
                Ok(remark) => return Ok(Answer::Accepted(remark)),
                Err(Failure::Refused(cause)) => return Ok(Answer::Refused(cause)),
                Err(Failure::Temporary(_, pause))
                    if attempt < ATTEMPTS && pause.is_none_or(|pause| pause <= MAX_PAUSE) =>
                {
                    let jitter = 0.5 + f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 256.0;
                    std::thread::sleep(pause.unwrap_or((FIRST_PAUSE * (1 << (attempt - 1))).mul_f64(jitter)));
                    attempt += 1;
                }
                Err(Failure::Temporary(cause, _) | Failure::Permanent(cause)) => {
                    return Err(io::Error::other(cause));
                }
            }
        }
    }

    fn post(&self, body: &[u8]) -> Result<Option<ExportLogsPartialSuccess>, Failure> {
        let mut request = self.agent.post(&self.endpoint.url).content_type(PROTOBUF);
        let encoding = self.endpoint.compresses.then_some(("content-encoding", "gzip"));
        for (name, value) in
            self.endpoint.headers.iter().map(|(name, value)| (&**name, &**value)).chain(encoding)
        {
            request = request.header(name, value);
        }
        let failure = |error| failure(&error, self.endpoint);
        let mut response = request.send(body).map_err(failure)?;
        let header = |name| {
            response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned()
        };
        let (status, kind, retry_after) = (response.status(), header("content-type"), header("retry-after"));
        let answer = response.body_mut().with_config().limit(4 << 20).read_to_vec().map_err(failure)?;
        let message = Status::decode(&answer[..])
            .map_or_else(|_| String::from_utf8_lossy(&answer).into_owned(), |status| status.message);
        let cause = format!("the receiver answered {status} {:.300}", message.trim()).trim_end().to_owned();
        match status.as_u16() {
            200..300 if kind.contains("json") => {
                let partial = &serde_json::from_slice::<serde_json::Value>(&answer).unwrap_or_default()["partialSuccess"];
                let rejected_log_records =
                    partial["rejectedLogRecords"].to_string().trim_matches('"').parse().unwrap_or(0);
                Ok(Some(ExportLogsPartialSuccess {
                    rejected_log_records,
                    error_message: partial["errorMessage"].as_str().unwrap_or_default().to_owned(),
                }))
            }
            200..300 if kind.contains("html") && !answer.is_empty() => Err(Failure::Permanent(
                "the answer is a web page, so this is not an OTLP receiver".to_owned(),
            )),
            200..300 => Ok(ExportLogsServiceResponse::decode(&answer[..])
                .ok()
                .and_then(|response| response.partial_success)),
            400 | 413 => Err(Failure::Refused(cause)),
            429 | 502..=504 => Err(Failure::Temporary(cause, parse_retry_after(&retry_after))),
            401 | 403 => {
                Err(Failure::Permanent(format!("{cause}; check {}", self.endpoint.headers_variable)))
            }
            _ => Err(Failure::Permanent(cause)),
        }
    }
}

fn failure(error: &ureq::Error, endpoint: &Endpoint) -> Failure {
    let is_tls = |error: &io::Error| error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>());
    match error {
        ureq::Error::Io(cause) if !is_tls(cause) => {
            Failure::Temporary(format!("the receiver cannot be reached: {cause}"), None)
        }
        ureq::Error::Io(_) | ureq::Error::Rustls(_) | ureq::Error::Tls(_) => {
            Failure::Permanent(format!("TLS failed ({error}); {} names a private CA", endpoint.ca_variable))
        }
        ureq::Error::Http(_) => {
            Failure::Permanent(format!("{} cannot be sent: {error}", endpoint.headers_variable))
        }
        _ => Failure::Temporary(format!("the receiver cannot be reached: {error}"), None),
    }
}

/// `Retry-After` is a number of seconds, or a date.
fn parse_retry_after(text: &str) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    text.trim()
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(|| Some(Timestamp::now().duration_until(until()?).try_into().unwrap_or_default()))
}

fn certificates(file: &str) -> io::Result<Vec<Certificate<'static>>> {
    let pem = fs_err::read(file)?;
    let found = ureq::tls::parse_pem(&pem)
        .filter_map(|item| if let Ok(PemItem::Certificate(it)) = item { Some(it) } else { None });
    Some(found.collect::<Vec<_>>())
        .filter(|certificates| !certificates.is_empty())
        .ok_or_else(|| io::Error::other(format!("`{file}` holds no PEM certificate")))
}
