//! Keeps the folder within its bounds, by deleting what was used least recently.

use std::fs;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use super::folder::Folder;
use super::settings::Settings;

/// A process that writes entries sweeps the folder at least this often. A partial file that is older than this
/// was left by a writer that died.
const INTERVAL: Duration = Duration::from_secs(60 * 60);

/// Between sweeps a process may write the cache's size limit divided by this. That share is small, since
/// the process does not see what others write meanwhile.
const SHARES: u64 = 16;

/// The bytes that this process may still write before it must sweep the folder. A process that only reads
/// never sweeps.
#[derive(Default)]
pub struct Allowance {
    bytes: u64,
    last_sweep: Option<Instant>,
}

impl Allowance {
    /// Makes room for an entry of `bytes`, which is within the limit.
    pub fn spend(&mut self, bytes: u64, folder: &Folder, settings: &Settings) {
        if bytes > self.bytes || self.last_sweep.is_none_or(|time| time.elapsed() > INTERVAL) {
            self.bytes = bytes.max(settings.max_bytes / SHARES);
            self.last_sweep = Some(Instant::now());
            sweep(folder, settings.max_bytes - self.bytes, settings.max_age);
        }
        self.bytes -= bytes;
    }
}

fn sweep(folder: &Folder, max_bytes: u64, max_age: Duration) {
    let mut files = folder.list();
    files.sort_by_key(|file| file.last_use);
    let mut total = files.iter().fold(0_u64, |total, file| total.saturating_add(file.bytes));
    for file in files {
        let age = file.last_use.elapsed().unwrap_or_default();
        let goes =
            if file.is_partial { age > INTERVAL } else { age > max_age || total > max_bytes };
        // A file that is already gone counts as deleted, since another process may be sweeping too.
        let is_gone = |error: std::io::Error| error.kind() == ErrorKind::NotFound;
        if goes && fs::remove_file(&file.path).map_or_else(is_gone, |()| true) {
            total = total.saturating_sub(file.bytes);
        }
    }
}
