//! `println!` in a kernel. Unstable.
//!
//! A work-item appends its arguments to a log, and the host formats them with the user's own format
//! string, so that every device prints the same text.
//!
//! The log is an array of `u64` words. The low half of the first word counts the words in use after it. Each
//! record starts with a word that has the launch's fault slot in its high half and the print site's index in
//! its low half. A word for each scalar of the arguments follows.

use std::fmt;
use std::sync::Arc;

use crate::scalar::Scalar;

/// The words in a log.
pub const LOG_WORDS: usize = 1 << 19;

#[derive(Debug)]
pub struct Format {
    pub render: fn(&[Shown]) -> String,
    pub to_stderr: bool,
    /// For each argument, whether it is only ever shown with `?`.
    pub debug_only: &'static [bool],
}

#[derive(Clone, Debug)]
pub struct PrintSite {
    pub format: &'static Format,
    pub arguments: Vec<Shown>,
    /// A record's length, after its first word.
    pub words: usize,
}

/// An argument of a print. In a [`PrintSite`] it has only its shape, and a record of the log supplies its
/// bits.
#[derive(Clone)]
pub struct Shown(pub Part);

#[derive(Clone)]
pub enum Part {
    Scalar(Scalar, u64),
    Text(Arc<str>),
    List(Vec<Shown>),
    /// A struct or an enum's variant, or with no names a tuple.
    Fields(Option<Names>, Vec<Shown>),
    /// An enum's tag and all its variants. In a record the tag takes one word, and every variant has words of
    /// its own.
    Enum(usize, Vec<Shown>),
}

/// What `Debug` calls a struct or a variant, and its fields.
#[derive(Clone, Copy)]
pub struct Names {
    pub name: &'static str,
    pub fields: &'static [&'static str],
}

impl Shown {
    fn fill(&mut self, words: &mut impl Iterator<Item = u64>) {
        match &mut self.0 {
            Part::Scalar(_, bits) => *bits = words.next().unwrap_or(0),
            Part::Text(_) => {}
            Part::List(parts) | Part::Fields(_, parts) => {
                parts.iter_mut().for_each(|part| part.fill(words));
            }
            Part::Enum(tag, variants) => {
                *tag = words.next().unwrap_or(0) as usize;
                variants.iter_mut().for_each(|variant| variant.fill(words));
            }
        }
    }

    fn debug_parts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Part::Text(text) => fmt::Debug::fmt(text, f),
            Part::List(elements) => f.debug_list().entries(elements).finish(),
            Part::Enum(tag, variants) => variants.get(*tag).map_or(Ok(()), |it| it.debug_parts(f)),
            Part::Fields(None, fields) if fields.is_empty() => f.pad("()"),
            Part::Fields(Some(variant), fields) if variant.fields.first() != Some(&"0") => {
                let mut shown = f.debug_struct(variant.name);
                let fields = variant.fields.iter().zip(fields);
                fields.fold(&mut shown, |shown, (name, field)| shown.field(name, field)).finish()
            }
            Part::Fields(variant, fields) => {
                let mut shown = f.debug_tuple(variant.map_or("", |variant| variant.name));
                fields.iter().fold(&mut shown, |shown, field| shown.field(field)).finish()
            }
            Part::Scalar(..) => Ok(()),
        }
    }
}

/// Implements the formatting traits for `Shown`, by forwarding to the scalar's own type. Rustc has checked
/// the format against the real types, so the cases that are left out never occur.
macro_rules! forward {
    ($($style:ident($($kind:ident)*) |$this:ident, $f:ident| $otherwise:expr;)*) => {$(
        impl fmt::$style for Shown {
            fn fmt(&self, $f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $this = self;
                if let Part::Scalar(scalar, bits) = self.0 {
                    forward!(@each $style $f scalar bits I8 i8 I16 i16 I32 i32 I64 i64);
                    forward!(@each $style $f scalar bits U8 u8 U16 u16 U32 u32 U64 u64);
                    $(forward!(@$kind $style $f scalar bits);)*
                }
                $otherwise
            }
        }
    )*};
    (@each $style:ident $f:ident $scalar:ident $bits:ident $($variant:ident $ty:ident)*) => {
        $(if $scalar == Scalar::$variant {
            return fmt::$style::fmt(&($bits as $ty), $f);
        })*
    };
    (@floats $style:ident $f:ident $scalar:ident $bits:ident) => {
        match $scalar {
            Scalar::F32 => return fmt::$style::fmt(&f32::from_bits($bits as u32), $f),
            Scalar::F64 => return fmt::$style::fmt(&f64::from_bits($bits), $f),
            _ => {}
        }
    };
    (@bools $style:ident $f:ident $scalar:ident $bits:ident) => {
        if $scalar == Scalar::Bool {
            return fmt::$style::fmt(&($bits != 0), $f);
        }
    };
}

forward! {
    Display(floats bools) |this, f| if let Part::Text(text) = &this.0 { f.pad(text) } else { Ok(()) };
    Debug(floats bools) |this, f| this.debug_parts(f);
    LowerExp(floats) |_this, f| Ok(());
    UpperExp(floats) |_this, f| Ok(());
    LowerHex() |_this, f| Ok(());
    UpperHex() |_this, f| Ok(());
    Octal() |_this, f| Ok(());
    Binary() |_this, f| Ok(());
}

/// The number of words in use after a log's first word, given that word.
pub fn words_in_use(first: u64) -> usize {
    first as u32 as usize
}

/// Gives each whole record's text to `emit`, and returns whether every record was whole. `records`
/// are the words in use that fit the log.
pub fn read_log<'a>(
    mut records: &[u64],
    sites_of_slot: impl Fn(usize) -> Option<&'a [PrintSite]>,
    mut emit: impl FnMut(&Format, String),
) -> bool {
    while let Some((&header, rest)) = records.split_first() {
        let site =
            sites_of_slot((header >> 32) as usize).and_then(|all| all.get(header as u32 as usize));
        let Some(site) = site else { return false };
        let Some((words, rest)) = rest.split_at_checked(site.words) else { return false };
        let (mut arguments, mut words) = (site.arguments.clone(), words.iter().copied());
        arguments.iter_mut().for_each(|argument| argument.fill(&mut words));
        emit(site.format, (site.format.render)(&arguments));
        records = rest;
    }
    true
}
