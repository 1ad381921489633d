//! Standard input that may be open and silent for ever. A pipe cannot be polled here, so a thread reads it.

use std::io::{self, Read};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// A read that has begun and has not yet been answered.
static PENDING: Mutex<Option<Receiver<Vec<u8>>>> = Mutex::new(None);

/// Reads what arrives within `patience`. Silence and the end of input both give 0.
pub fn read_within(patience: Duration, buffer: &mut [u8]) -> io::Result<usize> {
    let mut pending = PENDING.lock().map_err(|_| io::ErrorKind::Other)?;
    let mut bytes = vec![0; buffer.len()];
    let receiver = pending.take().unwrap_or_else(|| {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let count = io::stdin().read(&mut bytes).unwrap_or(0);
            bytes.truncate(count);
            sender.send(bytes)
        });
        receiver
    });
    match receiver.recv_timeout(patience) {
        Ok(bytes) => bytes.as_slice().read(buffer),
        Err(_) => {
            *pending = Some(receiver);
            Ok(0)
        }
    }
}

/// What has been read cannot be given back here.
pub fn unread(_count: usize) {}
