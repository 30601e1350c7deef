//! `dyn` objects.
//!
//! A reference already knows each place that it may point at, and so each type that its object may
//! have. A virtual call is therefore a branch over those places, with one method inlined in each.

use std::rc::Rc;

use super::place::Outline;
use super::value::{Place, Val};
use super::{Elaborator, Outcome, Stop, reached};
use crate::front::syntax::{Identity, Layout, Parts, Twin, Type, set_name, trait_name};
use crate::ir::{Address, BinaryOp, Op, Scalar};

impl Elaborator {
    /// Every implementation of the method, in any set.
    pub(super) fn methods(&self, interface: Type, name: &str) -> Vec<(Identity, Twin)> {
        let all = self.implementations.iter().filter(|it| it.interface.id == interface.id);
        let methods = all.filter_map(|implementation| {
            let method = implementation.methods.iter().find(|method| method.name == name)?;
            Some((implementation.identity, method.twin))
        });
        methods.collect()
    }

    pub(super) fn call_virtual(
        &mut self,
        interface: Type,
        name: &str,
        object: &Place,
        arguments: &[Val],
    ) -> Outcome {
        let methods = self.methods(interface, name);
        // Nothing here tells an object that is a reference from a further reference to an object.
        if methods.iter().any(|method| method.0.is_forwarded) {
            return self.refuse(format!(
                "a kernel cannot make a virtual call to `{}`, which is also implemented for a \
                 reference: remove that impl, and let generic code take a `&T`",
                trait_name(interface)
            ));
        }
        let (collectives, mut branches) = (self.builder.collectives, 0);
        let result = reached(self.for_each_choice(object, &mut |this, object| {
            branches += 1;
            let (id, what) = match this.outline(object) {
                Outline::Unset => return this.fault("entered unreachable code"),
                Outline::Declared(it) if it.id.is_some() => (it.id, it.declaration.name),
                _ => {
                    return this.refuse(
                        "a virtual call can reach only a `#[device]` struct or enum: wrap the object in one",
                    );
                }
            };
            match methods.iter().find(|method| Some(method.0.this.id) == id) {
                Some(&(identity, twin)) if identity.is_in(&this.sets) => {
                    this.call_twin(twin, [&[Val::reference(object.clone())], arguments].concat())
                }
                other => {
                    let method = format!("{}::{name}", trait_name(interface));
                    this.outside_the_sets(&method, what, other.map(|method| method.0.set))
                }
            }
        }))?;
        if branches > 1 && self.builder.collectives > collectives {
            return self.refuse(format!(
                "the virtual call to `{}::{name}` contains a barrier or a group function, which \
                 work-items with different objects would not reach together: move it out of the method",
                trait_name(interface)
            ));
        }
        result.ok_or(Stop::Diverged)
    }

    /// The host would make such a call, so it cannot be left to a fault.
    fn outside_the_sets(&self, method: &str, ty: &str, set: Option<Type>) -> Outcome {
        let callers = self.frames.iter().filter(|frame| frame.instance.is_some());
        let chain = callers.map(|it| format!("`{}` ({}) -> ", it.function.body.name, it.source));
        let cure = match set {
            Some(set) => format!("Its impl is in {}: let the kernel name that too", set_name(set)),
            None => "Mark its impl `#[device(indirectly_callable)]`, and list the type in \
                     `instances(..)` if the impl is generic"
                .into(),
        };
        self.refuse(format!(
            "a virtual call may reach a `{ty}`, which has no implementation in the kernel's sets: \
             {}`{method}`. {cure}",
            String::from_iter(chain)
        ))
    }

    /// An element of a `&[&dyn Trait]`. A launch refuses objects of any other type than these.
    pub(super) fn layout_of_object(&self, object: Type) -> Rc<Layout> {
        let all = self.implementations.iter().filter(|it| it.identity.object.id == object.id);
        let in_sets = all.filter(|it| it.identity.is_in(&self.sets));
        let types = in_sets.filter_map(|it| Some((it.number, it.layout.clone()?)));
        Layout::of::<[u64; 2]>(Parts::Object(types.collect()))
    }

    pub(super) fn read_object(&mut self, address: Address, types: &[(usize, Rc<Layout>)]) -> Val {
        let [number, offset] = [0, 1].map(|word| {
            let index = self.builder.binary_with(BinaryOp::Add, address.index, word);
            self.builder.define(Scalar::U64, Op::Load(Address { index, ..address }))
        });
        let as_place = |(number, layout): &(usize, Rc<Layout>)| {
            let index = self.builder.binary_with(BinaryOp::Div, offset, layout.align);
            (*number, Place::Memory(Address { index, ..address }, layout.clone()))
        };
        let choices = Vec::from_iter(types.iter().map(as_place));
        Val::reference(match choices.is_empty() {
            true => Val::Unset.into(),
            false => Place::Choice(self.builder.convert(number, Scalar::U32), choices),
        })
    }
}
