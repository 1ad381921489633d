//! `trail export`, with an OTLP receiver on loopback.

use std::collections::HashSet;
use std::process::Command;
use std::sync::Arc;

use ccaudit_testkit::{Run, Sandbox, fakes};
use insta::assert_snapshot;
use opentelemetry_proto::tonic::collector::logs::v1::{ExportLogsPartialSuccess, ExportLogsServiceResponse};
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use prost::Message;
use serde_json::json;

use crate::compact::{add_old_entries, with_old_tool};
use crate::receiver::{Answer, Received, Receiver};
use crate::seals::{head, quiet, turn};
use crate::search::{logged, mixed_agents};

fn export(sandbox: &Sandbox, receiver: &Receiver) -> Command {
    sandbox.ccaudit(&format!("trail export --otlp http://127.0.0.1:{}", receiver.port))
}

fn records(received: &[Received]) -> Vec<LogRecord> {
    received.iter().flat_map(|it| it.message.resource_logs[0].scope_logs[0].log_records.clone()).collect()
}

fn text(attributes: &[KeyValue], key: &str) -> String {
    match attributes.iter().find(|it| it.key == key).and_then(|it| it.value.clone()?.value) {
        Some(any_value::Value::StringValue(text)) => text,
        other => panic!("{key} is {other:?}"),
    }
}

fn ids(received: &[Received]) -> Vec<String> {
    records(received).iter().map(|it| text(&it.attributes, "log.record.uid")).collect()
}

fn status(code: u16, lines: &'static str) -> Answer {
    Answer::With(code, lines, Vec::new())
}

#[test]
fn old_entries_and_heads_arrive_redacted_and_joined_to_their_sessions() {
    let (sandbox, receiver, token) =
        (with_old_tool(), Receiver::start(Vec::new(), None), fakes::github_token(1));
    let old = json!({ "timestamp": "2020-01-01T00:00:00.000Z", "session_name": "s", "event_type": "user_prompt", "message": token });
    sandbox.write("../trail/2020-01-01T00-00-00.000Z__s__0000.json", old.to_string());
    let variables = [
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=overruled"),
        ("OTEL_EXPORTER_OTLP_LOGS_HEADERS", "x-team = a%20b,authorization=Basic x=="),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip"),
        ("OTEL_RESOURCE_ATTRIBUTES", "host.name=laptop"),
    ];
    assert_snapshot!(export(&sandbox, &receiver).envs(variables).ran(), @"
    exit 0
    Sent 14 entries and 2 seals.
    ");
    let received = receiver.take();
    let headers = ["", "content-type", "x-team", "authorization"].map(|name| &*received[0].headers[name]);
    assert_eq!(headers, ["POST /v1/logs HTTP/1.1", "application/x-protobuf", "a b", "Basic x=="]);
    let resource = &received[0].message.resource_logs[0].resource.as_ref().unwrap().attributes;
    assert_eq!([text(resource, "service.name"), text(resource, "host.name")], ["ccaudit", "laptop"]);

    let records = records(&received);
    assert_eq!(logged(&sandbox, "").len(), 14);
    for entry in logged(&sandbox, "") {
        let record = records.iter().find(|it| text(&it.attributes, "log.record.uid") == entry["id"]).unwrap();
        assert_eq!(text(&record.attributes, "session.id"), entry["session_name"]);
        assert_eq!(
            i128::from(record.time_unix_nano),
            entry["timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_nanosecond()
        );
    }
    assert_eq!(text(&records.last().unwrap().attributes, "ccaudit.head"), head(&sandbox));
    assert!(!format!("{records:?}").contains(&token) && format!("{records:?}").contains("[REDACTED"));
}

#[test]
fn only_what_is_new_is_sent_whatever_its_date() {
    let (sandbox, receiver) = (quiet(), Receiver::start(Vec::new(), None));
    turn(&sandbox, "one");
    let sent = || export(&sandbox, &receiver).ran().stdout;
    assert_eq!([sent(), sent()], ["Sent 1 entry and 1 seal.\n", "Sent 0 entries and 0 seals.\n"]);
    add_old_entries(&sandbox, 3);
    sandbox.shell("ccaudit compact; ccaudit trail forget --yes --before 2020-01-01T00:00:00.001Z");
    assert_snapshot!(export(&sandbox, &receiver).ran(), @"
    exit 0
    Sent 2 entries and 2 seals.
    ");
}

#[test]
fn dropped_connections_and_temporary_errors_are_retried() {
    let script = vec![
        Answer::Drop,
        status(429, "retry-after: 0\r\n"),
        status(503, "retry-after: Wed, 21 Oct 2015 07:28:00 GMT\r\n"),
        status(413, ""),
    ];
    let (sandbox, receiver) = (quiet(), Receiver::start(script, None));
    add_old_entries(&sandbox, 9);
    assert_eq!(export(&sandbox, &receiver).ran().code, Some(0));
    let received = receiver.take();
    assert!(received.len() == 6 && received[..4].iter().all(|it| it.message == received[0].message));
    assert_eq!(ids(&received[4..]), ids(&received[..1]));
}

#[test]
fn an_interrupted_export_resumes_after_its_last_complete_batch() {
    let script = vec![
        status(200, ""),
        status(404, ""),
        status(503, "retry-after: 3600\r\n"),
        Answer::With(200, "content-type: text/html\r\n", b"<p>Log in".into()),
    ];
    let (sandbox, receiver) = (quiet(), Receiver::start(script, None));
    add_old_entries(&sandbox, 1100);
    assert_snapshot!([(); 4].map(|()| export(&sandbox, &receiver).ran().to_string()).concat(), @"
    exit 1
    Sent 512 entries and 0 seals.
    --- stderr
    error: the export stopped, and the next one will go on from there: the receiver answered 404 Not Found
    exit 1
    Sent 0 entries and 0 seals.
    --- stderr
    error: the export stopped, and the next one will go on from there: the receiver answered 503 Service Unavailable
    exit 1
    Sent 0 entries and 0 seals.
    --- stderr
    error: the export stopped, and the next one will go on from there: the answer is a web page, so this is not an OTLP receiver
    exit 0
    Sent 588 entries and 1 seal.
    ");
    let received = receiver.take();
    assert!(received.iter().all(|it| records(std::slice::from_ref(it)).len() <= 512));
    let delivered = [ids(&received[..1]), ids(&received[4..])].concat();
    assert_eq!((delivered.len(), HashSet::<_>::from_iter(&delivered).len()), (1101, 1101));
}

#[test]
fn a_partial_success_is_reported_and_not_sent_again() {
    let partial_success =
        Some(ExportLogsPartialSuccess { rejected_log_records: 1, error_message: "too old".to_owned() });
    let script = vec![Answer::With(200, "", ExportLogsServiceResponse { partial_success }.encode_to_vec())];
    let (sandbox, receiver) = (quiet(), Receiver::start(script, None));
    add_old_entries(&sandbox, 2);
    assert_snapshot!([(); 2].map(|()| export(&sandbox, &receiver).ran().to_string()).concat(), @"
    exit 1
    Sent 2 entries and 1 seal.
    --- stderr
    warning: the receiver says: too old
    error: the receiver rejected 1 of them for good, so they will not be sent again
    exit 0
    Sent 0 entries and 0 seals.
    ");
}

#[test]
#[expect(deprecated, reason = "the product uses this provider too")]
fn a_private_authority_and_a_client_certificate_come_from_the_standard_variables() {
    let sandbox = quiet();
    turn(&sandbox, "one");
    let [server, client] =
        ["127.0.0.1", "client"].map(|name| rcgen::generate_simple_self_signed([name.to_owned()]).unwrap());
    let (provider, mut clients) =
        (Arc::new(rustls::crypto::ring::default_provider()), rustls::RootCertStore::empty());
    clients.add(client.cert.der().clone()).unwrap();
    let verifier =
        rustls::server::WebPkiClientVerifier::builder_with_provider(clients.into(), provider.clone())
            .build()
            .unwrap();
    let tls =
        rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let key = server.signing_key.serialize_der().try_into().unwrap();
    let tls = tls
        .with_client_cert_verifier(verifier)
        .with_single_cert(vec![server.cert.der().clone()], key)
        .unwrap();
    let receiver = Receiver::start(Vec::new(), Some(tls));

    let mut command =
        sandbox.ccaudit(&format!("trail export --otlp https://127.0.0.1:{}/v1/logs", receiver.port));
    let refused = command.ran();
    assert!(
        refused.stderr.contains("OTEL_EXPORTER_OTLP_CERTIFICATE") && receiver.take().is_empty(),
        "{refused}"
    );
    for (name, pem) in [
        ("CERTIFICATE", server.cert.pem()),
        ("CLIENT_CERTIFICATE", client.cert.pem()),
        ("CLIENT_KEY", client.signing_key.serialize_pem()),
    ] {
        command.env(format!("OTEL_EXPORTER_OTLP_{name}"), sandbox.write(name, pem));
    }
    assert_eq!(command.ran().to_string(), "exit 0\nSent 1 entry and 1 seal.\n");
}

#[test]
fn a_missing_entry_is_sent_once_it_is_restored() {
    let (sandbox, receiver) = (quiet(), Receiver::start(Vec::new(), None));
    add_old_entries(&sandbox, 2);
    sandbox.shell("ccaudit compact; mv ../trail/archives/*.zip ..");
    assert_eq!(export(&sandbox, &receiver).ran().code, Some(1));
    sandbox.shell("mv ../*.zip ../trail/archives");
    let sent = [(); 2].map(|()| export(&sandbox, &receiver).ran().stdout);
    assert_eq!(sent, ["Sent 2 entries and 0 seals.\n", "Sent 0 entries and 0 seals.\n"]);
}

#[test]
fn an_export_of_one_agent_leaves_the_others_for_a_later_export() {
    let (sandbox, receiver) = (mixed_agents(), Receiver::start(Vec::new(), None));
    let sent = |flags: &[&str]| {
        let ran = export(&sandbox, &receiver).args(flags).ran();
        assert_eq!(ran.code, Some(0), "{ran}");
        let entries = ids(&receiver.take()).into_iter().filter(|id| id.len() == 12);
        entries.map(|id| id[..1].to_owned()).collect::<String>()
    };
    assert_eq!(sent(&["--agent", "claude"]), "12");
    assert_eq!(sent(&["--agent", "claude"]), "");
    assert_eq!(sent(&[]), "1234");
}

/// Answers with `code` to any request that holds one of these records.
fn refuse(receiver: &Receiver, code: u16, bad: &[String]) {
    let bad = bad.to_vec();
    receiver.refuse_with(move |request| {
        ids(std::slice::from_ref(request)).iter().any(|id| bad.contains(id)).then_some(code)
    });
}

#[test]
fn a_refused_record_is_named_and_skipped_and_the_rest_arrives() {
    for (code, places) in
        [(400, vec![0]), (413, vec![7, 19]), (400, (2..13).collect()), (400, (0..20).collect())]
    {
        let (sandbox, [trial, receiver]) = (quiet(), [(); 2].map(|()| Receiver::start(Vec::new(), None)));
        add_old_entries(&sandbox, 20);
        export(&sandbox, &trial).ran();
        let all = ids(&trial.take());
        let bad: Vec<String> = places.iter().map(|place| all[*place].clone()).collect();
        refuse(&receiver, code, &bad);

        let ran = export(&sandbox, &receiver).ran();
        assert_eq!(
            (ran.code, &ran.stdout),
            (Some(1), &format!("Sent {} entries and 1 seal.\n", 20 - bad.len()))
        );
        let named = all.iter().filter(|id| ran.stderr.contains(&format!("entry {id} was skipped")));
        assert!(named.eq(&bad) && ran.stderr.contains(&format!("answered {code}")), "{ran}");
        let requests = receiver.take().into_iter().map(|request| ids(&[request]));
        let taken: HashSet<String> =
            requests.filter(|ids| !ids.iter().any(|id| bad.contains(id))).flatten().collect();
        assert_eq!(taken.len(), all.len() - bad.len());
        assert_eq!(export(&sandbox, &receiver).ran().to_string(), "exit 0\nSent 0 entries and 0 seals.\n");
    }
}

#[test]
fn no_record_is_lost_if_the_receiver_refuses_everything() {
    for (code, good_requests, left) in [(400, 0, 600), (413, 0, 600), (400, 1, 88)] {
        let (sandbox, receiver) = (quiet(), Receiver::start(Vec::new(), None));
        add_old_entries(&sandbox, 600);
        let mut requests = 0;
        receiver.refuse_with(move |_| {
            requests += 1;
            (requests > good_requests).then_some(code)
        });
        let ran = export(&sandbox, &receiver).ran();
        assert!(ran.code == Some(1) && ran.stderr.contains("none was skipped"), "{ran}");
        assert!(receiver.take().len() < 20);
        receiver.refuse_with(|_| None);
        assert_eq!(
            export(&sandbox, &receiver).ran().to_string(),
            format!("exit 0\nSent {left} entries and 1 seal.\n")
        );
    }
}

#[test]
fn the_option_overrides_the_logs_endpoint_which_overrides_the_general_one() {
    let (sandbox, receiver) = (quiet(), Receiver::start(Vec::new(), None));
    turn(&sandbox, "one");
    let url = |path: &str| format!("http://127.0.0.1:{}{path}", receiver.port);
    for (option, logs, general, path) in [
        (None, None, "/base/", "/base/v1/logs"),
        (None, None, "/logs", "/logs/v1/logs"),
        (None, Some("/ingest/?key=a"), "/base", "/ingest/?key=a"),
        (None, Some(""), "/base", "/"),
        (Some("/given"), Some("/ingest"), "/base", "/given/v1/logs"),
        (Some("/own/logs/?key=a"), None, "/base", "/own/logs?key=a"),
    ] {
        let mut command = sandbox.ccaudit("trail export");
        command.args(option.map(|path| format!("--otlp={}", url(path))));
        command.envs(logs.map(|path| ("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", url(path))));
        assert_eq!(command.env("OTEL_EXPORTER_OTLP_ENDPOINT", url(general)).ran().code, Some(0));
        assert_eq!(receiver.take()[0].headers[""], format!("POST {path} HTTP/1.1"));
    }

    let mut command = sandbox.ccaudit("trail export");
    assert!(command.ran().stderr.contains("no receiver is named"));
    command.env("OTEL_EXPORTER_OTLP_ENDPOINT", url("/other")).env("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc");
    assert!(command.ran().stderr.contains("takes gRPC") && receiver.take().is_empty());
    receiver.refuse_with(|_| Some(401));
    command
        .env("OTEL_EXPORTER_OTLP_LOGS_PROTOCOL", "http/protobuf")
        .env("OTEL_EXPORTER_OTLP_LOGS_HEADERS", "a=b");
    assert!(command.ran().stderr.contains("check OTEL_EXPORTER_OTLP_LOGS_HEADERS"));
}
