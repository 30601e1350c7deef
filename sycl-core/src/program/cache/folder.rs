//! The user's own folder of entries. They are code, so nobody else may have written them.

use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::SystemTime;

const ENTRY: &str = "kernel";
const PARTIAL: &str = "partial";
const WRITABLE_BY_OTHERS: u32 = 0o022;

pub struct Folder {
    path: PathBuf,
    user: u32,
}

/// A file of the cache, as a sweep sees it.
pub struct Listed {
    pub path: PathBuf,
    pub bytes: u64,
    pub last_use: SystemTime,
    /// Whether it is an unfinished entry, whose writer is still at work or was killed.
    pub is_partial: bool,
}

impl Folder {
    /// This user's folder inside `root`. Users who share a root each get their own.
    pub fn inside(root: &Path) -> Self {
        // SAFETY: the call has no requirements.
        let user = unsafe { libc::geteuid() };
        Self { path: root.join(format!("sycl-rs-{user}")), user }
    }

    fn file(&self, number: u128, extension: &str) -> PathBuf {
        self.path.join(format!("{number:032x}.{extension}"))
    }

    fn is_private(&self, metadata: &Metadata) -> bool {
        metadata.uid() == self.user && metadata.mode() & WRITABLE_BY_OTHERS == 0
    }

    fn is_usable(&self) -> bool {
        static NOTICE: Once = Once::new();
        let Ok(metadata) = fs::symlink_metadata(&self.path) else { return false };
        let is_usable = metadata.is_dir() && self.is_private(&metadata);
        if !is_usable {
            NOTICE.call_once(|| {
                crate::backend::diagnostics::warn(format_args!(
                    "compiled kernels are not cached, because {} is not a folder that only you can \
                     write. Delete it, or set SYCL_CACHE_DIR.",
                    self.path.display()
                ));
            });
        }
        is_usable
    }

    /// Makes the folder if there is none. Returns whether it can be used.
    pub fn create(&self) -> bool {
        let _ = DirBuilder::new().recursive(true).mode(0o700).create(&self.path);
        self.is_usable()
    }

    pub fn open(&self, key: u128) -> Option<File> {
        self.is_usable().then_some(())?;
        // With these flags a link in the entry's place is not followed, and a pipe does not block.
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let file =
            File::options().read(true).custom_flags(flags).open(self.file(key, ENTRY)).ok()?;
        let metadata = file.metadata().ok()?;
        (metadata.is_file() && self.is_private(&metadata)).then_some(file)
    }

    /// Writes an entry in one step, so that a reader sees the old one or the whole new one.
    pub fn write(&self, key: u128, contents: &[u8]) -> io::Result<()> {
        // Writing past `ulimit -f` would raise a signal that ends the process.
        if contents.len() as u64 > max_file_size() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let unique = RandomState::new().hash_one(std::process::id());
        let partial = self.file(key ^ u128::from(unique), PARTIAL);
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&partial)?;
        let written =
            file.write_all(contents).and_then(|()| fs::rename(&partial, self.file(key, ENTRY)));
        written.inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    /// The cache's files. Any with a name that `write` would not give is left out, and so never deleted.
    pub fn list(&self) -> Vec<Listed> {
        let listed = |entry: fs::DirEntry| {
            let (name, path) = (entry.file_name(), entry.path());
            let (number, extension) = name.to_str()?.split_once('.')?;
            let is_ours = [ENTRY, PARTIAL].contains(&extension)
                && path == self.file(u128::from_str_radix(number, 16).ok()?, extension);
            let metadata = entry.metadata().ok().filter(|it| is_ours && it.is_file())?;
            let (bytes, last_use) = (metadata.len(), metadata.modified().ok()?);
            Some(Listed { path, bytes, last_use, is_partial: extension == PARTIAL })
        };
        fs::read_dir(&self.path).into_iter().flatten().flatten().filter_map(listed).collect()
    }
}

fn max_file_size() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the call gets room for what it writes.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &raw mut limit) };
    limit.rlim_cur
}
