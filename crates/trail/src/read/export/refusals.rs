//! Finds the records for which a receiver refuses a batch, so that they do not hold up the rest.
//!
//! A wrong address or tenant earns the same 400 as a bad record. So a record is given up only once the receiver has
//! refused it alone, and has taken something else since.

use std::io;

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsPartialSuccess;
use opentelemetry_proto::tonic::logs::v1::LogRecord;

use super::client::{Answer, Client};
use super::record;

/// After this many refusals in a row the receiver is tested, which spares a request for every record of the batch.
const MAX_IN_A_ROW: usize = 4;

/// A record that the receiver will not take.
#[derive(Debug)]
pub struct Refusal {
    /// The entry's id or the seal's hash.
    pub id: String,
    pub is_seal: bool,
    pub cause: String,
}

#[derive(Default)]
pub(super) struct Delivery {
    pub(super) partial_successes: Vec<ExportLogsPartialSuccess>,
    pub(super) refusals: Vec<Refusal>,
}

/// `test_record` is a small one that may be sent more than once. If it is refused too, nothing is given up.
pub(super) fn deliver(
    client: &Client,
    records: &[LogRecord],
    test_record: Option<&LogRecord>,
) -> io::Result<Delivery> {
    let mut delivery = Delivery::default();
    // The refusals since the receiver last took something.
    let mut in_a_row = 0;
    let mut parts = vec![records];
    while let Some(part) = parts.pop() {
        match (client.send(part)?, part) {
            (Answer::Accepted(partial_success), _) => {
                delivery.partial_successes.extend(partial_success);
                in_a_row = 0;
            }
            (Answer::Refused(cause), [record]) => {
                in_a_row += 1;
                if in_a_row == MAX_IN_A_ROW || parts.is_empty() {
                    if !accepts(client, test_record)? {
                        return Err(io::Error::other(format!(
                            "{cause}; it refuses other records too, so none was skipped; check the URL and the headers"
                        )));
                    }
                    in_a_row = 0;
                }
                delivery.refusals.push(Refusal {
                    id: record::id(record).to_owned(),
                    is_seal: record::is_seal(record),
                    cause,
                });
            }
            (Answer::Refused(_), _) => {
                let (first, second) = part.split_at(part.len() / 2);
                parts.extend([second, first]);
            }
        }
    }
    Ok(delivery)
}

fn accepts(client: &Client, record: Option<&LogRecord>) -> io::Result<bool> {
    let Some(record) = record else { return Ok(false) };
    let answer = client.send(std::slice::from_ref(record))?;
    Ok(
        matches!(answer, Answer::Accepted(partial) if partial.as_ref().is_none_or(|partial| partial.rejected_log_records == 0)),
    )
}
