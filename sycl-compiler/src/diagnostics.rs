//! What the runtime has to say apart from errors. Unstable.

use std::fmt;
use std::io::{self, Write};

use log::{Level, LevelFilter};

/// Logs what a user must hear of. A program with no logger gets it on standard error.
pub fn tell(level: Level, message: fmt::Arguments<'_>) {
    if log::max_level() == LevelFilter::Off {
        // Unlike `eprintln!`, this cannot panic.
        let _ = writeln!(io::stderr(), "sycl: {message}");
    }
    log::log!(target: "sycl", level, "{message}");
}

/// As [`tell`], of a warning.
pub fn warn(message: fmt::Arguments<'_>) {
    tell(Level::Warn, message);
}
