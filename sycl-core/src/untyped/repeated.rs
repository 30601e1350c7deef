//! The checks that an untyped launch still needs if it is [like an earlier one](Queue::launch_again_with).
//!
//! They pass only what is plainly right. All else is left to `launch.rs`, which decides, and explains a refusal.

use std::borrow::Cow;

use arrayvec::ArrayVec;
use sycl_abi::ParamKind;
use sycl_abi::arguments::MAX_PARAMS;

use super::element::TypeCode;
use super::launch::{Argument, Given};
use super::parts::Part;
use crate::backend::{Address, Result};
use crate::command::{MemoryArgument, Queue, Submitted};
use crate::order::{Access, Event};

impl Queue {
    /// There is one of the `arguments` for each parameter, and `types` has their elements' types.
    #[inline(always)]
    pub(super) fn launch_untyped_again<'a>(
        &self,
        launch: &Submitted<'_>,
        mut types: impl Iterator<Item = TypeCode>,
        mut arguments: impl Iterator<Item = Result<Argument<'a>>>,
    ) -> Option<Result<Option<Event>>> {
        self.launch_again_with(
            launch,
            #[inline(always)]
            |parameters, new| {
                let mut used = ArrayVec::<(usize, usize, Access), MAX_PARAMS>::new();
                for (parameter, param) in parameters.iter().zip(launch.entry.info().params()) {
                    let (Some(Ok(ref argument)), wanted) = (arguments.next(), types.next()?) else {
                        return None;
                    };
                    let Argument { len, element_size, element_type, is_read_only, .. } = *argument;
                    if element_size != param.element_size()
                        || argument.overwrites
                        || !element_type.suits(wanted, None)
                    {
                        return None;
                    }
                    let memory = match (&argument.given, param.kind()) {
                        (Given::Value(bytes), ParamKind::Value) if len == 1 => {
                            new.set_value(parameter, bytes);
                            continue;
                        }
                        (Given::Local, ParamKind::Local) if len == parameter.len => continue,
                        (_, ParamKind::Value | ParamKind::Local) => return None,
                        (&Given::Pointer(memory), _) => MemoryArgument::borrowed(
                            self.backend(),
                            Address { memory, offset: 0 },
                            len,
                        ),
                        (&Given::Buffer(Part(Cow::Borrowed(region))), _) => {
                            MemoryArgument::of_region(region, len)
                        }
                        _ => return None,
                    };
                    let (start, access) = (new.set_memory(parameter, &memory)?, parameter.access);
                    let end = start.checked_add(len * element_size)?;
                    let clashes = |it: &(usize, usize, Access)| {
                        it.2.max(access) == Access::Write && start < it.1 && it.0 < end
                    };
                    if start == 0
                        || start & (param.element_align() - 1) != 0
                        || is_read_only && access == Access::Write
                        || used.iter().any(clashes)
                    {
                        return None;
                    }
                    used.push((start, end, access));
                }
                Some(())
            },
        )
    }
}
