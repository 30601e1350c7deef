//! The disk cache of compiled kernels. Whatever goes wrong with it only costs time.

mod entry;
mod eviction;
mod folder;
mod headers;
mod settings;

use std::sync::{LazyLock, Mutex};
use std::time::SystemTime;

use eviction::Allowance;
use folder::Folder;
use settings::Settings;

use crate::backend::{BackendDevice, BuildRequest, CompilerSettings, lock};

struct Cache {
    settings: Settings,
    folder: Folder,
    allowance: Mutex<Allowance>,
}

static CACHE: LazyLock<Option<Cache>> = LazyLock::new(|| {
    let settings = Settings::from_environment()?;
    Some(Cache { folder: Folder::inside(&settings.root), settings, allowance: Mutex::default() })
});

/// The place for the binary of one code, as one compiler makes it for one device.
pub struct CacheEntry {
    cache: &'static Cache,
    key: u128,
}

impl CacheEntry {
    /// The entry for this code, device and compiler. `None` if the binary is not to be cached.
    pub fn of(request: BuildRequest<'_>, code: &[u8], settings: &CompilerSettings) -> Option<Self> {
        let (compiler, cache) = (settings.identity.as_ref()?, CACHE.as_ref()?);
        let BackendDevice { platform, info: device, .. } = request.device;
        let headers = match request.plan.has_foreign_code {
            true => headers::identity(code, &settings.include_folders)?,
            false => String::new(),
        };
        let architecture = device.architecture.to_string();
        let identity = [
            env!("CARGO_PKG_VERSION"),
            platform.backend.short_name(),
            &platform.name,
            &platform.version,
            &device.name,
            &device.version,
            &device.driver_version,
            &architecture,
            compiler,
            &headers,
        ];
        let options = settings.options.iter().map(|option| option.as_bytes());
        let parts = identity.map(str::as_bytes).into_iter().chain([code]).chain(options);
        Some(Self { cache, key: entry::hash(parts) })
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let file = self.cache.folder.open(self.key)?;
        let max_len = *self.cache.settings.binary_sizes.end();
        let binary = entry::decode(self.key, &file, file.metadata().ok()?.len(), max_len)?;
        // Eviction goes by the time of modification, since many file systems do not record reads.
        let _ = file.set_modified(SystemTime::now());
        Some(binary)
    }

    /// Stores the binary in the cache. `binary` is called only if the cache's folder can be used.
    pub fn write(&self, binary: impl FnOnce() -> Option<Vec<u8>>) {
        let Cache { settings, folder, allowance } = self.cache;
        let Some(binary) = folder.create().then(binary).flatten() else { return };
        let contents = entry::encode(self.key, &binary);
        let bytes = contents.len() as u64;
        if settings.binary_sizes.contains(&(binary.len() as u64)) && bytes <= settings.max_bytes {
            let mut allowance = lock(allowance);
            allowance.spend(bytes, folder, settings);
            let _ = folder.write(self.key, &contents);
        }
    }
}
