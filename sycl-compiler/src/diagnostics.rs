//! What the runtime has to say apart from errors. Unstable.

use std::fmt;
use std::io::{self, Write};

use log::{Level, LevelFilter};

/// Logs a message that the user must see. In a program with no logger, it goes to standard error.
pub fn tell(level: Level, message: fmt::Arguments<'_>) {
    if log::max_level() == LevelFilter::Off {
        // Unlike `eprintln!`, this cannot panic.
        let _ = writeln!(io::stderr(), "sycl: {message}");
    }
    log::log!(target: "sycl", level, "{message}");
}

/// Calls [`tell`] at the level of a warning.
pub fn warn(message: fmt::Arguments<'_>) {
    tell(Level::Warn, message);
}
