//! An OTLP receiver on loopback. It decodes with the official protobuf definitions, and a test can make it fail.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use prost::Message;

pub(crate) enum Answer {
    /// Reads the request, and closes the connection without a response.
    Drop,
    /// A status, further header lines, and a body.
    With(u16, &'static str, Vec<u8>),
}

#[derive(Clone)]
pub(crate) struct Received {
    /// The request line is stored under the key `""`.
    pub(crate) headers: HashMap<String, String>,
    pub(crate) message: ExportLogsServiceRequest,
}

/// Returns the HTTP status with which to refuse a request, or `None` to accept it.
type Refuser = Box<dyn FnMut(&Received) -> Option<u16> + Send>;

#[derive(Default)]
struct State {
    refuser: Option<Refuser>,
    script: VecDeque<Answer>,
    received: Vec<Received>,
}

pub(crate) struct Receiver {
    pub(crate) port: u16,
    state: Arc<Mutex<State>>,
}

impl Receiver {
    /// Starts a receiver that gives the answers in `script`, and then accepts everything.
    pub(crate) fn start(script: Vec<Answer>, tls: Option<rustls::ServerConfig>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::new(Mutex::new(State { script: script.into(), ..State::default() }));
        let (receiver, tls) =
            (Self { port: listener.local_addr().unwrap().port(), state: state.clone() }, tls.map(Arc::new));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let _ = match &tls {
                    Some(tls) => serve(
                        rustls::StreamOwned::new(rustls::ServerConnection::new(tls.clone()).unwrap(), stream),
                        &state,
                    ),
                    None => serve(stream, &state),
                };
            }
        });
        receiver
    }

    pub(crate) fn refuse_with(&self, refuser: impl FnMut(&Received) -> Option<u16> + Send + 'static) {
        self.state.lock().unwrap().refuser = Some(Box::new(refuser));
    }

    pub(crate) fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.state.lock().unwrap().received)
    }
}

fn serve(stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let (mut stream, mut headers) = (BufReader::new(stream), HashMap::new());
    for line in stream.by_ref().lines() {
        let line = line?;
        if line.is_empty() {
            break;
        }
        let (name, value) = line.split_once(": ").unwrap_or(("", &line));
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    let mut body =
        vec![0; headers.get("content-length").ok_or(io::ErrorKind::UnexpectedEof)?.parse().unwrap()];
    stream.read_exact(&mut body)?;
    if headers.get("content-encoding").is_some_and(|it| it == "gzip") {
        flate2::read::GzDecoder::new(&std::mem::take(&mut body)[..]).read_to_end(&mut body)?;
    }
    let mut state = state.lock().unwrap();
    let received = Received { headers, message: ExportLogsServiceRequest::decode(&body[..]).unwrap() };
    let status = state.refuser.as_mut().and_then(|refuser| refuser(&received)).unwrap_or(200);
    state.received.push(received);
    if let Answer::With(status, lines, body) =
        state.script.pop_front().unwrap_or(Answer::With(status, "", Vec::new()))
    {
        write!(
            stream.get_mut(),
            "HTTP/1.1 {status} X\r\nconnection: close\r\n{lines}content-length: {}\r\n\r\n",
            body.len()
        )?;
        stream.get_mut().write_all(&body)?;
    }
    stream.get_mut().flush()
}
