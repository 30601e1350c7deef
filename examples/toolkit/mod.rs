//! The CUDA toolkit's libraries, loaded at run time so that the examples build anywhere.

use libloading::Library;

/// Calls a C function that returns a status. An application would link these libraries instead.
macro_rules! call {
    ($library:expr, $function:ident($($argument:expr => $ty:ty),*)) => {
        match $library.get::<unsafe extern "C" fn($($ty),*) -> i32>(stringify!($function))?($($argument),*) {
            0 => {}
            status => return Err(format!("{} returned {status}", stringify!($function)).into()),
        }
    };
}
pub(crate) use call;

/// Loads a toolkit library for the rest of the process.
pub fn open(name: &str) -> Result<&'static Library, String> {
    let files = [13, 12, 11, 10].map(|major| format!("lib{name}.so.{major}"));
    let mut paths = files
        .iter()
        .flat_map(|file| [file.clone(), format!("/usr/local/cuda/lib64/{file}")]);
    // SAFETY: these are NVIDIA's libraries, which are safe to load.
    let library = paths.find_map(|path| unsafe { Library::new(path) }.ok());
    let missing =
        format!("lib{name} was not found. Install the CUDA toolkit, or add it to LD_LIBRARY_PATH.");
    Ok(Box::leak(Box::new(library.ok_or(missing)?)))
}
