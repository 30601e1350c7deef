//! `dyn` objects.
//!
//! A reference already knows each place that it may point at, and so each type that its object may
//! have. A virtual call is therefore a branch over those places, with one method inlined in each.

use std::rc::Rc;

use super::place::TypeKind;
use super::value::{Place, Val};
use super::{Elaborator, Outcome, Stop, reached};
use crate::front::syntax::{Identity, Layout, Parts, Twin, Type, set_name, trait_name};
use crate::ir::{Address, BinaryOp, Op, Scalar};

impl Elaborator {
    /// Every implementation of the method, in any set.
    pub(super) fn methods(&self, interface: Type, name: &str) -> Vec<(Identity, Twin)> {
        let all =
            self.signature.implementations.iter().filter(|it| it.interface.id == interface.id);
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
        // If `&T` implements the trait too, the object may itself be a reference. The elaborator cannot tell
        // such an object from a `T` behind one more reference, so it could choose the wrong impl.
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
            let (id, what) = match this.type_kind(object) {
                TypeKind::Unset => return this.unreachable(),
                TypeKind::Declared(it) if it.id.is_some() => (it.id, it.declaration.name),
                _ => {
                    return this.refuse(
                        "a virtual call can reach only a `#[device]` struct or enum: wrap the object in one",
                    );
                }
            };
            match methods.iter().find(|method| Some(method.0.this.id) == id) {
                Some(&(identity, twin)) if identity.is_in(&this.signature.sets) => {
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

    /// Refuses a virtual call that may reach a type whose impl is in none of the kernel's sets. A fault at
    /// run time would not do, since the native CPU would make the call and so differ from other devices.
    fn outside_the_sets(&self, method: &str, ty: &str, set: Option<Type>) -> Outcome {
        let cure = match set {
            Some(set) => format!("Its impl is in {}: let the kernel name that too", set_name(set)),
            None => "Mark its impl `#[device(indirectly_callable)]`, and list the type in \
                     `instances(..)` if the impl is generic"
                .into(),
        };
        self.refuse(format!(
            "a virtual call may reach a `{ty}`, which has no implementation in the kernel's sets: \
             {}`{method}`. {cure}",
            self.call_chain(0)
        ))
    }

    /// The layout of an element of a `&[&dyn Trait]` parameter, which lists the types that have an impl in the
    /// kernel's sets. A launch refuses objects of any other type.
    pub(super) fn layout_of_object(&self, object: Type) -> Rc<Layout> {
        let all =
            self.signature.implementations.iter().filter(|it| it.identity.object.id == object.id);
        let in_sets = all.filter(|it| it.identity.is_in(&self.signature.sets));
        let types = in_sets.filter_map(|it| Some((it.number, it.layout.clone()?)));
        Layout::of::<[u64; 2]>(Parts::Object(types.collect()))
    }

    /// Loads the `&dyn` at `address`, as a reference that has one choice of place for each of the `types`.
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
