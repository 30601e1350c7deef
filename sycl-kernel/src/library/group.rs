//! Items, work-groups and sub-groups.

use crate::{Group, Item, NdItem, Number, Operation, SubGroup};

#[sycl_macros::library]
mod group {
    #[kind(Item, inherent)]
    impl<const D: usize> Item<D> {
        pub fn linear_id(&self) -> usize {
            self.linear_id
        }

        pub fn id(&self) -> [usize; D] {
            self.id
        }

        pub fn range(&self) -> [usize; D] {
            self.range
        }
    }

    #[kind(NdItem, inherent)]
    impl<'a, const D: usize> NdItem<'a, D> {
        pub fn global_id(&self) -> [usize; D] {
            self.global.id
        }

        pub fn global_range(&self) -> [usize; D] {
            self.global.range
        }

        pub fn global_linear_id(&self) -> usize {
            self.global.linear_id
        }

        pub fn local_id(&self) -> [usize; D] {
            self.local.id
        }

        pub fn local_range(&self) -> [usize; D] {
            self.local.range
        }

        pub fn local_linear_id(&self) -> usize {
            self.local.linear_id
        }

        pub fn group_id(&self) -> [usize; D] {
            self.group.id
        }

        pub fn group_range(&self) -> [usize; D] {
            self.group.range
        }

        pub fn group_linear_id(&self) -> usize {
            self.group.linear_id
        }

        pub fn barrier(&self) {
            barrier();
        }

        pub fn group(&self) -> Group<'a> {
            Group {}
        }

        pub fn sub_group(&self) -> SubGroup<'a> {
            SubGroup {}
        }
    }

    #[kind(Group, inherent)]
    impl<'a> Group<'a> {
        pub fn size(&self) -> usize {
            position::group_size() as usize
        }

        pub fn local_linear_id(&self) -> usize {
            position::in_group() as usize
        }

        pub fn barrier(&self) {
            barrier();
        }

        pub fn broadcast<T: Number>(&self, value: T, from: usize) -> T {
            assert!(from < self.size(), "the work-item to broadcast from is outside the group");
            share(value);
            take_shared(from, value)
        }

        pub fn reduce<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            rounded(group_reduce(widened(value), operation), value)
        }

        pub fn inclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            let wide = widened(value);
            group_scan(wide, operation);
            rounded(take_shared(position::in_group(), wide), value)
        }

        pub fn exclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            let wide = widened(value);
            group_scan(wide, operation);
            let before = take_shared(position::in_group().saturating_sub(1_u32), wide);
            rounded(select(position::in_group() == 0, operation.identity(wide), before), value)
        }

        pub fn any(&self, condition: bool) -> bool {
            group_reduce(condition as u32, Maximum) == 1
        }

        pub fn all(&self, condition: bool) -> bool {
            group_reduce(condition as u32, Minimum) == 1
        }
    }

    #[kind(SubGroup, inherent)]
    impl<'a> SubGroup<'a> {
        pub fn size(&self) -> usize {
            if feature::sub_groups() { position::sub_group_size() as usize } else { 1_usize }
        }

        pub fn local_id(&self) -> usize {
            if feature::sub_groups() { position::in_sub_group() as usize } else { 0_usize }
        }

        pub fn id(&self) -> usize {
            if feature::sub_groups() {
                position::sub_group() as usize
            } else {
                position::in_group() as usize
            }
        }

        pub fn shuffle<T: Number>(&self, value: T, from: usize) -> T {
            assert!(from < self.size(), "the work-item to shuffle from is outside the sub-group");
            shuffle(value, from)
        }

        pub fn broadcast<T: Number>(&self, value: T, from: usize) -> T {
            self.shuffle(value, from)
        }

        pub fn shuffle_xor<T: Number>(&self, value: T, mask: usize) -> T {
            self.shuffle_if_inside(value, self.local_id() ^ mask)
        }

        pub fn shuffle_up<T: Number>(&self, value: T, distance: usize) -> T {
            self.shuffle_if_inside(value, self.local_id() - distance.min(self.size()))
        }

        pub fn shuffle_down<T: Number>(&self, value: T, distance: usize) -> T {
            self.shuffle_if_inside(value, self.local_id().saturating_add(distance))
        }

        pub fn reduce<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            shuffle(self.inclusive_scan(value, operation), self.size() - 1)
        }

        pub fn inclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            let (mut total, mut distance) = (widened(value), 1_usize);
            while distance < self.size() {
                let before = self.shuffle_up(total, distance);
                total = choose(self.local_id() < distance, total, operation.apply(before, total));
                distance *= 2;
            }
            rounded(total, value)
        }

        pub fn exclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            let before = self.shuffle_up(self.inclusive_scan(value, operation), 1_usize);
            choose(self.local_id() == 0, operation.identity(value), before)
        }

        pub fn any(&self, condition: bool) -> bool {
            if feature::sub_groups() { any_in_sub_group(condition) } else { condition }
        }

        pub fn all(&self, condition: bool) -> bool {
            !self.any(!condition)
        }

        fn shuffle_if_inside(&self, value: _, from: _) {
            shuffle(value, select(from < self.size(), from, self.local_id()))
        }
    }

    /// The `value` of work-item `from` in the sub-group. On a device without sub-groups, each work-item is a
    /// sub-group of its own.
    fn shuffle(value: _, from: _) {
        if feature::sub_groups() {
            let part = |shift| shuffle_u32((to_word(value) >> shift) as u32, from as u32) as u64;
            from_word(if bits_of(value) == 64 { part(32) << 32 | part(0) } else { part(0) }, value)
        } else {
            value
        }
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

    fn group_reduce(value: _, operation: _) {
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

    /// An inclusive scan over the group, which leaves each work-item's result in its scratch word.
    fn group_scan(value: _, operation: _) {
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
