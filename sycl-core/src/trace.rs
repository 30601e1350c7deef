//! The timeline that `SYCL_TRACE` asks for, as JSON in the Trace Event Format.

use std::fmt::{self, Write as _};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::backend::{diagnostics, lock};
use crate::profile::Times;

const VARIABLE: &str = "SYCL_TRACE";

/// What closes the JSON array. It follows each entry and is overwritten by the next, so the file is
/// whole however the process ends.
const END: &str = "\n]\n";

struct Trace {
    /// The file, and the separator that goes before its next entry. `None` after a write has
    /// failed.
    file: Mutex<Option<(File, &'static str)>>,
    start: Instant,
}

static TRACE: LazyLock<Option<Trace>> = LazyLock::new(|| {
    let given = sycl_compiler::environment::variable(VARIABLE)?;
    let named = |text: &str| text.replace("%p", &process::id().to_string()).into();
    let path = given.to_str().map_or(given.clone(), named);
    let file = File::create(&path).inspect_err(|error| {
        diagnostics::warn(format_args!(
            "cannot create {path:?}: {error}. Set {VARIABLE} to a writable file."
        ));
    });
    Some(Trace { file: Mutex::new(Some((file.ok()?, "[\n"))), start: Instant::now() })
});

/// Text as a JSON string.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|letter| match letter {
            '"' | '\\' | '\0'..'\x20' => write!(f, "\\u{:04x}", u32::from(letter)),
            _ => f.write_char(letter),
        })?;
        f.write_char('"')
    }
}

fn append(file: &mut File, text: &str) -> io::Result<()> {
    // A pipe cannot seek, so it gets no closing bracket. The format allows that.
    if file.stream_position().is_err() {
        return file.write_all(text.as_bytes());
    }
    file.write_all(format!("{text}{END}").as_bytes())?;
    file.seek_relative(-(END.len() as i64))
}

impl Trace {
    fn write(&self, track: u64, fields: fmt::Arguments<'_>) {
        let mut open = lock(&self.file);
        let Some((file, before)) = &mut *open else { return };
        let entry = format!("{before}{{\"pid\":{},\"tid\":{track},{fields}}}", process::id());
        *before = ",\n";
        if let Err(error) = append(file, &entry) {
            *open = None;
            drop(open);
            diagnostics::warn(format_args!(
                "cannot write the {VARIABLE} file, which ends here: {error}."
            ));
        }
    }
}

/// One row of the trace, with its number: a queue, or a thread.
#[derive(Clone, Copy)]
pub(crate) struct Track(&'static Trace, u64);

impl Track {
    /// A new row, or `None` if no trace is being written.
    pub fn new(name: fmt::Arguments<'_>) -> Option<Self> {
        static TRACKS: AtomicU64 = AtomicU64::new(1);
        let (trace, number) = (TRACE.as_ref()?, TRACKS.fetch_add(1, Ordering::Relaxed));
        let name = Quoted(&name.to_string());
        trace.write(
            number,
            format_args!(r#""ph":"M","name":"thread_name","args":{{"name":{name}}}"#),
        );
        Some(Self(trace, number))
    }

    fn write(self, name: &str, start: Instant, duration: Duration) {
        let Self(trace, number) = self;
        let [start, duration] =
            [start - trace.start, duration].map(|time| time.as_secs_f64() * 1e6);
        let name = Quoted(name);
        trace.write(
            number,
            format_args!(r#""ph":"X","name":{name},"ts":{start:.3},"dur":{duration:.3}"#),
        );
    }
}

#[inline]
pub(crate) fn is_on() -> bool {
    TRACE.is_some()
}

/// Work on this thread, with its name and its start. Dropping it ends the work and writes it to the
/// trace.
pub(crate) struct Span(Track, String, Instant);

#[inline]
pub(crate) fn span(name: fmt::Arguments<'_>) -> Option<Span> {
    thread_local! {
        static OWN: Option<Track> =
            Track::new(format_args!("thread {}", thread::current().name().unwrap_or_default()));
    }
    let track = is_on().then(|| OWN.try_with(|track| *track).ok()?)??;
    Some(Span(track, name.to_string(), Instant::now()))
}

impl Drop for Span {
    fn drop(&mut self) {
        let Self(track, name, start) = self;
        track.write(name, *start, start.elapsed());
    }
}

/// A command, with its row and its name. It is dropped once the command has finished, which writes
/// it to the trace.
pub(crate) struct Entry(pub Track, pub String, pub Arc<Times>);

impl Drop for Entry {
    fn drop(&mut self) {
        let Self(track, name, times) = self;
        match times.read() {
            Ok(profile) => track.write(name, profile.started(), profile.duration()),
            Err(_) => track.write(&format!("{name} (not timed)"), times.submitted, Duration::ZERO),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_text() {
        let quoted = super::Quoted("a\"b\\c\n\u{e9}").to_string();
        assert_eq!(quoted, "\"a\\u0022b\\u005cc\\u000a\u{e9}\"");
    }
}
