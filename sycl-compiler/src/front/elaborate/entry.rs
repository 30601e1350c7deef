//! A kernel's entry point: the code around the user's function, which gives each work-item its ids and its
//! own elements, and finishes reductions.

use std::rc::Rc;

use sycl_abi::KernelInfo;
use sycl_abi::arguments::Argument;
use sycl_abi::plan::Variant;

use super::parameters::{Launch, Received, Reducer, Spacing};
use super::value::Val;
use super::{Elaborator, Outcome, reached};
use crate::front::syntax::{Declaration, Implementation, Layout, Twin, Type, standard};
use crate::ir::{self, BinaryOp, Comparison, Kernel, Position, Scalar, Sum, Value};

/// A parameter of a kernel's function.
pub enum Parameter {
    /// An `Item` or an `NdItem`, which the entry point makes.
    Item,
    /// A slice of references to this `dyn` type.
    Objects(Type),
    /// Any other parameter, for which `bind` takes an argument. The `layout` is that of the value or of an
    /// element.
    Bound {
        layout: Rc<Layout>,
        /// A reducer's operation.
        operation: Option<&'static Declaration>,
    },
}

/// All that `#[kernel]` tells the elaborator about a kernel.
pub struct Signature {
    pub info: KernelInfo,
    /// The function's parameters. All but the item are described in `info` too, in the same order.
    pub parameters: Vec<Parameter>,
    pub twin: Twin,
    pub fast_math: bool,
    /// The sets of impls that the kernel's virtual calls may go into.
    pub sets: Vec<Type>,
    /// Every `indirectly_callable` impl in the program, whatever its set.
    pub implementations: Rc<[Implementation]>,
}

impl Signature {
    pub(crate) fn empty_kernel(&self) -> Kernel {
        let mut kernel = Kernel::default();
        kernel.symbol = self.info.symbol();
        kernel.fast_math = self.fast_math;
        kernel.group_size = self.info.reqd_group_items();
        kernel.sub_group_size = self.info.reqd_sub_group_size();
        kernel
    }
}

impl Elaborator {
    /// The value that this work-item's reducer has accumulated. A sum of floats is kept in two variables,
    /// which are added here.
    fn combined(&mut self, reducer: &Reducer) -> Outcome {
        let Some(Sum { recent, total }) = reducer.sum else {
            let value = self.field(reducer.accumulator.clone().into(), "value")?;
            return self.read(&value);
        };
        let [total, recent] = [total, recent].map(|part| self.builder.get(part));
        Ok(self.builder.binary(BinaryOp::Add, total, recent).into())
    }

    fn product(&mut self, factors: &[Value]) -> Value {
        let one = self.builder.index(1);
        factors
            .iter()
            .fold(one, |product, &factor| self.builder.binary(BinaryOp::Mul, product, factor))
    }

    /// Splits a row-major linear id into one index for each axis. No extent is zero when the divisions run,
    /// since a launch over an empty range runs nothing.
    fn coordinates(&mut self, position: Value, extents: &[Value]) -> Vec<Value> {
        let (mut id, scalar) = (vec![position; extents.len()], self.builder.scalar_of(position));
        for axis in (1..extents.len()).rev() {
            let extent = self.builder.convert(extents[axis], scalar);
            id[axis - 1] = self.builder.binary(BinaryOp::Div, id[axis], extent);
            id[axis] = self.builder.binary(BinaryOp::Rem, id[axis], extent);
        }
        id.into_iter().map(|index| self.builder.convert(index, Scalar::U64)).collect()
    }

    fn item(&mut self, linear_id: Value, id: &[Value], extents: &[Value]) -> Outcome {
        let mut array =
            |values: &[Value]| self.array_of(values.iter().map(|&it| it.into()).collect());
        Ok(Val::standard(&standard::ITEM, vec![linear_id.into(), array(id)?, array(extents)?]))
    }

    /// Calls the user's function for the work-item at `id`.
    fn run_item(
        &mut self,
        launch: &Launch,
        item: Val,
        linear_id: Value,
        id: &[Value],
    ) -> Outcome<()> {
        self.builder.name(linear_id, "linear_id");
        let last = id.len() - 1;
        let mut row = self.builder.index(0);
        for (&extent, &index) in launch.extents.iter().zip(&id[..last]) {
            row = self.builder.multiply_add(row, extent, index);
        }
        let start = |builder: &mut ir::Builder, spacing: &Spacing, len: Option<Value>| match spacing
        {
            Spacing::Dense => {
                len.map_or(linear_id, |it| builder.binary(BinaryOp::Mul, linear_id, it))
            }
            Spacing::Pitch(pitch) => builder.multiply_add(row, *pitch, id[last]),
            Spacing::Strides(strides) => {
                let zero = builder.index(0);
                id.iter()
                    .zip(strides)
                    .fold(zero, |sum, (&at, &by)| builder.multiply_add(at, by, sum))
            }
        };
        let mut arguments = Vec::new();
        for received in &launch.received {
            arguments.push(match *received {
                Received::Item => item.clone(),
                Received::Shared(ref value) => value.clone(),
                Received::Element { ref first, ref spacing } => {
                    let index = start(&mut self.builder, spacing, None);
                    let element = self.offset(first, index);
                    self.borrow(element)?
                }
                Received::Row { ref first, len, ref spacing } => {
                    let start = start(&mut self.builder, spacing, Some(len));
                    Val::slice(self.offset(first, start), len)
                }
            });
        }
        self.call_twin(self.signature.twin, arguments).map(drop)
    }

    /// Emits the body of a kernel that has no `NdItem`: an `Items` statement, which a later pass maps to
    /// work-items.
    fn run_range(&mut self, launch: &Launch, groups: Option<Value>) -> Outcome<()> {
        let (linear_id, count) =
            (self.builder.kernel.new_value(Scalar::U64), self.product(&launch.extents));
        for received in &launch.received {
            if let Received::Element { first, spacing: Spacing::Dense } = received {
                self.set_len(first, count);
            }
        }
        let columns = launch.extents[launch.extents.len() - 1];
        let items = ir::Items { id: linear_id, count, columns, groups, body: Vec::new() };
        self.builder.begin(ir::Statement::Items(items));
        let id = self.coordinates(linear_id, &launch.extents);
        let item = self.item(linear_id, &id, &launch.extents)?;
        reached(self.run_item(launch, item, linear_id, &id))?;
        self.builder.end();
        Ok(())
    }

    /// Emits the body of a kernel that has an `NdItem`.
    fn run_groups(&mut self, launch: &Launch) -> Outcome<()> {
        let Launch { extents, group_extents, .. } = launch;
        let divide = |(&all, &each)| self.builder.binary(BinaryOp::Div, all, each);
        let counts = Vec::from_iter(extents.iter().zip(group_extents).map(divide));
        let (group, in_group) =
            (self.builder.position(Position::Group), self.builder.position(Position::InGroup));
        let count = self.product(&counts);
        let is_spare = self.builder.compare(Comparison::Ge, group, count);
        self.builder.when(is_spare, |builder| builder.diverge(ir::Statement::Return));
        // `passes/zeroing.rs` may add a barrier for the `Local`s, and the emitters declare their memory by this.
        self.builder.kernel.has_barrier |= !self.builder.kernel.locals.is_empty();

        let (&columns, earlier) = counts.split_last().expect("a range has an axis");
        let mut split = |op| (!earlier.is_empty()).then(|| self.builder.binary(op, group, columns));
        let (row, column) = (split(BinaryOp::Div), split(BinaryOp::Rem));
        let mut group_id = row.map_or(Vec::new(), |row| self.coordinates(row, earlier));
        group_id.push(column.unwrap_or(group));
        self.builder.kernel.group_ids = Some(ir::GroupIds { is_spare, row, column });
        self.builder.kernel.extents = extents.clone();
        let local_id = self.coordinates(in_group, group_extents);
        let (mut id, mut linear_id) = (Vec::new(), self.builder.index(0));
        for axis in 0..extents.len() {
            id.push(self.builder.multiply_add(group_id[axis], group_extents[axis], local_id[axis]));
            linear_id = self.builder.multiply_add(linear_id, extents[axis], id[axis]);
        }
        let in_group = self.builder.convert(in_group, Scalar::U64);
        let views = vec![
            self.item(linear_id, &id, extents)?,
            self.item(in_group, &local_id, group_extents)?,
            self.item(group, &group_id, &counts)?,
        ];
        self.run_item(launch, Val::standard(&standard::ND_ITEM, views), linear_id, &id)
    }

    /// Emits the whole entry point. A kernel with reducers is launched twice, so its entry point has two
    /// branches: one runs the function and stores each group's result, and the other combines those results.
    pub(super) fn entry(&mut self, variant: Variant) -> Outcome<()> {
        let launch = &self.receive(variant)?;
        let run = |this: &mut Self, groups| match this.signature.info.has_groups() {
            true => this.run_groups(launch),
            false => this.run_range(launch, groups),
        };
        if launch.reducers.is_empty() {
            return run(self, None);
        }
        let first = launch.own.memory();
        let [groups, is_combining] =
            [Argument::Groups, Argument::IsCombining].map(|it| launch.own.word(it));
        let mut partials = Vec::new();
        for number in 0..launch.reducers.len() {
            let start = self.builder.binary_with(BinaryOp::Mul, groups, number);
            partials.push(Val::slice(self.offset(&first, start), groups));
        }
        let reducers = || launch.reducers.iter().zip(partials.iter().cloned());
        let combine = |this: &mut Self| {
            for (reducer @ Reducer { accumulator, result, overwrites, .. }, partials) in reducers()
            {
                this.call_library("combine_partials", vec![accumulator.clone(), partials])?;
                let own = this.combined(reducer)?;
                let arguments =
                    vec![accumulator.clone(), own, result.clone(), (*overwrites).into()];
                this.call_library("finish_reduction", arguments)?;
            }
            Ok(Val::UNIT)
        };
        let compute = |this: &mut Self| {
            run(this, Some(groups))?;
            let group = this.builder.position(Position::Group);
            for (reducer, partials) in reducers() {
                let own = this.combined(reducer)?;
                let arguments = vec![reducer.accumulator.clone(), own, partials, group.into()];
                this.call_library("publish_reduction", arguments)?;
            }
            Ok(Val::UNIT)
        };
        let is_combining = self.builder.convert(is_combining, Scalar::Bool);
        reached(self.branch(is_combining, combine, compute)).map(drop)
    }
}
