//! Which local variable or label a name means.
//!
//! Two variables can be spelled alike and still differ, if a `macro_rules!` declared one of them. A
//! procedural macro cannot tell which is meant, so the tree then holds a constant expression that lets rustc
//! choose. Nor can a procedural macro tell what a `use` imports, so rustc also decides whether an import
//! hides a variable.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Fields, Ident, Item, ItemUse, Lifetime, Path, Result, Token, UseTree};

use super::expression::last_name;
use super::hint::Hint;
use crate::numbers::is_among;

pub const INERT_ATTRIBUTES: [&str; 6] = ["allow", "cold", "doc", "expect", "inline", "must_use"];

/// A saved depth of the scopes, to which [`Names::restore`] returns at the end of a block.
pub struct Mark {
    visible: usize,
    labels: usize,
}

/// What a scope declares.
enum ScopeEntry {
    Variable(Ident, usize),
    Function {
        name: Ident,
        /// Whether the function is `#[device]`. It is `None` if the function has an unknown attribute, which
        /// may be `#[device]` imported under another name.
        is_marked: Option<bool>,
    },
    /// A constant, a static, or a struct that is also a value.
    Value(Ident),
    Import(ItemUse),
    /// An item that may declare a value of any name, such as an `extern` block or the output of a macro.
    Unknown,
}

impl ScopeEntry {
    fn import(&self) -> Option<&ItemUse> {
        if let Self::Import(import) = self { Some(import) } else { None }
    }
}

/// A variable that a name means, or may mean.
pub struct Variable {
    /// A constant expression for its number.
    pub number: TokenStream,
    /// `Some` if an item of an inner block may hide the variable. The list has the imports that may bring in
    /// such an item, outermost first.
    pub hiding_imports: Option<Vec<ItemUse>>,
}

/// What the declaration of a variable shows.
#[derive(Clone, Copy, Default)]
pub struct VariableInfo {
    pub hint: Hint,
    pub is_mutable: bool,
    /// Whether the value comes from a parameter or a borrow, and so owns none of the function's own closures.
    pub is_foreign: bool,
    /// Whether the variable is declared without a value, as in `let x;`, and is assigned later.
    pub is_deferred: bool,
    /// Whether the variable is initialised with a closure expression, as in `let f = || ..`.
    pub is_closure: bool,
    pub may_hold_closure: bool,
}

/// A loop or a labelled block, which a `break` can leave.
struct Breakable {
    label: Option<Ident>,
    number: usize,
    is_loop: bool,
}

#[derive(Default)]
pub struct Names {
    all: Vec<String>,
    known: Vec<VariableInfo>,
    visible: Vec<ScopeEntry>,
    /// Where `visible` has the variables of each name, so that a long function needs no search through all.
    positions: HashMap<String, Vec<usize>>,
    /// Where it has anything else.
    item_positions: Vec<usize>,
    /// The loops and labelled blocks around the code in hand, from the outermost.
    labels: Vec<Breakable>,
    label_count: usize,
}

/// The name that the copy has for `self`. The copy is a closure, which cannot declare a variable named `self`.
pub fn renamed_self(at: Span) -> Ident {
    Ident::new("__self", at)
}

/// A constant expression for the number of the candidate that `name` means. The expression binds each
/// candidate's name, with the candidate's own span, as in `{ let x = 0; let x = 1; x }`, so that rustc's
/// hygiene makes the choice.
fn choose(name: &Ident, candidates: &[(&Ident, usize)]) -> TokenStream {
    let spelled = |name: &Ident| format_ident!("__name_{}", name.unraw(), span = name.span());
    let (bindings, numbers): (Vec<_>, Vec<_>) =
        candidates.iter().map(|it| (spelled(it.0), it.1)).unzip();
    let name = spelled(name);
    quote!({ #(let #bindings = #numbers;)* #name })
}

/// Whether the two names have the same hygiene, because one macro expansion wrote both, or none did. On stable Rust
/// only the `Debug` form of a span shows that.
fn have_one_origin(a: &Ident, b: &Ident) -> bool {
    format!("{:?}", a.span().located_at(b.span())) == format!("{:?}", b.span())
}

/// Whether the item has an attribute or a derive from another crate, which may write more items beside it.
fn may_expand(item: &Item) -> bool {
    const KNOWN: &str =
        "device kernel repr derive Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";
    let outer = |input: ParseStream<'_>| {
        Attribute::parse_outer(input).and_then(|all| input.parse::<TokenStream>().map(|_| all))
    };
    outer.parse2(item.to_token_stream()).unwrap_or_default().iter().any(|attribute| {
        let mut names = vec![last_name(attribute.path())];
        if names[0] == "derive" {
            let derives =
                attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
            names.extend(derives.iter().flatten().map(last_name));
        }
        names.iter().any(|name| !is_among(&[KNOWN], name) && !INERT_ATTRIBUTES.contains(&&**name))
    })
}

/// Whether the import may bring the name. A glob counts only `with_globs`.
fn may_import(tree: &UseTree, name: &Ident, with_globs: bool) -> bool {
    match tree {
        UseTree::Path(path) => may_import(&path.tree, name, with_globs),
        UseTree::Name(syn::UseName { ident })
        | UseTree::Rename(syn::UseRename { rename: ident, .. }) => ident.unraw() == *name,
        UseTree::Group(group) => group.items.iter().any(|tree| may_import(tree, name, with_globs)),
        // `__self` stands for `self`, which a glob cannot import, since no item can have that name.
        UseTree::Glob(_) => with_globs && name != "__self",
    }
}

impl Names {
    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn mark(&self) -> Mark {
        Mark { visible: self.visible.len(), labels: self.labels.len() }
    }

    pub fn restore(&mut self, mark: Mark) {
        for entry in self.visible.drain(mark.visible..) {
            match entry {
                ScopeEntry::Variable(name, _) => {
                    self.positions.entry(name.unraw().to_string()).or_default().pop()
                }
                _ => self.item_positions.pop(),
            };
        }
        self.labels.truncate(mark.labels);
    }

    fn push(&mut self, entry: ScopeEntry) {
        let positions = match &entry {
            ScopeEntry::Variable(name, _) => {
                self.positions.entry(name.unraw().to_string()).or_default()
            }
            _ => &mut self.item_positions,
        };
        positions.push(self.visible.len());
        self.visible.push(entry);
    }

    pub fn declare(&mut self, name: &Ident) -> usize {
        self.all.push(if name == "__self" { "self".into() } else { name.unraw().to_string() });
        self.known.push(VariableInfo::default());
        self.push(ScopeEntry::Variable(name.clone(), self.all.len() - 1));
        self.all.len() - 1
    }

    /// The variable that was declared last.
    pub fn last(&mut self) -> &mut VariableInfo {
        self.known.last_mut().expect("a variable has been declared")
    }

    /// The variables from this number on.
    pub fn since(&mut self, first: usize) -> &mut [VariableInfo] {
        &mut self.known[first..]
    }

    /// Declares an item of a block. Call this before translating the block's statements, since an item is
    /// visible from the block's start.
    pub fn declare_item(&mut self, item: &Item) {
        if may_expand(item) {
            self.push(ScopeEntry::Unknown);
        }
        self.push(match item {
            Item::Fn(function) => {
                let names = function.attrs.iter().map(|it| last_name(it.path()));
                let mut others = names.filter(|it| !INERT_ATTRIBUTES.contains(&&**it)).peekable();
                let is_marked = match others.peek() {
                    Some(_) => others.any(|name| name == "device").then_some(true),
                    None => Some(false),
                };
                ScopeEntry::Function { name: function.sig.ident.unraw(), is_marked }
            }
            Item::Const(item) => ScopeEntry::Value(item.ident.unraw()),
            Item::Static(item) => ScopeEntry::Value(item.ident.unraw()),
            Item::Struct(item) if !matches!(item.fields, Fields::Named(_)) => {
                ScopeEntry::Value(item.ident.unraw())
            }
            Item::Use(import) => ScopeEntry::Import(import.clone()),
            Item::Enum(_)
            | Item::ExternCrate(_)
            | Item::Impl(_)
            | Item::Macro(syn::ItemMacro { ident: Some(_), .. })
            | Item::Mod(_)
            | Item::Struct(_)
            | Item::Trait(_)
            | Item::Type(_)
            | Item::Union(_) => return,
            _ => ScopeEntry::Unknown,
        });
    }

    /// What the name may mean, from the innermost scope outwards.
    fn meanings(&self, name: &Ident) -> impl Iterator<Item = &ScopeEntry> {
        let name = name.unraw();
        let positions = self.positions.get(&name.to_string()).into_iter().flatten();
        let mut positions = Vec::from_iter(positions.chain(&self.item_positions));
        positions.sort_unstable();
        positions.into_iter().rev().map(|&at| &self.visible[at]).filter(move |declared| {
            match declared {
                ScopeEntry::Variable(..) => true,
                ScopeEntry::Function { name: known, .. } | ScopeEntry::Value(known) => {
                    *known == name
                }
                ScopeEntry::Import(import) => may_import(&import.tree, &name, true),
                ScopeEntry::Unknown => name != "__self",
            }
        })
    }

    /// If the name means a function that an enclosing block declares, whether the function is `#[device]`.
    /// Returns `None` for any other name, and for a function with an unknown attribute.
    pub fn is_marked(&self, name: &Ident) -> Option<bool> {
        let ScopeEntry::Function { is_marked, .. } = self.meanings(name).next()? else {
            return None;
        };
        *is_marked
    }

    pub fn has_imports(&self) -> bool {
        self.item_positions.iter().any(|&at| self.visible[at].import().is_some())
    }

    /// The enclosing blocks' imports that may bring the name, from the outermost.
    pub fn imports(&self, name: &Ident) -> Vec<&ItemUse> {
        let mut imports = Vec::from_iter(self.meanings(name).filter_map(ScopeEntry::import));
        imports.reverse();
        imports
    }

    /// Whether an enclosing block imports the name other than through a glob.
    pub fn is_imported_by_name(&self, name: &Ident) -> bool {
        self.imports(name).iter().any(|import| may_import(&import.tree, &name.unraw(), false))
    }

    /// Each variable that the name may mean, with its number, and `None` for each item.
    fn candidates(&self, name: &Ident) -> Vec<Option<(usize, VariableInfo)>> {
        let mut candidates = Vec::new();
        for declared in self.meanings(name) {
            let ScopeEntry::Variable(known, number) = declared else {
                candidates.push(None);
                continue;
            };
            candidates.push(Some((*number, self.known[*number])));
            if have_one_origin(known, name) {
                break;
            }
        }
        candidates
    }

    /// Whether the name may mean a variable that passes the test, given its number.
    pub fn may_be(&self, name: &Ident, test: impl Fn(usize, VariableInfo) -> bool) -> bool {
        self.candidates(name).into_iter().flatten().any(|(number, known)| test(number, known))
    }

    /// The hint about the name's type. It is `Unknown` unless everything that the name may mean has the same
    /// hint.
    pub fn hint(&self, name: &Ident) -> Hint {
        let hints = self.candidates(name).into_iter().map(|it| it.unwrap_or_default().1.hint);
        hints.reduce(|a, b| if a == b { a } else { Hint::Unknown }).unwrap_or_default()
    }

    /// Whether the name is surely that of a closure which this function has written.
    pub fn is_closure(&self, name: &Ident) -> bool {
        matches!(self.candidates(name)[..], [Some((_, VariableInfo { is_closure: true, .. }))])
    }

    /// The variable of this name that was declared since `mark`.
    pub fn declared_since(&self, mark: &Mark, name: &Ident) -> Option<usize> {
        self.visible[mark.visible..].iter().find_map(|declared| match declared {
            ScopeEntry::Variable(known, number)
                if known.unraw() == name.unraw() && have_one_origin(known, name) =>
            {
                Some(*number)
            }
            _ => None,
        })
    }

    pub fn variable(&self, name: &Ident) -> Option<Variable> {
        let (mut candidates, mut items, mut is_found) = (Vec::new(), Vec::new(), false);
        for declared in self.meanings(name) {
            match declared {
                ScopeEntry::Variable(known, number) => {
                    candidates.insert(0, (known, *number));
                    is_found |= have_one_origin(known, name);
                }
                ScopeEntry::Function { .. } => break,
                item if !is_found => items.insert(0, item),
                _ => {}
            }
        }
        let number = match candidates[..] {
            [] => return None,
            [(_, number)] if is_found => quote!(#number),
            _ => choose(name, &candidates),
        };
        let imports = items.iter().filter_map(|item| item.import().cloned());
        Some(Variable { number, hiding_imports: (!items.is_empty()).then(|| imports.collect()) })
    }

    pub fn declare_label(&mut self, label: Option<&Lifetime>, is_loop: bool) -> usize {
        let (label, number) = (label.map(|label| label.ident.unraw()), self.label_count);
        self.labels.push(Breakable { label, number, is_loop });
        self.label_count += 1;
        number
    }

    /// The number of the loop or block that a `break` or `continue` with this label refers to. `at` is the
    /// span for an error.
    pub fn label(&self, label: Option<&Lifetime>, at: Span) -> Result<TokenStream> {
        let unknown = || Error::new(at, "this is outside the loop or block that it would leave");
        let Some(label) = label else {
            let number =
                self.labels.iter().rfind(|known| known.is_loop).ok_or_else(unknown)?.number;
            return Ok(quote!(#number));
        };
        let named =
            self.labels.iter().filter_map(|known| Some((known.label.as_ref()?, known.number)));
        match Vec::from_iter(named.filter(|known| *known.0 == label.ident.unraw()))[..] {
            [] => Err(unknown()),
            [(_, number)] => Ok(quote!(#number)),
            ref candidates => Ok(choose(&label.ident, candidates)),
        }
    }
}
