//! Declares a twin's slots.
//!
//! Rustc looks again at every type that is still unknown each time it checks an expression. If a long function
//! declared all its slots at the start, its time would grow with the square of its length. So the copy declares
//! the slots of a run of statements just before that run, and one more slot, the *bundle*, carries them out as a
//! tuple.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use crate::hidden;

/// The fewest slots in a bundle.
const BUNDLE: usize = 48;

#[derive(Default)]
pub struct Slots {
    count: usize,
    /// The slots that no statement of the copy declares so far, from the oldest.
    undeclared: Vec<Ident>,
    /// The slots that must be in no bundle.
    pinned: Vec<Ident>,
    /// For each bundle, the statement that takes its slots out.
    unpacking: Vec<TokenStream>,
}

/// The start of a run of statements.
#[derive(Clone, Copy)]
pub struct Run(usize);

/// The variable from which the other slots are made.
pub fn first_slot() -> Ident {
    hidden("slot")
}

fn declarations<'a>(slots: impl Iterator<Item = &'a Ident>) -> TokenStream {
    let first = first_slot();
    quote!(#(let #slots = #first.another();)*)
}

impl Slots {
    pub fn count(&self) -> usize {
        self.count
    }

    /// A new slot, for use in the statement that is being translated. Errors about its type point `at` the
    /// user's code.
    pub fn add(&mut self, at: Span) -> Ident {
        let mut slot = hidden(&format!("slot{}", self.count));
        self.count += 1;
        self.undeclared.push(slot.clone());
        slot.set_span(slot.span().located_at(at));
        slot
    }

    /// Lets the whole copy use the latest slot.
    pub fn pin_latest(&mut self) {
        self.pinned.extend(self.undeclared.pop());
    }

    pub fn start_run(&self) -> Run {
        Run(self.undeclared.len())
    }

    /// Ends the run if it has enough slots for a bundle, and then returns the statements that must go before it.
    pub fn end_run(&mut self, Run(start): Run) -> Option<TokenStream> {
        if self.undeclared.len() - start < BUNDLE {
            return None;
        }
        let slots = self.undeclared.split_off(start);
        let (bundle, declarations) = (self.add(Span::call_site()), declarations(slots.iter()));
        self.unpacking.push(quote!(let (#(#slots),*) = unsafe { #bundle.unpack() };));
        Some(quote!(#declarations #bundle.value((#(#slots),*));))
    }

    /// The statements before the copy.
    pub fn declarations(&self) -> TokenStream {
        let (first, others) =
            (first_slot(), declarations(self.undeclared.iter().chain(&self.pinned)));
        quote!(let #first = __SyclSlot::<()>::NEW; #others)
    }

    /// The statements after the copy, which bring every slot into scope. A bundle may be in a later one.
    pub fn unpacking(&self) -> TokenStream {
        self.unpacking.iter().rev().cloned().collect()
    }
}
