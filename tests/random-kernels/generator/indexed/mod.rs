//! Kernels that try the range analysis, and the passes that rely on it. They compute indices in many ways, and
//! hash what they load into `sum`.
//!
//! With *tame* arguments most of them do not fault: `n` is 1 to 8, `m` and `u` are 0 to 8, `s` and `d` are -4 to
//! 4, and there are at most 48 work-items, of which 16 make a group. No two work-items race, whatever the arguments.

mod locals;
mod numbers;
mod slices;
mod statements;

use numbers::Number;

use crate::random::Random;

const PARAMETERS: &str = "n: usize, m: usize, u: u32, s: i32, d: isize, table: [u32; 16], bytes: &[u8], \
    signed: &[i8], halves: &[u16], floats: &[f32], quads: &[[u16; 4]], spread: Scatter<u32>, \
    counters: &[Atomic<u32>], row: &mut [u16], triple: &mut [u8; 3], own: &u32, out: &mut u32";

const ARGUMENTS: &str = "n as usize, m as usize, u as u32, s as i32, d as isize, indexed::TABLE, &it.bytes, \
    &it.signed, &it.halves, &it.floats, &it.quads, &mut it.spread, &mut it.counters, &mut it.row";

struct Generator {
    random: Random,
    /// The `usize`s that are in scope.
    numbers: Vec<Number>,
    /// How many names have been made.
    names: usize,
    /// The first of the work-item's four own elements of `spread`.
    own_part: String,
    is_in_a_loop: bool,
    /// Whether a barrier is still to come, so that no work-item may return.
    has_to_wait: bool,
    /// Whether the `Local`s may be read, since no work-item writes them now.
    may_read_locals: bool,
}

/// A module with the `kernel`, and a function `launch` for it.
pub fn module(seed: u64) -> String {
    let mut random = Random::new(!seed);
    let (dimensions, has_groups) = (1 + random.below(3), seed % 3 == 2);
    let start = random.pick(&["", " + m", " + u as usize * 4"]);
    let mut generator = Generator {
        random,
        numbers: Vec::new(),
        names: 0,
        own_part: format!("id * 4{start}"),
        is_in_a_loop: false,
        has_to_wait: false,
        may_read_locals: false,
    };
    let ids = generator.ids(dimensions, has_groups);
    let body = match seed % 6 {
        _ if has_groups => generator.phases(),
        0 => generator.streaming(),
        _ => generator.statements(2) + &generator.statements(2),
    };
    let required = ["8", "2, 4", "2, 1, 4"][dimensions - 1];
    let attribute = match has_groups && generator.one_in(3) {
        true => format!("#[kernel(reqd_work_group_size({required}))]"),
        false => "#[kernel]".into(),
    };
    let (item, locals) = match has_groups {
        true => ("NdItem", ", tile: Local<u32>, small: Local<u16>"),
        false => ("Item", ""),
    };
    format!(
        "pub mod indexed_{seed} {{\nuse super::*;\n{attribute}\n\
         pub fn kernel(item: {item}<{dimensions}>, {PARAMETERS}{locals}) {{\n\
         {ids}let mut sum = *own;\n{body}*out = sum;\n}}\n{}}}\n",
        launch(dimensions, has_groups)
    )
}

fn launch(dimensions: usize, has_groups: bool) -> String {
    let extents = |of| format!("<[usize; {dimensions}]>::try_from(&trial.{of}[..]).unwrap()");
    let (range, locals) = match has_groups {
        true => (
            format!("NdRange::new({}, {})", extents("extents"), extents("group")),
            ", sycl::local(trial.locals[0]), sycl::local(trial.locals[1])",
        ),
        false => (extents("extents"), ""),
    };
    let with = |own: &str| {
        format!("queue.parallel_for({range}, kernel::bind({ARGUMENTS}, {own}{locals}))")
    };
    let views = "it.triple.view_mut(pitch, .., ..trial.extents[1])?, \
        it.own.view(pitch, .., ..trial.extents[1])?, it.out.view_mut(pitch, .., ..trial.extents[1])?";
    let pitched = match dimensions {
        2 => format!("if let Some(pitch) = trial.pitch {{ return {}; }}\n", with(views)),
        _ => String::new(),
    };
    format!(
        "pub fn launch(queue: &Queue, trial: &indexed::Trial, mut it: indexed::Slices) -> sycl::Result<Event> {{\n\
         let [n, m, u, s, d] = trial.numbers;\n{pitched}{}\n}}\n",
        with("&mut it.triple, &it.own, &mut it.out")
    )
}

impl Generator {
    fn one_in(&mut self, chances: usize) -> bool {
        self.random.below(chances) == 0
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("x{}", self.names)
    }

    /// Declares the work-item's ids, and brings them and the parameters into scope.
    fn ids(&mut self, dimensions: usize, has_groups: bool) -> String {
        let prefix = if has_groups { "global_" } else { "" };
        let mut ids = vec![("id".to_owned(), format!("{prefix}linear_id()"), 47)];
        for axis in 0..dimensions {
            let most = if dimensions == 1 { 47 } else { 11 };
            ids.push((format!("at{axis}"), format!("{prefix}id()[{axis}]"), most));
        }
        ids.push(("width".into(), format!("{prefix}range()[{}]", dimensions - 1), 48));
        if has_groups {
            ids.extend([
                ("lane".into(), "local_linear_id()".into(), 15),
                ("column".into(), format!("local_id()[{}]", dimensions - 1), 15),
                ("group".into(), "group_linear_id()".into(), 47),
                ("size".into(), "group().size()".into(), 16),
            ]);
        }
        let parameters = ["n", "m", "(u as usize)", "((s + 4) as usize)", "((d + 4) as usize)"];
        self.numbers.extend(parameters.map(|it| Number::new(it, 8)));
        self.numbers.extend(ids.iter().map(|(name, _, most)| Number::new(name, *most)));
        String::from_iter(ids.iter().map(|(name, call, _)| format!("let {name} = item.{call};\n")))
    }
}
