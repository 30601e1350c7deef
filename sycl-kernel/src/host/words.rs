//! Reads a launch's words back. A word is 64 bits of the launch's arguments. On the host they are laid out for the
//! kernel's pitched variant, or for its strided one.

use std::{array, ptr};

use bytemuck::Pod;
use sycl_abi::arguments::{Argument, Arguments, AxisWords, ValueWords, Word};
use sycl_abi::layout::MAX_DIMENSIONS;
use sycl_abi::plan::Variant;
use sycl_abi::{KernelInfo, ParamKind};

use super::Axes;
use crate::entry::Kernel;
use crate::nd::Strided;
use crate::param::ParamList;

/// A launch's words as a host loop needs them.
pub(super) struct Unpacked<'a, P: ParamList> {
    pub state: P::State,
    /// The arguments of the launch as a whole.
    pub launch: ArgumentWords<'a>,
    pub range: Axes<usize>,
}

/// Where a kernel's words are.
#[derive(Clone, Copy)]
pub(super) struct WordLayout {
    /// The number of the parameters' words and the launch's own arguments, in the pitched and the strided variant.
    variants: [(usize, Arguments); 2],
    takes_views: bool,
    /// How many strides own elements have in the strided variant.
    axes: usize,
}

impl WordLayout {
    pub const fn of<K: Kernel>() -> Self {
        const fn of_variant(info: &KernelInfo, variant: Variant) -> (usize, Arguments) {
            (info.param_words(variant), Arguments::of_launch(info, variant))
        }
        let variants =
            [of_variant(&K::INFO, Variant::PITCHED), of_variant(&K::INFO, Variant::STRIDED)];
        Self { variants, takes_views: takes_views::<K>(), axes: K::INFO.axes(Variant::STRIDED) }
    }

    /// A reader of the parameters' words, and the launch's own words.
    #[inline]
    fn split<'a>(
        &self,
        words: &'a [Word],
        variant: Variant,
    ) -> (WordReader<'a>, ArgumentWords<'a>) {
        let is_strided = self.takes_views && variant.is_strided();
        let (count, arguments) = self.variants[usize::from(is_strided)];
        let launch = ArgumentWords { arguments, words: &words[count..count + arguments.words()] };
        let [planes, rows, columns] = launch.extents(Argument::EXTENTS);
        let range = [launch.extent(Argument::Volumes), planes, rows, columns];
        (WordReader { words: &words[..count], is_strided, axes: self.axes, range }, launch)
    }

    /// Kernels with the same parameters share this code, and no loop has a copy of it.
    #[inline(never)]
    pub fn unpack<'a, P: ParamList>(&self, words: &'a [Word], variant: Variant) -> Unpacked<'a, P> {
        let (mut reader, launch) = self.split(words, variant);
        Unpacked { range: reader.range, state: P::unpack(&mut reader), launch }
    }
}

pub(super) const fn takes_views<K: Kernel>() -> bool {
    let mut rest = K::INFO.params();
    while let [param, others @ ..] = rest {
        if param.kind().takes_views() {
            return true;
        }
        rest = others;
    }
    false
}

/// The words of the parameters that are still to be read.
pub struct WordReader<'a> {
    words: &'a [Word],
    is_strided: bool,
    /// How many strides own elements have in the strided variant.
    axes: usize,
    range: Axes<usize>,
}

impl<'a> WordReader<'a> {
    #[inline]
    fn next(&mut self, count: usize) -> &'a [Word] {
        self.words.split_off(..count).expect("a launch has words for every parameter")
    }

    #[inline]
    pub(crate) fn take(&mut self, arguments: Arguments) -> ArgumentWords<'a> {
        ArgumentWords { arguments, words: self.next(arguments.words()) }
    }

    #[inline(always)]
    pub(crate) fn value<T: Pod>(&mut self) -> T {
        let (mut value, words) = (T::zeroed(), self.next(ValueWords::of(size_of::<T>()).count));
        for (chunk, word) in bytemuck::bytes_of_mut(&mut value).chunks_mut(8).zip(words) {
            chunk.copy_from_slice(&word.bits.to_le_bytes()[..chunk.len()]);
        }
        value
    }

    /// The strides that follow the arguments of own elements or rows in the strided variant.
    #[inline(always)]
    fn own_strides(&mut self) -> Axes<isize> {
        let (lacking, words) = (MAX_DIMENSIONS - self.axes, self.next(self.axes));
        let stride =
            |axis: usize| if axis < lacking { 0 } else { words[axis - lacking].bits as isize };
        [stride(0), stride(1), stride(2), stride(3)]
    }

    /// The strides in a range whose rows are `pitch` apart, and whose columns are `step` apart.
    #[inline(always)]
    fn pitched(&self, pitch: usize, step: usize) -> Axes<isize> {
        let plane = if self.axes == 3 { pitch.wrapping_mul(self.range[2]) } else { 0 };
        [0, plane as isize, if self.axes > 1 { pitch as isize } else { 0 }, step as isize]
    }

    /// The first element of a `&T` or a `&mut T`, and its strides.
    #[inline(always)]
    pub(crate) fn own_elements<T>(&mut self) -> (*mut T, Axes<isize>) {
        if self.is_strided {
            let own =
                self.take(const { Arguments::of_param(ParamKind::Element, Variant::STRIDED) });
            return (own.first(), self.own_strides());
        }
        let own = self.take(const { Arguments::of_param(ParamKind::Element, Variant::PITCHED) });
        (own.first(), self.pitched(own.get(Argument::Pitch), 1))
    }

    /// The first element of a `&mut [T]`, the length of a row, and the strides between rows.
    #[inline(always)]
    pub(crate) fn own_rows<T>(&mut self) -> (*mut T, usize, Axes<isize>) {
        let own = self.take(const { Arguments::of_param(ParamKind::Row, Variant::PITCHED) });
        let len = own.get(Argument::Len);
        let strides = match self.is_strided {
            true => self.own_strides(),
            false => self.pitched(len.wrapping_mul(self.range[3]), len),
        };
        (own.first(), len, strides)
    }

    /// An `NdSlice` or an `NdScatter`.
    #[inline(always)]
    pub(crate) fn array<T, const D: usize>(&mut self) -> Strided<T, D> {
        let own = self.take(const { Arguments::of_param(ParamKind::NdSlice, Variant::PITCHED) });
        let variant = if self.is_strided { Variant::STRIDED } else { Variant::PITCHED };
        let words = self.next(AxisWords::of_array(D, variant).count());
        Strided {
            first: own.first(),
            extents: array::from_fn(|axis| words[axis].bits as usize),
            strides: array::from_fn(|axis| words.get(D + axis).map_or(1, |it| it.bits as isize)),
        }
    }
}

/// The words of one parameter, or of the launch as a whole, which can be looked up by [`Argument`].
pub struct ArgumentWords<'a> {
    arguments: Arguments,
    words: &'a [Word],
}

impl ArgumentWords<'_> {
    #[inline]
    pub(crate) fn get(&self, argument: Argument) -> usize {
        self.words[self.arguments.position(argument)].bits as usize
    }

    /// The argument as a pointer. An empty buffer has the address 0, which becomes a dangling pointer, because even
    /// an empty slice must not be null.
    #[inline(always)]
    pub(super) fn pointer<T>(&self, argument: Argument) -> *mut T {
        match self.get(argument) {
            0 => ptr::dangling_mut(),
            address => ptr::with_exposed_provenance_mut(address),
        }
    }

    /// A parameter's first element.
    #[inline(always)]
    pub(crate) fn first<T>(&self) -> *mut T {
        self.pointer::<T>(Argument::Memory).wrapping_byte_add(self.get(Argument::Offset))
    }

    /// An axis that the launch lacks has the extent 1.
    #[inline(always)]
    fn extent(&self, axis: Argument) -> usize {
        if self.arguments.contains(axis) { self.get(axis) } else { 1 }
    }

    #[inline(always)]
    pub(super) fn extents(&self, [a, b, c]: [Argument; 3]) -> [usize; 3] {
        [self.extent(a), self.extent(b), self.extent(c)]
    }
}
