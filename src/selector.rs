//! `ONEAPI_DEVICE_SELECTOR`: its grammar, and the devices that it lets through.

use std::env;
use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::sync::LazyLock;

use crate::{Backend, DeviceType, Errc, Error, Result};

const VARIABLE: &str = "ONEAPI_DEVICE_SELECTOR";

const MAX_BYTES: usize = 4096;

/// The backends that a selector may name. Those that this build lacks count too, so that one
/// selector suits every program.
const BACKENDS: [Backend; 5] = [
    Backend::ExtOneapiCuda,
    Backend::ExtOneapiHip,
    Backend::ExtOneapiLevelZero,
    Backend::OpenCl,
    Backend::ExtOneapiNativeCpu,
];

const TYPES: [DeviceType; 4] =
    [DeviceType::Cpu, DeviceType::Gpu, DeviceType::Accelerator, DeviceType::Custom];

/// A selector with at least one term.
pub struct Selector {
    text: String,
    rules: Vec<Rule>,
}

/// One entry in a term's list of devices. The term `!cuda:0,1` has two rules.
pub struct Rule {
    pub discards: bool,
    /// The backend that the rule covers, or `None` for `*`.
    pub backend: Option<Backend>,
    pub devices: Devices,
}

#[derive(Clone, Copy)]
pub enum Devices {
    All,
    OfType(DeviceType),
    Index(usize),
}

impl Selector {
    /// The selector in the environment, if there is one. The variable is read once, so that a
    /// process always has the same devices.
    pub fn in_force() -> Result<Option<&'static Self>> {
        static SELECTOR: LazyLock<Result<Option<Selector>>> =
            LazyLock::new(|| Selector::parse(&env::var_os(VARIABLE).unwrap_or_default()));
        SELECTOR.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// Parses the variable's value. `None` if it has no term.
    pub fn parse(value: &OsStr) -> Result<Option<Self>> {
        if value.len() > MAX_BYTES {
            let bytes = value.len();
            return Err(invalid(format!("it has {bytes} bytes, and the limit is {MAX_BYTES}.")));
        }
        let value = value.to_string_lossy();
        let text = unquoted(value.trim());
        let mut rules = Vec::new();
        for term in pieces(text, ';') {
            if rules.last().is_some_and(|rule: &Rule| rule.discards) && !term.starts_with('!') {
                let term = quoted(term);
                return Err(invalid(format!("{term} follows a term with `!`. Put those last.")));
            }
            rules.extend(parse_term(term)?);
        }
        if rules.first().is_some_and(|rule| rule.discards) {
            rules.insert(0, Rule { discards: false, backend: None, devices: Devices::All });
        }
        Ok((!rules.is_empty()).then(|| Self { text: text.into(), rules }))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Whether the selector selects the device that has this index among the devices of its backend.
    pub fn selects(&self, backend: Backend, device_type: DeviceType, index: usize) -> bool {
        self.decide(backend, device_type, |_, named| named == index)
    }

    /// Whether the selector could select a device of the backend, as far as is known without loading the
    /// backend's driver.
    pub fn may_select(&self, backend: Backend) -> bool {
        let types: &[_] = match backend {
            Backend::OpenCl => &TYPES,
            Backend::ExtOneapiNativeCpu => &[DeviceType::Cpu],
            _ => &[DeviceType::Gpu],
        };
        types.iter().any(|&device_type| self.decide(backend, device_type, |rule, _| !rule.discards))
    }

    /// The backends that pass [`Selector::may_select`].
    pub fn candidates(&self) -> impl Iterator<Item = Backend> {
        BACKENDS.into_iter().filter(|&backend| self.may_select(backend))
    }

    fn decide(
        &self,
        backend: Backend,
        device_type: DeviceType,
        index_matches: impl Fn(&Rule, usize) -> bool,
    ) -> bool {
        let matches = |rule: &&Rule| match rule.devices {
            Devices::All => true,
            Devices::OfType(named) => named == device_type,
            Devices::Index(named) => index_matches(rule, named),
        };
        // The last rule that matches decides. Discarding rules come last, so one of them beats any
        // rule that accepts.
        let last = self.rules.iter().filter(|rule| rule.covers(backend)).rfind(matches);
        last.is_some_and(|rule| !rule.discards)
    }
}

impl Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{VARIABLE}={}", quoted(&self.text))
    }
}

impl Rule {
    pub fn covers(&self, backend: Backend) -> bool {
        self.backend.is_none_or(|named| named == backend)
    }
}

/// An error in the selector.
pub fn invalid(why: impl Display) -> Error {
    Error::new(Errc::Invalid, format!("{VARIABLE}: {why}"))
}

fn quoted(text: &str) -> String {
    format!("`{}`", text.escape_debug())
}

/// The text without the quotes around it, which Windows's `set` and Docker's files of variables
/// leave in a value.
fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

fn pieces(text: &str, separator: char) -> impl Iterator<Item = &str> {
    text.split(separator).map(str::trim).filter(|piece| !piece.is_empty())
}

fn parse_term(term: &str) -> Result<Vec<Rule>> {
    let bad = |why: &str| invalid(format_args!("{} {why}", quoted(term)));
    let (discards, rest) = term.strip_prefix('!').map_or((false, term), |rest| (true, rest));
    let (backend, devices) = match Vec::from_iter(rest.split(':').map(str::trim))[..] {
        [alone] if parse_type(alone).is_some() => ("*", alone),
        [alone] => (alone, "*"),
        [backend, devices] => (backend, devices),
        _ => {
            return Err(bad(
                "has an extra colon. Write a term as `cuda:0,1` or `opencl:gpu`, and \
                            put `;` between terms.",
            ));
        }
    };
    if backend.is_empty() {
        return Err(bad("names no backend. Write `*` for any."));
    }
    let backend = parse_backend(backend)?;
    let rule = |text| Ok(Rule { discards, backend, devices: parse_devices(text, term)? });
    let rules: Vec<_> = pieces(devices, ',').map(rule).collect::<Result<_>>()?;
    // An empty list is refused, because `cuda:$GPU` gives one if that variable is unset.
    if rules.is_empty() {
        return Err(bad("names no device after the colon. Write `*` for all."));
    }
    Ok(rules)
}

fn parse_backend(text: &str) -> Result<Option<Backend>> {
    if text == "*" {
        return Ok(None);
    }
    let letters = |name: &str| name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    let typed = letters(text);
    let typed = typed.strip_prefix("extoneapi").unwrap_or(&typed);
    let found = BACKENDS.into_iter().find(|backend| letters(backend.short_name()) == typed);
    found.map(Some).ok_or_else(|| {
        let (text, names) = (quoted(text), BACKENDS.map(Backend::short_name).join(", "));
        invalid(format_args!(
            "{text} is not a backend. Write one of {names} or `*`, and put `;` between terms."
        ))
    })
}

fn parse_type(text: &str) -> Option<DeviceType> {
    match &*text.to_ascii_lowercase() {
        "fpga" => Some(DeviceType::Accelerator),
        name => TYPES.into_iter().find(|device_type| device_type.to_string() == name),
    }
}

fn parse_devices(text: &str, term: &str) -> Result<Devices> {
    let place = || format!("{} in {}", quoted(text), quoted(term));
    if text == "*" {
        Ok(Devices::All)
    } else if let Some(device_type) = parse_type(text) {
        Ok(Devices::OfType(device_type))
    } else if is_number(text) {
        let too_large = |_| invalid(format_args!("{} is out of range.", place()));
        text.parse().map(Devices::Index).map_err(too_large)
    } else if is_sub_device(text) {
        let why = "names sub-devices, which are not supported. Name a whole device.";
        Err(Error::new(Errc::FeatureNotSupported, format!("{VARIABLE}: {} {why}", place())))
    } else {
        Err(invalid(format_args!(
            "{} is not a device. Write cpu, gpu, fpga, `*` or an index from `sycl ls`, and put `,` \
             between them.",
            place()
        )))
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the text names sub-devices, as `0.1` or `0.*.*` do: two or three levels, with the
/// indices before the wildcards.
fn is_sub_device(text: &str) -> bool {
    let levels = Vec::from_iter(text.split('.').map(str::trim));
    let mut wildcards = levels.iter().skip_while(|level| is_number(level));
    matches!(levels.len(), 2 | 3) && wildcards.all(|&level| level == "*")
}
