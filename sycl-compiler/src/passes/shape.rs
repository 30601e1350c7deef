//! Makes constants of a launch's *shape*: the extents of its groups, where its `Local`s lie, and which strides of
//! its views are 0 or 1.

use std::borrow::Cow;
use std::collections::HashMap;

use super::with_answers;
use crate::ir::{Kernel, Op, Parameter, Position, Scalar, walk_mut};

/// Replaces each parameter of the shape by its word in `arguments`, and returns the numbers of those words.
pub fn fix_shape(kernel: &mut Kernel, arguments: &[u64]) -> Vec<usize> {
    let locals = kernel.locals.iter().flat_map(|it| [it.start, it.len]);
    let shape = Vec::from_iter(kernel.group_extents.iter().copied().chain(locals));
    let (mut constants, mut numbers) = (HashMap::new(), Vec::new());
    for (number, parameter) in kernel.parameters.clone().into_iter().enumerate() {
        if let Parameter::Value(value) = parameter
            && (shape.contains(&value)
                || kernel.layout_words.contains(&value) && arguments[number] <= 1)
        {
            constants.insert(value, kernel.constant(Scalar::U64, arguments[number]));
            numbers.push(number);
        }
    }
    let fix = |value: &mut _| *value = *constants.get(value).unwrap_or(value);
    walk_mut(&mut kernel.body, &mut |statement| statement.operands_mut().into_iter().for_each(fix));
    kernel.locals.iter_mut().flat_map(|it| [&mut it.start, &mut it.len]).for_each(fix);
    kernel.group_extents.iter_mut().for_each(fix);
    if !kernel.group_extents.is_empty() {
        kernel.group_size =
            kernel.group_extents.iter().map(|&it| Some(kernel.known_bits(it)? as usize)).product();
    }
    numbers
}

/// The numbers of the words that are part of the shape only if they are 0 or 1.
pub fn layout_words(kernel: &Kernel) -> impl Iterator<Item = usize> {
    let is_one =
        |it: &Parameter| matches!(it, Parameter::Value(it) if kernel.layout_words.contains(it));
    (0..kernel.parameters.len()).filter(move |&number| is_one(&kernel.parameters[number]))
}

/// Makes a constant of the group's size, if the kernel has just one.
pub fn fold_group_size(kernel: &mut Kernel) {
    let size = kernel.group_size.map(|it| it as u64);
    let answer = |op: &Op| size.filter(|_| matches!(op, Op::Position(Position::GroupSize)));
    if let Cow::Owned(folded) = with_answers(kernel, &answer) {
        *kernel = folded;
    }
}
