//! Proves that all the work-items of a group, or of a sub-group, take the same path to a statement.
//!
//! A value or a path is *uniform* if it is the same for all of them, and *varying* if that is not proved.
//! The analysis builds a graph with a node for each value, each variable and each point in the control flow,
//! and an edge from each node to those that depend on it. Whatever a varying node leads to is varying too.
//!
//! A fault does not count as a path, because `passes/converge.rs` keeps the work-items together after one.

use std::collections::{BTreeMap, HashMap};
use std::ptr;

use super::Jump;
use crate::ir::{Address, Kernel, Op, Position, Region, Statement, Value, Variable, contains};

/// The work-items that must reach a collective together: the group for a barrier, and the sub-group for any
/// other collective.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Group,
    SubGroup,
}

impl Scope {
    pub const BOTH: [Self; 2] = [Self::Group, Self::SubGroup];

    /// Whether the statement itself is a collective of this scope.
    pub fn is_collective(self, statement: &Statement) -> bool {
        let is_barrier = matches!(statement, Statement::Barrier { .. });
        statement.is_collective() && is_barrier == (self == Self::Group)
    }

    /// Whether the statement is a collective of this scope, or has one inside.
    pub fn has_collective(self, statement: &Statement) -> bool {
        self.occurs_in(std::slice::from_ref(statement))
    }

    /// Whether the list has a collective of this scope, at any depth.
    pub fn occurs_in(self, body: &[Statement]) -> bool {
        contains(body, |statement| self.is_collective(statement))
    }
}

/// The number of a node in the graph. `VARYING` and `START` come first, then the values, then the variables,
/// and last the calls and the points in the control flow.
type Node = usize;

/// Whatever differs between work-items by its nature, such as an id, depends on this node.
const VARYING: Node = 0;
/// The control flow at the kernel's start. It depends on nothing, since all work-items get there.
const START: Node = 1;

/// The nodes for the control flow in and after one statement.
#[derive(Clone, Copy)]
struct Points {
    /// The point inside a branch's arms or a loop's body. For any other statement, the point before it.
    inside: Node,
    after: Node,
    has_collective: bool,
}

/// The result of the analysis for one scope. It identifies statements by their addresses, so its methods
/// take only the kernel's own statements, and no copies of them.
pub struct Uniformity {
    points: HashMap<*const Statement, Points>,
    is_varying: Vec<bool>,
}

impl Uniformity {
    pub fn of(kernel: &Kernel, scope: Scope) -> Self {
        let nodes = 2 + kernel.values.len() + kernel.variables.len();
        let mut graph = Graph {
            kernel,
            scope,
            leads_to: vec![Vec::new(); nodes],
            points: HashMap::new(),
            calls: HashMap::new(),
        };
        graph.list(&kernel.body, START);
        let (mut is_varying, mut found) = (vec![false; graph.leads_to.len()], vec![VARYING]);
        while let Some(node) = found.pop() {
            is_varying[node] = true;
            found.append(&mut graph.leads_to[node]);
        }
        Self { points: graph.points, is_varying }
    }

    fn points(&self, statement: &Statement) -> Points {
        self.points[&ptr::from_ref(statement)]
    }

    /// The same as [`Scope::has_collective`], in constant time.
    pub fn has_collective(&self, statement: &Statement) -> bool {
        self.points(statement).has_collective
    }

    /// Whether only some work-items may reach the statement, take an arm of it, or repeat it.
    pub fn diverges_at(&self, statement: &Statement) -> bool {
        self.is_varying[self.points(statement).inside]
    }

    /// Whether only some work-items may reach what follows the statement.
    pub fn diverges_after(&self, statement: &Statement) -> bool {
        self.is_varying[self.points(statement).after]
    }
}

/// The jumps that leave some statements, each with the point in the control flow that decides whether it is taken.
type Jumps = BTreeMap<Jump, Node>;

struct Graph<'a> {
    kernel: &'a Kernel,
    scope: Scope,
    /// For each node, the nodes that depend on it.
    leads_to: Vec<Vec<Node>>,
    points: HashMap<*const Statement, Points>,
    /// For the id of each of the user's calls, a node that is varying if the path to any copy of it is.
    calls: HashMap<usize, Node>,
}

impl Graph<'_> {
    fn value(value: Value) -> Node {
        2 + value.0
    }

    fn variable(&self, variable: Variable) -> Node {
        2 + self.kernel.values.len() + variable.0
    }

    fn depend(&mut self, node: Node, on: impl IntoIterator<Item = Node>) {
        on.into_iter().for_each(|cause| self.leads_to[cause].push(node));
    }

    fn new_node(&mut self, on: impl IntoIterator<Item = Node>) -> Node {
        self.leads_to.push(Vec::new());
        let node = self.leads_to.len() - 1;
        self.depend(node, on);
        node
    }

    /// Adds the nodes of a list that is entered at the point `control`, and returns the jumps that leave it.
    fn list(&mut self, body: &[Statement], mut control: Node) -> Jumps {
        let mut all = Jumps::new();
        for statement in body {
            let (inside, jumps) = self.statement(statement, control);
            // Whether a work-item gets past the statement depends on whatever decides its jumps.
            if !jumps.is_empty() {
                control = self.new_node(jumps.values().copied().chain([control]));
            }
            self.merge(&mut all, jumps);
            let mut nested = statement.nested().into_iter().flatten();
            let has_collective = self.scope.is_collective(statement)
                || nested.any(|it| self.points[&ptr::from_ref(it)].has_collective);
            self.points.insert(statement, Points { inside, after: control, has_collective });
        }
        all
    }

    fn merge(&mut self, all: &mut Jumps, more: Jumps) {
        for (jump, node) in more {
            let both = all.get(&jump).copied().map(|known| self.new_node([known, node]));
            all.insert(jump, both.unwrap_or(node));
        }
    }

    /// Makes the statement's result varying if the path to any inlined copy of the same call is varying.
    /// Work-items at one copy may meet others at another copy. So even those that all reach this copy may do
    /// so at different times, with different partners, and get different results.
    fn join_copies(&mut self, statement: &Statement, control: Node) {
        let Some(call) = self.kernel.call_of(statement) else { return };
        let node = self.calls.get(&call.id).copied().unwrap_or_else(|| self.new_node([]));
        self.calls.insert(call.id, node);
        self.depend(node, statement.is_collective().then_some(control));
        if let Some(result) = statement.result() {
            self.depend(Self::value(result), [node]);
        }
    }

    /// Returns the statement's [`Points::inside`], and the jumps that leave it.
    fn statement(&mut self, statement: &Statement, control: Node) -> (Node, Jumps) {
        self.join_copies(statement, control);
        let operands = statement.operands().into_iter().map(Self::value);
        match *statement {
            Statement::Define { value, ref op } => {
                self.depend(Self::value(value), self.causes_of(value, op))
            }
            Statement::Write { variable, .. } => {
                self.depend(self.variable(variable), operands.chain([control]));
            }
            Statement::VectorAccess { vector, .. } | Statement::Map { array: vector, .. } => {
                self.depend(self.variable(vector), [VARYING])
            }
            Statement::If { ref then, ref otherwise, .. } => {
                let inside = self.new_node(operands.chain([control]));
                let (mut jumps, more) = (self.list(then, inside), self.list(otherwise, inside));
                self.merge(&mut jumps, more);
                return (inside, jumps);
            }
            Statement::Block { label, ref body } => {
                let mut jumps = self.list(body, control);
                jumps.remove(&Jump::Exit(label));
                return (control, jumps);
            }
            Statement::Loop { ref body, .. } => {
                let head = self.new_node([control]);
                let jumps = self.list(body, head);
                self.depend(head, jumps.values().copied());
                return (head, jumps);
            }
            Statement::Items(ref items) => {
                self.depend(Self::value(items.id), [VARYING]);
                return (VARYING, self.list(&items.body, VARYING));
            }
            Statement::Exit { label } => return (control, [(Jump::Exit(label), control)].into()),
            Statement::Return => return (control, [(Jump::Return, control)].into()),
            Statement::Store { .. }
            | Statement::Report { .. }
            | Statement::Abandon
            | Statement::Barrier { .. }
            | Statement::Fence => {}
        }
        (control, Jumps::new())
    }

    /// The nodes that the result of `op` depends on.
    fn causes_of(&self, result: Value, op: &Op) -> Vec<Node> {
        let in_sub_group = self.scope == Scope::SubGroup;
        let operands = op.operands().into_iter().map(Self::value);
        match *op {
            Op::Position(Position::SubGroup | Position::SubGroupSize) if in_sub_group => Vec::new(),
            Op::Any(_) if in_sub_group => Vec::new(),
            Op::Shuffle { from, .. } if in_sub_group => vec![Self::value(from)],
            Op::Exchange { exchange, .. } if in_sub_group && !exchange.is_shuffle() => Vec::new(),
            Op::Position(
                Position::Group
                | Position::GridRow
                | Position::GridColumn
                | Position::GroupSize
                | Position::GridSize
                | Position::SubGroupWidth,
            ) => Vec::new(),
            Op::Position(_) | Op::Atomic { .. } => vec![VARYING],
            Op::CallForeign(ref call) if !call.depends_only_on_operands() => vec![VARYING],
            Op::Any(_) | Op::Shuffle { .. } | Op::Exchange { .. } | Op::Vote(_) => vec![VARYING],
            Op::Load(address) if self.may_race(result, address) => vec![VARYING],
            Op::Read { variable, .. } => operands.chain([self.variable(variable)]).collect(),
            _ => operands.collect(),
        }
    }

    /// Whether a work-item may write the address while others load it, as safe code can through a `Scatter`, a
    /// `Local` or an atomic. Then loads of one address may give different values.
    fn may_race(&self, result: Value, address: Address) -> bool {
        match address.region {
            Region::Global(buffer) => self.kernel.buffers[buffer].is_shared,
            Region::Local => !self.kernel.values[result.0].is_race_free,
        }
    }
}
