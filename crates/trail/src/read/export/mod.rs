//! Sends the trail to an OpenTelemetry receiver, in the order of the seals: clocks cannot be trusted to order it.

mod client;
mod cursor;
mod finder;
mod otlp;
mod record;
mod refusals;
mod settings;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::{files, hash};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use prost::Message;

pub use refusals::Refusal;
pub use settings::Endpoint;

use super::{Damage, Observer};
use crate::Trail;
use crate::seal::key;
use client::Client;
use cursor::Cursor;
use finder::{EntryFinder, FoundEntry};

const BATCH_RECORDS: usize = 512;
const BATCH_BYTES: usize = 1 << 20;

/// What an export has delivered, and what it could not.
#[derive(Debug, Default)]
pub struct Export {
    pub entries: usize,
    pub seals: usize,
    /// Records that the receiver dropped from a batch that it took. It does not say which.
    pub rejected: i64,
    /// Records that were left out because the receiver refused any batch with them.
    pub refusals: Vec<Refusal>,
    /// Sealed entries that could not be read.
    pub skipped: usize,
    pub remarks: Vec<String>,
}

/// The records that are collected for the next request.
struct Batch<'a> {
    client: Client<'a>,
    cursor_file: PathBuf,
    records: Vec<LogRecord>,
    bytes: usize,
    /// The newest seal. It is small and recent, so a receiver that refuses it refuses everything.
    test_record: Option<LogRecord>,
    /// Where the cursor will stand once these records are delivered.
    end: Cursor,
    done: &'a mut Export,
}

impl Trail {
    /// `done` tells what was delivered even if the export fails. With an `agent`, only its entries are sent, from a
    /// cursor of their own, so that a later export of the others misses nothing.
    pub fn export(
        &self,
        endpoint: &Endpoint,
        agent: Option<&str>,
        done: &mut Export,
        observer: &mut dyn Observer,
    ) -> io::Result<()> {
        let (client, folder) = (Client::new(endpoint)?, self.dir.join("exports"));
        files::create_private_dir(&folder)?;
        let suffix = agent.map(|agent| format!("-{agent}")).unwrap_or_default();
        let cursor_file = folder.join(format!("{:.16}{suffix}.json", hash::of(endpoint.url.as_bytes())));
        let is_wanted = |found: &FoundEntry| agent.is_none() || found.entry.record.agent_name() == agent;
        let _locks = (files::lock(&cursor_file.with_extension("lock"))?, self.lock_for_reading());
        self.seal_all(&mut |_, _| {})?;
        let start = self.starting_cursor(&cursor_file, &mut done.remarks);
        let mut numbers = self.seal_numbers()?;
        numbers.retain(|number| *number >= start.seal);
        // The entries that need no sending: the forgotten ones and, as the export goes on, those that it has reached.
        let seals = numbers.iter().filter_map(|number| self.read_seal(*number).ok());
        let mut handled: HashSet<u128> =
            seals.flat_map(|(seal, _)| seal.forgotten).map(|listed| key(&listed.marker())).collect();

        let newest_seal = numbers.iter().rev().find_map(|number| self.read_seal(*number).ok());
        let test_record = newest_seal.map(|(seal, hash)| record::of_seal(&seal, &hash));
        let mut batch = Batch {
            client,
            cursor_file,
            records: Vec::new(),
            bytes: 0,
            test_record,
            end: start.clone(),
            done,
        };
        let mut finder = EntryFinder::new(self)?;
        for (number, listed) in &start.unsent {
            let is_forgotten = handled.contains(&key(&listed.marker()));
            let found = if is_forgotten { None } else { finder.find(listed).ok() };
            if is_forgotten || found.is_some() {
                batch.end.unsent.retain(|(_, other)| other != listed);
            }
            if let Some(found) = found.filter(is_wanted) {
                batch.add(record::of_entry(found, listed, *number))?;
            }
        }
        for (index, &number) in numbers.iter().enumerate() {
            observer.progress(index, numbers.len());
            let (seal, hash) = match self.read_seal(number) {
                Ok(read) => read,
                Err(error) => {
                    let place = self.seal_file(number).display().to_string();
                    observer.damage(Damage { place, cause: error.to_string() });
                    continue;
                }
            };
            let sent = if number == start.seal { start.records } else { 0 };
            (batch.end.seal, batch.end.hash, batch.end.records) = (number, hash.clone(), sent);
            for (index, listed) in seal.entries.iter().enumerate().skip(sent) {
                if !handled.insert(key(&listed.marker())) {
                    continue;
                }
                batch.end.records = index + 1;
                match finder.find(listed) {
                    Ok(found) if is_wanted(&found) => batch.add(record::of_entry(found, listed, number))?,
                    Ok(_) => {}
                    Err(cause) => {
                        batch.done.skipped += 1;
                        batch.end.retry_later(number, listed);
                        observer.damage(Damage { place: listed.name.clone(), cause });
                    }
                }
            }
            if sent <= seal.entries.len() {
                batch.end.records = seal.entries.len() + 1;
                batch.add(record::of_seal(&seal, &hash))?;
            }
        }
        batch.deliver()
    }

    /// Where the last export stopped or, with a remark, the start of the trail if that is no longer known.
    fn starting_cursor(&self, file: &Path, remarks: &mut Vec<String>) -> Cursor {
        let is_in_chain =
            |cursor: &Cursor| self.read_seal_file(cursor.seal).is_ok_and(|seal| seal.hash == cursor.hash);
        let problem = match Cursor::read(file) {
            Ok(cursor) if cursor.seal == 0 || is_in_chain(&cursor) => return cursor,
            Ok(cursor) => format!("seal {} is not the one that was last sent", cursor.seal),
            Err(error) => format!("`{}` cannot be read ({error})", file.display()),
        };
        remarks.push(format!("{problem}, so everything is sent again"));
        Cursor::default()
    }
}

impl Batch<'_> {
    fn add(&mut self, record: LogRecord) -> io::Result<()> {
        self.bytes += record.encoded_len();
        self.records.push(record);
        if self.records.len() >= BATCH_RECORDS || self.bytes >= BATCH_BYTES { self.deliver() } else { Ok(()) }
    }

    fn deliver(&mut self) -> io::Result<()> {
        if self.records.is_empty() {
            return Ok(());
        }
        let delivery = refusals::deliver(&self.client, &self.records, self.test_record.as_ref())?;
        for remark in delivery.partial_successes {
            self.done.rejected += remark.rejected_log_records;
            let said = format!("the receiver says: {:.300}", remark.error_message);
            if !remark.error_message.is_empty() && !self.done.remarks.contains(&said) {
                self.done.remarks.push(said);
            }
        }
        let refused_seals = delivery.refusals.iter().filter(|refusal| refusal.is_seal).count();
        let seals = self.records.iter().filter(|record| record::is_seal(record)).count() - refused_seals;
        self.done.entries += self.records.len() - delivery.refusals.len() - seals;
        self.done.seals += seals;
        self.done.refusals.extend(delivery.refusals);
        (self.records, self.bytes) = (Vec::new(), 0);
        self.end.write(&self.cursor_file)
    }
}
