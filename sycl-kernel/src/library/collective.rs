//! Reductions and scans over a sub-group or a group, of integers, `f32`s and `f64`s.
//!
//! On a GPU with sub-groups, a group's algorithm takes one barrier. Each sub-group combines its own values by
//! shuffles, and leaves its total in the next half of the scratch memory. After the barrier every work-item
//! combines those totals by itself. All do so in the same order, and so get the same bits.
//!
//! Any other device works on a tree in the scratch memory, with a barrier at each level and one at the end. But
//! a group that runs as loops scans in order. The native CPU's fibers combine in the same ways, and so get the same bits.

#[sycl_macros::library]
mod collective {
    fn group_reduce(value: _, operation: _) {
        if feature::sub_group_algorithms() {
            let (id, size) = place_in_sub_group();
            let total = if has_native_reduction(value, operation) {
                reduce_natively(value, operation)
            } else {
                reduce_into_first(value, operation, id, size)
            };
            combine_totals(share_total(total, id == 0), operation, value)
        } else {
            tree_reduce(value, operation)
        }
    }

    fn group_any(condition: _) {
        let any = if feature::ballot() {
            let own = (exchange::ballot(condition) != 0) as u32;
            combine_totals(share_total(own, place_in_sub_group().0 == 0), BitOr, own)
        } else {
            group_reduce(condition as u32, BitOr)
        };
        any != 0
    }

    /// A work-item's exclusive result has the same bits as the inclusive result of the one before it.
    fn group_scan(value: _, operation: _, is_inclusive: _) {
        let own = position::in_group();
        let result = if feature::sub_group_algorithms() {
            let (id, size) = place_in_sub_group();
            let mut inside = sub_group_scan(value, operation, id);
            let total = inside;
            if !is_inclusive {
                inside = map_words(total, |word| exchange::shuffle_up(word, 1_u32));
            }
            let half = share_total(total, id == size - 1);
            let sub_group = own / position::sub_group_width();
            let (mut before, mut index) = (shared_total(half, 0_u32, value), 1_u32);
            #[unroll(8)]
            while index + 1 < sub_group_count() {
                let with_next = operation.apply(before, shared_total(half, index, value));
                before = select(index < sub_group, with_next, before);
                index += 1;
            }
            let both = select(is_inclusive | (id > 0), operation.apply(before, inside), before);
            select(sub_group == 0, inside, both)
        } else {
            if feature::serial_scan() {
                serial_scan(value, operation);
            } else {
                tree_scan(value, operation);
            }
            take_shared(if is_inclusive { own } else { own.saturating_sub(1_u32) }, value)
        };
        select(is_inclusive | (own > 0), result, operation.identity(value))
    }

    /// The work-item's id in its sub-group, and that sub-group's size. They follow from the group's size, so they
    /// fold where that is known, and they do not mark the kernel as one whose results depend on sub-groups.
    fn place_in_sub_group() {
        let (own, width) = (position::in_group(), position::sub_group_width());
        let rest = position::group_size() - own / width * width;
        (own % width, select(has_whole_sub_groups(), width, rest.min(width)))
    }

    fn has_whole_sub_groups() {
        position::group_size() % position::sub_group_width() == 0
    }

    fn sub_group_count() {
        (position::group_size() + position::sub_group_width() - 1) / position::sub_group_width()
    }

    fn has_native_reduction(value: _, operation: _) {
        let is_known = (bits_of(value) <= 32) & !is_a(operation, "Multiplies");
        is_known && feature::sub_group_reductions() & has_whole_sub_groups()
    }

    /// The values of a sub-group, combined by the device's own reduction, which works on 32 bits.
    fn reduce_natively(value: _, operation: _) {
        let word = if is_a(value, "Float") {
            value
        } else if is_signed(value) {
            value as i32
        } else {
            value as u32
        };
        let total = if is_a(operation, "Plus") {
            exchange::reduce_add(word)
        } else if is_a(operation, "Minimum") {
            exchange::reduce_min(word)
        } else if is_a(operation, "Maximum") {
            exchange::reduce_max(word)
        } else if is_a(operation, "BitAnd") {
            exchange::reduce_and(word)
        } else if is_a(operation, "BitOr") {
            exchange::reduce_or(word)
        } else {
            exchange::reduce_xor(word)
        };
        like(total, value)
    }

    /// Combines the values of a sub-group of this `size`. Only the work-item whose `id` is zero gets the total.
    fn reduce_into_first(value: _, operation: _, id: _, size: _) {
        let (mut total, mut distance) = (value, 1_u32);
        while distance < position::sub_group_width() {
            let after = map_words(total, |word| exchange::shuffle_down(word, distance));
            total = select(id + distance < size, operation.apply(total, after), total);
            distance *= 2;
        }
        total
    }

    /// An inclusive scan over the sub-group, in which this work-item has the `id`.
    fn sub_group_scan(value: _, operation: _, id: _) {
        let (mut total, mut distance) = (value, 1_u32);
        while distance < position::sub_group_width() {
            let before = map_words(total, |word| exchange::shuffle_up(word, distance));
            total = select(id < distance, total, operation.apply(before, total));
            distance *= 2;
        }
        total
    }

    /// Shares the `total` of each sub-group's holder with the group, and returns the half of the scratch memory that
    /// has the totals. A half has room for two words from each sub-group, since a GPU's have eight work-items or more.
    fn share_total(total: _, is_holder: _) {
        let (half, sub_group) =
            (next_scratch_half(), position::in_group() / position::sub_group_width());
        if is_holder {
            let (word, first) = (to_word(total), half + sub_group * ((bits_of(total) + 31) / 32));
            store_shared(first, word as u32);
            if bits_of(total) == 64 {
                store_shared(first + 1, (word >> 32) as u32);
            }
        }
        barrier();
        half
    }

    /// The index is a `usize`, so that a driver's compiler sees that it cannot wrap, and merges neighbouring loads.
    fn shared_total(half: _, sub_group: _, like: _) {
        if bits_of(like) == 64 {
            let part = |index| load_shared(half as usize + 2 * sub_group as usize + index) as u64;
            from_word(part(0_usize) | part(1_usize) << 32, like)
        } else {
            from_word(load_shared(half as usize + sub_group as usize), like)
        }
    }

    /// Combines the totals of all sub-groups. It takes them four at a time, which is one load, and loses fewer digits.
    fn combine_totals(half: _, operation: _, like: _) {
        let count = sub_group_count();
        let one = |index| shared_total(half, index, like);
        let two = |index| operation.apply(one(index), one(index + 1));
        let four = |index| operation.apply(two(index), two(index + 2));
        // The first four are not taken under a branch, since the assembler would load them even if there are fewer.
        let (mut total, mut index) = (one(0_u32), 0_u32);
        // Where the group's size is unknown, NVRTC would unroll this 16 times.
        #[unroll(4)]
        while index + 4 <= count {
            let next = four(index);
            total = select(index == 0, next, operation.apply(total, next));
            index += 4;
        }
        index = index.max(1_u32);
        if index + 2 <= count {
            total = operation.apply(total, two(index));
            index += 2;
        }
        if index < count {
            total = operation.apply(total, one(index));
        }
        total
    }

    /// Puts `value` in this work-item's scratch word, and waits until the whole group has done so.
    fn share(value: _) {
        *scratch(position::in_group()) = to_word(value);
        barrier();
    }

    fn shared(item: _, like: _) {
        from_word(load_scratch(item), like)
    }

    /// Reads the value that work-item `item` shared, as the type of `like`. The barrier after that lets the
    /// next group algorithm reuse the scratch memory.
    fn take_shared(item: _, like: _) {
        let value = shared(item, like);
        barrier();
        value
    }

    fn tree_reduce(value: _, operation: _) {
        share(value);
        let (own, mut active) = (position::in_group(), position::group_size());
        loop {
            let half = (active + 1) >> 1;
            if own + half < active {
                *scratch(own) =
                    to_word(operation.apply(shared(own, value), shared(own + half, value)));
            }
            barrier();
            active = half;
            if active == 1 {
                break;
            }
        }
        take_shared(0, value)
    }

    /// As `tree_scan`, in the order and with the compensation of `Running::pass_along`.
    fn serial_scan(value: _, operation: _) {
        share(value);
        if position::in_group() == 0 {
            let (mut total, mut excess, mut index) = (shared(0_u32, value), like(0, value), 1_u32);
            while index < position::group_size() {
                let (before, next) = (total, shared(index, value));
                total = operation.apply(before, next);
                let mut result = total;
                if is_a(value, "Float") & is_a(operation, "Plus") {
                    let moved = total - before;
                    let lost = (before - (total - moved)) + (next - moved);
                    excess -= select(lost.is_finite(), lost, like(0, value));
                    result -= excess;
                }
                *scratch(index) = to_word(result);
                index += 1;
            }
        }
        barrier();
    }

    /// An inclusive scan over the group, which leaves each work-item's result in its scratch word.
    fn tree_scan(value: _, operation: _) {
        share(value);
        let (own, mut total, mut distance) = (position::in_group(), value, 1_u32);
        loop {
            if own >= distance {
                total = operation.apply(shared(own - distance, value), total);
            }
            barrier();
            share(total);
            distance *= 2;
            if distance >= position::group_size() {
                break;
            }
        }
    }
}
