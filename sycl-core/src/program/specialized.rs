//! The forms of a kernel that are specialised for its large launches.
//!
//! The general form checks every index, in 64 bits, and knows nothing of alignment. From a launch's arguments the
//! compiler's range analysis can mostly prove that no check fails, that the indices fit 32 bits, and that
//! neighbouring elements can be loaded together. A form assumes such facts, and a launch takes it only if they are
//! proved of that very launch. So a launch that would fault takes a form that still has the check.

use std::sync::{LazyLock, Mutex, OnceLock};

use sycl_abi::arguments::Word;
use sycl_abi::plan::LaunchPlan;
use sycl_compiler::diagnostics::warn;
use sycl_compiler::environment::variable;
use sycl_compiler::passes::{Facts, Input};
use sycl_compiler::{Draft, Launches};

use super::build::{Built, build_specialized};
use super::requirements::draft_for;
use crate::backend::{Program, lock};
use crate::context::Context;
use crate::device::Device;
use crate::release::PostponedCallbacks;

/// The most forms of one kernel. Once it has them, a launch takes any that is right for it, or else the general one.
const MAX_FORMS: usize = 12;

/// The most shapes that get drafts of their own. Further ones share a draft that has no shape.
const MAX_SHAPES: usize = 4;

/// How many launches a draft remembers, so that one like them needs no analysis.
const MAX_REMEMBERED: usize = 16;

const VARIABLE: &str = "SYCL_SPECIALIZE";

/// The fewest work-items of a launch that is specialised. A smaller launch mostly costs what starting it does,
/// and would gain nothing from another compile.
pub(crate) static LEAST_ITEMS: LazyLock<usize> = LazyLock::new(|| {
    match variable(VARIABLE).map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
        Some("never") => usize::MAX,
        Some("always") => 1,
        other => {
            if let Some(text) = other.filter(|&it| it != "large") {
                warn(format_args!(
                    "{VARIABLE} is {text:?}, so it is ignored. Set it to `never`, `large` or `always`."
                ));
            }
            4096
        }
    }
});

/// The number of one of a kernel's specialised forms. `None` stands for the general form.
pub(crate) type FormId = Option<usize>;

/// The specialised forms of one program, for one device and context.
pub(crate) struct Forms {
    /// The general plan for the device's dialect, by which a launch lays out its words.
    pub plan: LaunchPlan,
    /// A form is `None` if the driver could not build it.
    built: [OnceLock<Option<Built>>; MAX_FORMS],
    drafts: Mutex<Vec<KnownDraft>>,
}

struct KnownDraft {
    /// It is `None` if the compiler refused the kernel, as the general form will then tell.
    draft: Option<Draft>,
    /// The words that decide the draft's facts, with the bits that matter of each.
    inputs: Vec<(usize, u64)>,
    /// The draft's forms, each with the facts that it assumes.
    forms: Vec<(Facts, usize)>,
    /// The inputs of recent launches and the form of each, with the latest last.
    remembered: Vec<(Vec<u64>, FormId)>,
}

/// The launch that needs a form.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub context: &'a Context,
    pub device: &'a Device,
    pub program: &'static Program,
    pub words: &'a [Word],
}

impl KnownDraft {
    fn new(Request { context, device, program, .. }: Request<'_>, launches: Launches<'_>) -> Self {
        let draft = draft_for(device, program, launches);
        // A handle that is not a pointer is that of a whole allocation, which is aligned for any type.
        let bits =
            |input: Input| if input.is_address && !context.has_pointers() { 0 } else { input.mask };
        let inputs = draft.iter().flat_map(|it| it.questions.inputs());
        let inputs = inputs.map(|input| (input.number, bits(input))).collect();
        Self { draft, inputs, forms: Vec::new(), remembered: Vec::new() }
    }

    fn has_shape(&self, words: &[Word]) -> bool {
        self.draft.as_ref().is_none_or(|it| it.has_shape(|number| words[number].bits))
    }

    fn inputs_in(&self, words: &[Word]) -> impl Iterator<Item = u64> {
        self.inputs.iter().map(|&(number, mask)| words[number].bits & mask)
    }
}

impl Forms {
    pub fn new(plan: LaunchPlan) -> Self {
        Self { plan, built: Default::default(), drafts: Mutex::default() }
    }

    pub fn get(&self, form: usize) -> Option<&Built> {
        self.built[form].get()?.as_ref()
    }

    /// The form for a launch. A new one is built if none is as good, unless `may_build` says no.
    #[inline]
    pub fn choose(&self, request: Request<'_>, may_build: &dyn Fn() -> bool) -> FormId {
        self.remembered(&request).unwrap_or_else(|| self.analyse(request, may_build))
    }

    /// The form of a recent launch whose words gave the range analysis the same inputs.
    #[inline]
    pub fn remembered(&self, request: &Request<'_>) -> Option<FormId> {
        let drafts = lock(&self.drafts);
        let draft = drafts.iter().find(|it| it.has_shape(request.words))?;
        let is_alike = |inputs: &[u64]| draft.inputs_in(request.words).eq(inputs.iter().copied());
        draft.remembered.iter().rfind(|it| is_alike(&it.0)).map(|it| it.1)
    }

    #[cold]
    fn analyse(&self, request: Request<'_>, may_build: &dyn Fn() -> bool) -> FormId {
        let _postponed = PostponedCallbacks::begin();
        let (mut drafts, mut words) =
            (lock(&self.drafts), Vec::from_iter(request.words.iter().map(|it| it.bits)));
        let count: usize = drafts.iter().map(|it| it.forms.len()).sum();
        let at = drafts.iter().position(|it| it.has_shape(request.words)).unwrap_or_else(|| {
            let launches = if drafts.len() < MAX_SHAPES {
                Launches::ShapedLike(&words)
            } else {
                Launches::OfAnyShape
            };
            drafts.push(KnownDraft::new(request, launches));
            drafts.len() - 1
        });
        let known = &mut drafts[at];
        let draft = known.draft.as_ref()?;
        known.inputs.iter().for_each(|&(number, mask)| words[number] &= mask);
        let facts = draft.questions.answers(&words);
        let mut right = known.forms.iter().filter(|(assumed, _)| facts.imply(assumed));
        let form =
            match right.clone().find(|(assumed, _)| draft.questions.is_as_good(assumed, &facts)) {
                Some(&(_, form)) => Some(form),
                None if count == MAX_FORMS => right.next().map(|it| it.1),
                None if !may_build() => {
                    return right.next().map(|it| it.1).filter(|&it| self.get(it).is_some());
                }
                None => {
                    self.built[count].get_or_init(|| build_specialized(request, draft, &facts));
                    known.forms.push((facts, count));
                    Some(count)
                }
            };
        let form = form.filter(|&form| self.get(form).is_some());
        if known.remembered.len() == MAX_REMEMBERED {
            known.remembered.remove(0);
        }
        known.remembered.push((known.inputs_in(request.words).collect(), form));
        form
    }
}
