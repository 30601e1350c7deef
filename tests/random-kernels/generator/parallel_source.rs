//! A parallel kernel's tree as Rust.

use crate::parallel::generate::program;
use crate::parallel::tree::{
    Array, Collective, Condition, Expression, Jump, Operator, Program, Range, Scope, Statement,
};

/// A module with the `kernel`, and a function `launch` for it.
pub fn module(seed: u64) -> String {
    let program = &program(seed);
    let (item, [id, row, column], range) = match program.range {
        Range::Flat(len) => ("Item<1>", ["item.linear_id()", "0", "id"], format!("{len}")),
        Range::Rows { rows, columns } => (
            "Item<2>",
            ["item.linear_id()", "item.id()[0]", "item.id()[1]"],
            format!("[{rows}, {columns}]"),
        ),
        Range::Groups { count, size } => (
            "NdItem<1>",
            ["item.global_linear_id()", "item.group_linear_id()", "item.local_linear_id()"],
            format!("NdRange::new({}, {size})", count * size),
        ),
    };
    let mut body = String::from_iter(program.arrays.iter().enumerate().map(|(number, array)| {
        format!("let mut a{number} = [7_{}; {}];\n", array.element, array.len)
    }));
    if program.has_sub_groups {
        body += "out[1] = item.sub_group().size() as u32;\n";
    }
    body += &Printer { program, loops: 0 }.statements(&program.body);
    body += "out[0] = v0 ^ v1.rotate_left(8) ^ v2.rotate_left(16) ^ v3;\n";
    let (mut parameters, mut arguments) = (String::new(), String::new());
    if let (Range::Groups { size, .. }, true) = (program.range, body.contains("tile")) {
        parameters += ", tile: Local<u32>";
        arguments += &format!(", sycl::local({size})");
    }
    if program.reduces {
        parameters += ", total: &mut Reducer<u32, Plus>";
        arguments += ", total";
        body += "total.combine(out[0]);\n";
    }
    format!(
        "pub mod parallel_{seed} {{\nuse super::*;\n#[kernel]\n\
         fn kernel(item: {item}, input: &[u32], victim: u32, out: &mut [u32; 2]{parameters}) {{\n\
         let id = {id} as u32;\nlet row = {row} as u32;\nlet column = {column} as u32;\n\
         let mut v0 = id;\nlet mut v1 = id.wrapping_mul(0x9E37_79B9);\nlet mut v2 = 1_u32;\n\
         let mut v3 = input[100];\n{body}}}\n\
         pub fn launch(queue: &Queue, input: &Buffer<u32>, victim: u32, out: &mut Buffer<[u32; 2]>, \
         total: &mut Buffer<u32>) -> sycl::Result<Event> {{\n\
         queue.parallel_for({range}, kernel::bind(input, victim, out{arguments}))\n}}\n}}\n"
    )
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    program: &'a Program,
    /// How many loops are around this point.
    loops: usize,
}

impl Printer<'_> {
    fn statements(self, body: &[Statement]) -> String {
        String::from_iter(body.iter().map(|statement| self.statement(statement) + "\n"))
    }

    fn statement(self, statement: &Statement) -> String {
        match statement {
            Statement::Assign(variable, value) => format!("v{variable} = {};", self.value(value)),
            Statement::Write { array, index, value } => {
                let Array { element, mask, .. } = self.program.arrays[*array];
                let (index, value) = (self.index(index), self.value(value));
                format!("a{array}[{index}] = ({value} & {mask:#x}) as {element};")
            }
            Statement::Swap(array, [a, b]) => {
                format!("a{array}.swap({}, {});", self.index(a), self.index(b))
            }
            Statement::If { condition, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|body| self.statements(body));
                format!("if {} {{\n{then}}} else {{\n{otherwise}}}", self.condition(condition))
            }
            Statement::Loop { count, body } => {
                let body = Self { loops: self.loops + 1, ..self }.statements(body);
                format!("for i{} in 0..{} {{\n{body}}}", self.loops, self.value(count))
            }
            Statement::Jump(condition, jump) => {
                let jump = match jump {
                    Jump::Break => "break",
                    Jump::Continue => "continue",
                    Jump::Return => "return",
                };
                format!("if {} {{ {jump}; }}", self.condition(condition))
            }
            Statement::Assert => "assert!(id != victim);".into(),
            Statement::Barrier => "item.barrier();".into(),
            Statement::Collective { variable, function, value } => {
                format!("v{variable} ^= {};", collective(function, &self.value(value)))
            }
        }
    }

    fn condition(self, [a, b]: &Condition) -> String {
        format!("{} < {}", self.value(a), self.value(b))
    }

    fn index(self, index: &Expression) -> String {
        match index {
            Expression::Constant(number) => number.to_string(),
            _ => format!("{} as usize", self.value(index)),
        }
    }

    fn value(self, value: &Expression) -> String {
        match value {
            Expression::Constant(number) => format!("{number}_u32"),
            Expression::Variable(number) => format!("v{number}"),
            Expression::Counter(level) => format!("i{level}"),
            Expression::Id => "id".into(),
            Expression::Column => "column".into(),
            Expression::Row => "row".into(),
            Expression::Lane => "(item.sub_group().local_id() as u32)".into(),
            Expression::Input(index) => format!("input[{}]", self.index(index)),
            Expression::Element(array, index) => {
                format!("(a{array}[{}] as u32)", self.index(index))
            }
            Expression::Binary(operator, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.value(operand));
                match operator {
                    Operator::Add => format!("{a}.wrapping_add({b})"),
                    Operator::Multiply => format!("{a}.wrapping_mul({b})"),
                    Operator::And => format!("({a} & {b})"),
                    Operator::Or => format!("({a} | {b})"),
                    Operator::Xor => format!("({a} ^ {b})"),
                    Operator::Min => format!("{a}.min({b})"),
                    Operator::Max => format!("{a}.max({b})"),
                    Operator::Remainder => format!("({a} % {b})"),
                    Operator::ShiftRight => format!("({a} >> {b})"),
                }
            }
        }
    }
}

fn collective(function: &Collective, value: &str) -> String {
    let of = |scope| if scope == Scope::Group { "item.group()" } else { "item.sub_group()" };
    let name = |operator| match operator {
        Operator::Add => "Plus",
        Operator::Xor => "BitXor",
        Operator::Or => "BitOr",
        Operator::Min => "Minimum",
        Operator::Max => "Maximum",
        _ => unreachable!("the generator gives collectives no other"),
    };
    match *function {
        Collective::Rotate(distance) => format!(
            "{{ tile.set(column as usize, {value}); item.barrier(); \
             let next = tile.get((column as usize + {distance}) % tile.len()); item.barrier(); next }}"
        ),
        Collective::Reduce(scope, op) => format!("{}.reduce({value}, {})", of(scope), name(op)),
        Collective::InclusiveScan(scope, op) => {
            format!("{}.inclusive_scan({value}, {})", of(scope), name(op))
        }
        Collective::ExclusiveScan(scope) => format!("{}.exclusive_scan({value}, Plus)", of(scope)),
        Collective::Any(scope) => format!("{}.any({value} % 8 == 0) as u32", of(scope)),
        Collective::Broadcast(scope, from) => {
            format!("{0}.broadcast({value}, {from} % {0}.size())", of(scope))
        }
        Collective::ShuffleXor(mask) => format!("item.sub_group().shuffle_xor({value}, {mask})"),
        Collective::ShuffleDown(by) => format!("item.sub_group().shuffle_down({value}, {by})"),
    }
}
