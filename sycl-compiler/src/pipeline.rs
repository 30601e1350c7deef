//! The one route from a kernel to a driver's code, with the order of the passes.
//!
//! It has three stages. [`RustKernel::variant`] elaborates a variant, once in a process and for no device in
//! particular. A [`Draft`] is that variant simplified for one target, with questions about its launches.
//! [`Draft::finish`] assumes some answers, and makes the code. [`compile`] does all three for the general form,
//! which assumes nothing about a launch.

use std::rc::Rc;
use std::sync::OnceLock;
use std::thread;

use sycl_abi::arguments::Arguments;
use sycl_abi::plan::{Compiled, LaunchPlan, Refusal, Source, Variant};
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_abi::{Aspect, KernelInfo};

use crate::front::elaborate::{self, Elaboration, Signature};
use crate::front::syntax::{Library, Registry, Type};
use crate::ir::{Feature, Kernel, Question, has_loop, length, with_stack_for};
use crate::passes::{
    self, Facts, Interests, Questions, Requirements, Unmet, Unsplittable, WorkMapping,
};
use crate::{back, dump};

/// The elaborator recurses as deep as the kernel's calls and expressions nest, and its stack frames are large
/// in a debug build.
const ELABORATOR_STACK_SIZE: usize = 256 << 20;

/// A kernel whose function is in this process.
pub struct RustKernel {
    info: KernelInfo,
    /// Runs the code that `#[kernel]` generated, which also tells the registry about the types that it meets.
    pub signature: fn(&mut Registry) -> Signature,
    library: &'static Library,
    variants: [OnceLock<Result<Elaborated, Refusal>>; Variant::ALL.len()],
}

/// One variant of a kernel, before anything is known of its device.
pub struct Elaborated {
    pub ir: Kernel,
    requirements: Requirements,
    /// The sets of `indirectly_callable` impls that the kernel's virtual calls may go into.
    pub sets: Vec<Type>,
    /// One of `sets` that has no impl in it, if there is such a set.
    pub empty_set: Option<Type>,
    variant: Variant,
    pure_outputs: usize,
}

/// Why a kernel has no code for a target.
#[derive(Debug)]
pub enum CompileError {
    /// No device can run it.
    Refused(Refusal),
    /// The device lacks an aspect.
    Unmet(Unmet),
    /// Its branches nest deeper than the driver compiles correctly.
    TooDeep { depth: usize, max_depth: usize },
    /// It has no C for the host.
    NeedsFibers(Unsplittable),
}

/// The general form's code for `target`, and the plan that its launches follow.
pub fn compile(
    kernel: &'static RustKernel,
    target: &TargetInfo,
    variant: Variant,
) -> Result<Compiled, CompileError> {
    let draft = Draft::new(kernel, target, variant, Launches::All)?;
    draft.finish(&draft.questions.answers(&[]))
}

/// The launches that a [`Draft`] is for.
#[derive(Clone, Copy)]
pub enum Launches<'a> {
    /// All, with one form.
    All,
    /// All, with a form for each set of answers.
    OfAnyShape,
    /// Those whose groups, `Local`s and strides of 0 or 1 are as in the launch that has these words.
    ShapedLike(&'a [u64]),
}

/// One variant of a kernel for one target, before the passes that gain from knowing a launch's arguments.
pub struct Draft {
    ir: Kernel,
    target: TargetInfo,
    plan: LaunchPlan,
    /// The number and the value of each word that the draft has as a constant.
    pub fixed: Vec<(usize, u64)>,
    /// The numbers of the words that would be among those if they were 0 or 1.
    unfixed: Vec<usize>,
    pub questions: Questions,
}

impl Draft {
    pub fn new(
        kernel: &'static RustKernel,
        target: &TargetInfo,
        variant: Variant,
        launches: Launches<'_>,
    ) -> Result<Self, CompileError> {
        let variant =
            if target.dialect == Dialect::HostC { variant.on_the_host() } else { variant };
        let elaborated = kernel.variant(variant).map_err(|it| CompileError::Refused(it.clone()))?;
        if target.dialect == Dialect::HostC {
            suits_host_c(&elaborated.ir).map_err(CompileError::NeedsFibers)?;
        }
        let ir =
            elaborated.requirements.apply(&elaborated.ir, target).map_err(CompileError::Unmet)?;
        if !elaborated.ir.questions().is_empty() {
            dump::write_if_asked(&kernel.info, variant, Some(target), &ir);
        }
        let mut plan = elaborated.plan(&kernel.info).for_dialect(&kernel.info, target.dialect);
        let (ir, fixed, questions) = match target.dialect {
            Dialect::Host => Default::default(),
            _ => {
                plan.uses_sub_groups = ir.uses_sub_groups();
                with_stack_for(&ir, || begin(&ir, target, launches))
            }
        };
        let unfixed = match launches {
            Launches::ShapedLike(words) => {
                passes::layout_words(&ir).filter(|&it| words[it] > 1).collect()
            }
            _ => Vec::new(),
        };
        Ok(Self { ir, target: target.clone(), plan, fixed, unfixed, questions })
    }

    /// Whether a launch has the shape that the draft is for. `word` gives the launch's word with a number.
    #[inline]
    pub fn has_shape(&self, word: impl Fn(usize) -> u64) -> bool {
        self.fixed.iter().all(|&(number, bits)| word(number) == bits)
            && self.unfixed.iter().all(|&number| word(number) > 1)
    }

    /// Whether some launch could get a better form than the general one, apart from what its groups give.
    pub fn can_gain(&self) -> bool {
        self.questions.depend_on_arguments()
            || self.target.group_loops.is_some() && passes::has_light_rows(&self.ir)
            || !self.ir.layout_words.is_empty()
            || !passes::arrays_to_stage(&self.ir).is_empty()
    }

    /// The IR that [`Self::finish`] gives to the emitter.
    pub fn lowered(&self, facts: &Facts) -> Result<Kernel, CompileError> {
        finish(self.ir.clone(), &self.target, &self.questions, facts)
    }

    /// The code for the launches whose answers imply these `facts`, and the plan that they follow.
    pub fn finish(&self, facts: &Facts) -> Result<Compiled, CompileError> {
        let Self { ref ir, ref target, mut plan, .. } = *self;
        if target.dialect == Dialect::Host {
            return Ok(Compiled { code: Vec::new(), plan, foreign: Vec::new() });
        }
        let (lowered, code) = with_stack_for(ir, || {
            let lowered = self.lowered(facts)?;
            if let Some(max_depth) = target.faults.max_depth {
                let depth = passes::inlined_depth(&lowered);
                if depth > max_depth {
                    return Err(CompileError::TooDeep { depth, max_depth });
                }
            }
            let code = back::code(&lowered, target);
            Ok((lowered, code))
        })?;
        plan.loops_over_groups = lowered.loops_over_groups;
        plan.range_group_size = lowered.group_size.filter(|_| lowered.group_ids.is_none());
        plan.is_repeatable = target.dialect == Dialect::HostC && passes::is_repeatable(&lowered);
        (plan.has_barrier, plan.has_exact_grid) = (lowered.has_barrier, lowered.has_exact_grid);
        (plan.frame_bytes, plan.staged_bytes) = (lowered.used_frame_bytes(), lowered.staged_bytes);
        if WorkMapping::for_target(target) == WorkMapping::Coarsened {
            plan.coarsening_factor = lowered.coarsening_factor;
            plan.has_grid_stride_loop = lowered.has_grid_stride_loop;
        }
        let foreign = lowered.foreign_sites();
        plan.has_foreign_code = !foreign.is_empty();
        Ok(Compiled { code, plan, foreign })
    }
}

/// The general form of a kernel, as the emitter for `target` gets it.
pub(crate) fn lower(kernel: &Kernel, target: &TargetInfo) -> Result<Kernel, CompileError> {
    let (kernel, _, questions) = begin(kernel, target, Launches::All);
    finish(kernel, target, &questions, &questions.answers(&[]))
}

/// Fails if the kernel's own function must run on the native CPU.
fn suits_host_c(kernel: &Kernel) -> Result<(), Unsplittable> {
    let asks = |aspect| kernel.questions().contains(&Question::Has(aspect));
    if !kernel.prints.is_empty() {
        Err(Unsplittable("it prints"))
    } else if asks(Aspect::Native) || asks(Aspect::Offload) {
        Err(Unsplittable("it asks whether its code is native"))
    } else {
        Ok(())
    }
}

/// The passes of a [`Draft`], which also give its other fields. The device has answered the kernel's
/// questions already.
fn begin(
    kernel: &Kernel,
    target: &TargetInfo,
    launches: Launches<'_>,
) -> (Kernel, Vec<(usize, u64)>, Questions) {
    let mut kernel = kernel.clone();
    let mut fixed = Vec::new();
    if let Launches::ShapedLike(words) = launches {
        let fix = |it: &mut Kernel| {
            fixed.extend(passes::fix_shape(it, words).into_iter().map(|at| (at, words[at])))
        };
        kernel.apply("fixing the shape", fix);
    }
    kernel.apply("lowering functions", |it| passes::lower_functions(it, target));
    kernel = passes::with_features(&kernel, target);
    kernel.validate_after("folding the compiler's features");
    kernel.sub_group_size = kernel.sub_group_size.filter(|_| target.has_sub_groups);
    let is_cpp = matches!(target.dialect, Dialect::Cuda | Dialect::Hip);
    kernel.has_ordered_sub_groups = is_cpp;
    if target.dialect == Dialect::Cuda {
        kernel.sub_group_size = Some(passes::WARP_SIZE);
    }
    kernel.apply("guarding collectives", passes::guard_collectives);
    kernel.apply("merging joins", passes::merge_joins);
    kernel.apply("folding the group's size", passes::fold_group_size);
    kernel.apply("simplification", passes::simplify);
    if !kernel.locals.is_empty() {
        kernel.apply("zeroing `Local`s", passes::zero_locals);
        kernel.apply("folding the group's size", passes::fold_group_size);
    }
    if has_loop(&kernel.body) {
        // Most checks of a counted loop pass in every launch, and must not be what it is unrolled for.
        kernel.apply("deciding branches", |it| passes::assume_general_facts(it, false));
        kernel.apply("simplification", passes::simplify);
        kernel.apply("unrolling", passes::unroll_loops);
    }
    let knows_arguments = !matches!(launches, Launches::All);
    kernel.is_specialized = knows_arguments;
    let questions = Questions::of(
        &kernel,
        Interests { knows_arguments, is_for_a_gpu: !target.is_cpu, has_exact_grids: is_cpp },
    );
    (kernel, fixed, questions)
}

/// The passes after a draft's, which leave only what the emitter for `target` can print.
fn finish(
    mut kernel: Kernel,
    target: &TargetInfo,
    questions: &Questions,
    facts: &Facts,
) -> Result<Kernel, CompileError> {
    let TargetInfo { dialect, faults, .. } = *target;
    let mapping = WorkMapping::for_target(target);
    kernel.apply("assuming facts", |it| questions.assume(it, facts));
    kernel.apply("using an exact grid", passes::use_exact_grid);
    kernel.apply("simplification", passes::simplify);
    let before = length(&kernel.body);
    kernel.apply("hoisting checks", |it| passes::hoist_checks(it, !target.is_cpu));
    if !target.is_cpu {
        kernel.apply("overlapping loads", passes::overlap_loads);
    }
    if length(&kernel.body) != before {
        kernel.apply("simplification", passes::simplify);
        kernel.apply("assuming facts", |it| passes::assume_general_facts(it, !target.is_cpu));
        kernel.apply("simplification", passes::simplify);
    }
    match as_loops(&kernel, target) {
        Some(Ok(looped)) => return Ok(looped),
        Some(Err(why)) if dialect == Dialect::HostC => return Err(CompileError::NeedsFibers(why)),
        _ => {}
    }
    kernel.apply("gathering checks", passes::gather_checks);
    kernel.apply("compensating sums", |it| passes::compensate_sums(it, mapping));
    // A bundle file stores one plan for the general form, which was made before the target was known.
    let mut arrays = Vec::new();
    if kernel.is_specialized {
        passes::plan_work_mapping(&mut kernel);
        arrays = passes::arrays_to_stage(&kernel);
    }
    kernel.apply("work mapping", |it| passes::map_work_items(it, mapping));
    kernel.apply("staging arrays", |it| passes::stage_arrays(it, &arrays));
    if !target.is_cpu {
        if kernel.coarsening_factor > 1 {
            kernel.apply("simplification", passes::simplify);
        }
        kernel.apply("merging accesses", |it| passes::merge_accesses(it, dialect));
        if Feature::DotBytes.is_in(target) {
            kernel.apply("forming dot products", passes::form_dot_products);
        }
        kernel.apply("narrowing", passes::narrow_integers);
    }
    kernel.apply("lowering faults", |it| passes::lower_faults(it, dialect == Dialect::Cuda));
    if faults.has_a_fragile_vectoriser {
        kernel.apply("suiting Intel's vectoriser", passes::suit_intels_vectoriser);
    }
    if faults.misplaces_barriers
        || faults.has_a_fragile_vectoriser && passes::has_many_barriers(&kernel)
    {
        kernel.apply("merging barriers", passes::merge_barriers);
    }
    if faults.misfolds_math || faults.loads_without_a_mask || faults.drops_narrowing {
        kernel.apply("hiding operands", |it| passes::hide_operands(it, faults));
    }
    // NVIDIA's OpenCL driver has the same assembler.
    if dialect == Dialect::Cuda || dialect == Dialect::OpenClC && !target.is_cpu {
        kernel.apply("hiding trip counts", passes::hide_trip_counts);
    }
    Ok(kernel)
}

/// The kernel with its groups as loops, if the target would gain by that. It is then ready for the emitter.
fn as_loops(kernel: &Kernel, target: &TargetInfo) -> Option<Result<Kernel, Unsplittable>> {
    let has_groups = kernel.group_ids.is_some();
    // A driver vectorises a range by itself, unless the barriers of a reducer or of staging are in its way. But
    // it does not find the rows of a range well, and then takes ten times as long as loops over them do.
    let has_barriers = || {
        kernel.has_barrier || kernel.is_specialized && !passes::arrays_to_stage(kernel).is_empty()
    };
    let gains = match target.dialect {
        Dialect::HostC => true,
        Dialect::OpenClC => {
            has_groups || has_barriers() || kernel.is_specialized && passes::has_light_rows(kernel)
        }
        _ => false,
    };
    let mut kernel = (gains && target.group_loops.is_some()).then(|| kernel.clone())?;
    kernel.apply("compensating sums", |it| passes::compensate_sums(it, WorkMapping::GroupLoops));
    let split = if has_groups { passes::loop_over_groups } else { passes::loop_over_range };
    Some(split(kernel, target).map(|mut looped| {
        looped.validate_after("looping over groups");
        looped.apply("hiding operands", |it| passes::hide_operands(it, target.faults));
        looped
    }))
}

impl RustKernel {
    pub const fn new(
        info: KernelInfo,
        signature: fn(&mut Registry) -> Signature,
        library: &'static Library,
    ) -> Self {
        Self { info, signature, library, variants: [const { OnceLock::new() }; _] }
    }

    /// Elaborates the variant, the first time, on a thread with a large stack.
    pub fn variant(&self, variant: Variant) -> Result<&Elaborated, &Refusal> {
        let on_a_thread = || {
            let builder = thread::Builder::new().name("sycl-compiler".into());
            let joined = thread::scope(|scope| {
                let builder = builder.stack_size(ELABORATOR_STACK_SIZE);
                builder.spawn_scoped(scope, || self.elaborate(variant)).map(|it| it.join())
            });
            let message = match joined {
                Ok(Ok(elaborated)) => return elaborated,
                Ok(Err(_)) => {
                    "the kernel compiler panicked. Unless a `Default` impl did, please report it"
                        .into()
                }
                Err(error) => format!("no thread can be started to compile it: {error}"),
            };
            Err(Refusal { message, source: Source::of_kernel(&self.info) })
        };
        self.variants[variant.index()].get_or_init(on_a_thread).as_ref()
    }

    fn elaborate(&self, variant: Variant) -> Result<Elaborated, Refusal> {
        let mut registry = Registry::default();
        let signature = Rc::new((self.signature)(&mut registry));
        let Elaboration { ir, calls, log } = elaborate::kernel(
            &signature,
            variant,
            &mut registry,
            self.library,
            self.signature,
            passes::choose_functions,
        );
        // A forbidden call may also have made the elaborator refuse the kernel. The refusal from
        // `check_calls` takes precedence, since it shows the chain of calls.
        let sets = Vec::from_iter(signature.sets.iter().map(|&set| set.into()));
        let (mut ir, outcome) = match passes::check_calls(&calls, &sets).and(ir) {
            Ok(ir) => (ir, Ok(())),
            // The dump of a refused kernel has only its calls.
            Err(refusal) => (signature.empty_kernel(), Err(refusal)),
        };
        ir.calls = calls;
        passes::declare_divergence_faults(&mut ir);
        let mut ir = elaborate::declare_reports(ir, log.filter(|_| outcome.is_ok()));
        ir.validate_after("the elaborator");
        ir.apply("linking functions", passes::link_functions);
        ir.apply("dead code elimination", passes::eliminate_dead_code);
        passes::plan_work_mapping(&mut ir);
        dump::write_if_asked(&self.info, variant, None, &ir);
        outcome?;
        let mut methods = elaborate::set_methods(&signature, registry, self.library);
        methods.iter_mut().for_each(|method| passes::eliminate_dead_code(&mut method.ir));
        let requirements = Requirements::new(&self.info, &ir, methods)?;
        let Signature { sets, implementations, .. } = &*signature;
        let is_empty = |set: &Type| implementations.iter().all(|it| it.identity.set.id != set.id);
        let outputs = passes::pure_outputs(&self.info, &ir).into_iter();
        let pure_outputs = outputs.rfold(0, |bits, is_pure| bits << 1 | usize::from(is_pure));
        let empty_set = sets.iter().copied().find(is_empty);
        Ok(Elaborated { ir, requirements, sets: sets.clone(), empty_set, variant, pure_outputs })
    }
}

impl Elaborated {
    /// The plan that holds for any device, and that a bundle file stores.
    pub fn plan(&'static self, info: &KernelInfo) -> LaunchPlan {
        let Self { ref ir, variant, pure_outputs, .. } = *self;
        let arguments = Arguments::of_launch(info, variant);
        LaunchPlan {
            variant,
            arguments: arguments.with_reports(ir.report.is_some(), !ir.prints.is_empty()),
            fast_math: ir.fast_math,
            has_barrier: ir.has_barrier,
            has_scratch: ir.has_scratch,
            uses_sub_groups: ir.uses_sub_groups(),
            coarsening_factor: ir.coarsening_factor,
            has_grid_stride_loop: ir.has_grid_stride_loop,
            pure_outputs,
            array_bytes: ir.array_bytes,
            has_exact_grid: false,
            loops_over_groups: false,
            range_group_size: None,
            is_repeatable: false,
            has_foreign_code: false,
            staged_bytes: 0,
            frame_bytes: ir.frame_bytes(),
            faults: &ir.faults,
            prints: &ir.prints,
        }
    }

    /// The aspects that can change what [`compile`] returns.
    pub fn asked_aspects(&self) -> Vec<Aspect> {
        self.requirements.asked_aspects(&self.ir)
    }

    /// Whether the architecture can change what [`compile`] returns.
    pub fn asks_architecture(&self) -> bool {
        self.requirements.asks_architecture(&self.ir)
    }
}
