//! The passes, which take a kernel from the elaborator's form to one that an emitter can print. Unstable.
//!
//! Some make it faster, some make it safe where a driver's behaviour is undefined, and some avoid a driver's
//! bugs. A few files change nothing: `calls` and `aspects` refuse kernels, and `outputs` informs launches.
//!
//! Every pass keeps these rules:
//!
//! - It takes valid IR and leaves valid IR, as [`crate::ir`] defines that.
//! - It keeps the kernel's results, and which fault a work-item reports first.
//! - It adds no fault site and moves no parameter, since a launch reads those from the kernel as it was
//!   before the passes for its device.
//! - Its output depends only on its input, and never on the order of a hash table, because a stored image is
//!   matched to its kernel by a hash of the generated code.
//!
//! To add a pass, write a function that takes `&mut Kernel` in a file of its own. `ir::rewrite` replaces
//! statements, and `Kernel::rebuild` lends a builder to make new ones; `hiding.rs` is a short example of
//! both. Give the pass its place in `pipeline.rs`, and test it in `tests/compiler/passes`.

mod answer;
mod aspects;
mod calls;
mod carry;
mod checks;
mod coarsening;
mod converge;
mod dead_code;
mod divergence;
mod dot_products;
mod duplicate;
mod facts;
mod functions;
mod grid;
mod group_loops;
mod hiding;
mod hoisting;
mod intel_cpu;
mod joins;
mod merging;
mod narrowing;
mod one_barrier;
mod outputs;
mod overlap;
mod shape;
mod simplify;
mod staging;
mod sums;
mod trip_counts;
mod work_mapping;
mod zeroing;

pub use crate::analysis::Input;
pub use answer::{WARP_SIZE, with_answers, with_features};
pub use aspects::{Requirements, Unmet};
pub use calls::check_calls;
pub use checks::gather_checks;
pub use converge::lower_faults;
pub use dead_code::eliminate_dead_code;
pub(crate) use divergence::declare_divergence_faults;
pub use divergence::{PARTIAL_GROUP, guard_collectives};
pub use dot_products::form_dot_products;
pub use facts::{Facts, Interests, Questions, assume_general_facts};
pub use functions::{choose_functions, inlined_depth, link_functions, lower_functions};
pub use grid::use_exact_grid;
pub use group_loops::{Unsplittable, loop_over_groups, loop_over_range};
pub use hiding::hide_operands;
pub use hoisting::hoist_checks;
pub use intel_cpu::{has_many_barriers, suit_intels_vectoriser};
pub use joins::merge_joins;
pub use merging::merge_accesses;
pub use narrowing::narrow_integers;
pub use one_barrier::merge_barriers;
pub use outputs::{is_repeatable, pure_outputs};
pub use overlap::overlap_loads;
pub use shape::{fix_shape, fold_group_size, layout_words};
pub use simplify::{simplify, unroll_loops};
pub use staging::{arrays_to_stage, stage_arrays};
pub use sums::compensate_sums;
pub use trip_counts::hide_trip_counts;
pub use work_mapping::{WorkMapping, has_light_rows, map_work_items, plan_work_mapping};
pub use zeroing::zero_locals;
