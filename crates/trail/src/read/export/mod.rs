//! Sends the trail to an OpenTelemetry receiver, in the order of the seals: clocks cannot be trusted to order it.

mod client;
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
use serde::{Deserialize, Serialize};

pub use refusals::Refusal;
pub use settings::Endpoint;

use super::entry::Entry;
use super::{Damage, Observer};
use crate::archive::{Unpacker, Zip};
use crate::folder::{ArchiveFile, read_loose};
use crate::seal::{Listed, key};
use crate::{Trail, name};
use client::Client;

const BATCH_RECORDS: usize = 512;
const MAX_OWED: usize = 20_000;
const BATCH_BYTES: usize = 1 << 20;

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

/// What one receiver has confirmed: the seals before this one, and this one's first records. Its head is its last.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Cursor {
    seal: u64,
    hash: String,
    records: usize,
    /// Entries that could not be read, with their seals. Each export looks for them again.
    #[serde(default)]
    owed: Vec<(u64, Listed)>,
}

struct Batch<'a> {
    client: Client<'a>,
    cursor_file: PathBuf,
    records: Vec<LogRecord>,
    bytes: usize,
    /// The newest seal. It is small and recent, so a receiver that refuses it refuses everything.
    test_record: Option<LogRecord>,
    /// Where the cursor will stand once these are delivered.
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
        let is_wanted = |entry: &Entry| agent.is_none() || entry.record.agent_name() == agent;
        let _locks = (files::lock(&cursor_file.with_extension("lock"))?, self.hold_archives());
        self.seal_all(&mut |_, _| {})?;
        let mut cursor: Cursor = std::fs::read(&cursor_file)
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok())
            .unwrap_or_default();
        if cursor.seal > 0 && self.read_seal(cursor.seal).ok().is_none_or(|(_, hash)| hash != cursor.hash) {
            done.remarks.push(format!(
                "seal {} is not the one that was last sent, so everything is sent again",
                cursor.seal
            ));
            cursor = Cursor::default();
        }
        let numbers: Vec<u64> =
            self.seal_numbers()?.into_iter().filter(|number| *number >= cursor.seal).collect();
        let seals = numbers.iter().filter_map(|number| self.read_seal(*number).ok()?.0.ok());
        let mut settled: HashSet<u128> =
            seals.flat_map(|seal| seal.forgotten).map(|it| key(&it.marker())).collect();

        let test_record = numbers.iter().rev().find_map(|number| {
            let (seal, hash) = self.read_seal(*number).ok()?;
            Some(record::of_seal(&seal.ok()?, &hash))
        });
        let mut batch = Batch {
            client,
            cursor_file,
            records: Vec::new(),
            bytes: 0,
            test_record,
            end: cursor.clone(),
            done,
        };
        let mut shelf =
            Shelf { trail: self, archives: self.archives()?, open: None, unpacker: Unpacker::default() };
        for (number, listed) in &cursor.owed {
            let is_forgotten = settled.contains(&key(&listed.marker()));
            let found = shelf.entry(listed).ok().filter(|_| !is_forgotten);
            batch.end.owed.retain(|(_, other)| other != listed || !is_forgotten && found.is_none());
            if let Some((entry, is_altered)) = found.filter(|(entry, _)| is_wanted(entry)) {
                batch.add(record::of_entry(entry, listed, *number, is_altered))?;
            }
        }
        for (index, &number) in numbers.iter().enumerate() {
            observer.progress(index, numbers.len());
            let (seal, hash) = match self.read_seal(number).and_then(|(seal, hash)| Ok((seal?, hash))) {
                Ok(read) => read,
                Err(error) => {
                    observer.damage(Damage {
                        place: self.seal_file(number).display().to_string(),
                        cause: error.to_string(),
                    });
                    continue;
                }
            };
            let sent = if number == cursor.seal { cursor.records } else { 0 };
            (batch.end.seal, batch.end.hash, batch.end.records) = (number, hash.clone(), sent);
            for (index, listed) in
                seal.entries.iter().enumerate().skip(sent).filter(|(_, it)| settled.insert(key(&it.marker())))
            {
                batch.end.records = index + 1;
                match shelf.entry(listed) {
                    Ok((entry, _)) if !is_wanted(&entry) => {}
                    Ok((entry, is_altered)) => {
                        batch.add(record::of_entry(entry, listed, number, is_altered))?;
                    }
                    Err(cause) => {
                        batch.done.skipped += 1;
                        batch
                            .end
                            .owed
                            .extend((batch.end.owed.len() < MAX_OWED).then(|| (number, listed.clone())));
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
        let refused_seals = delivery.refusals.iter().filter(|it| it.is_seal).count();
        let seals = self.records.iter().filter(|it| record::is_seal(it)).count() - refused_seals;
        self.done.entries += self.records.len() - delivery.refusals.len() - seals;
        self.done.seals += seals;
        self.done.refusals.extend(delivery.refusals);
        (self.records, self.bytes) = (Vec::new(), 0);
        files::replace_private(&self.cursor_file, &serde_json::to_vec(&self.end)?)
    }
}

/// Fetches entries by name. Those of one seal mostly share an archive, so the last one stays open.
struct Shelf<'a> {
    trail: &'a Trail,
    archives: Vec<ArchiveFile>,
    open: Option<(PathBuf, Option<Zip>)>,
    unpacker: Unpacker,
}

impl Shelf<'_> {
    /// Also whether it differs from what was sealed.
    fn entry(&mut self, listed: &Listed) -> Result<(Entry, bool), String> {
        // A seal must not make us send some other file.
        let time = name::entry_time(&listed.name)
            .filter(|_| !listed.name.contains(['/', '\\']))
            .ok_or("this is no entry's name")?;
        let mut found = read_loose(&self.trail.dir.join(&listed.name)).ok();
        let holders = self.archives.iter().filter(|it| (it.first..=it.last).contains(&time));
        let mut holders: Vec<PathBuf> = holders.map(|it| it.path.clone()).collect();
        holders.sort_by_key(|path| self.open.as_ref().is_some_and(|(open, _)| open == path));
        let is_altered = |bytes: &Vec<u8>| hash::of(bytes) != listed.sha256;
        while found.as_ref().is_none_or(is_altered)
            && let Some(path) = holders.pop()
        {
            found = self.archived(&path, &listed.name).or(found);
        }
        let bytes = found.ok_or("it is sealed, and is missing or damaged")?;
        Ok((Entry::parse(&listed.name, time, &bytes)?, is_altered(&bytes)))
    }

    fn archived(&mut self, path: &Path, name: &str) -> Option<Vec<u8>> {
        self.open.take_if(|(open, _)| open != path);
        let zip = self.open.get_or_insert_with(|| (path.to_owned(), Zip::open(path).ok())).1.as_ref()?;
        Some(zip.unpack(zip.find(name)?, &mut self.unpacker).ok()?.to_vec())
    }
}
