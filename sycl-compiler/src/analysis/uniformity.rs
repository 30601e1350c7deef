//! Proves that all the work-items of a group, or of a sub-group, take the same path to a statement.
//!
//! A value or a path is *uniform* if it is the same for all of them, and *varying* if that is not
//! proved. Values, variables and points of control are the nodes of a graph, in which whatever a varying
//! node leads to is varying too. A fault is no path: `passes/converge.rs` keeps a group together at one.

use std::collections::{BTreeMap, HashMap};
use std::ptr;

use crate::ir::{
    Address, Kernel, Label, Op, Position, Region, Statement, Value, Variable, contains,
};

/// The work-items that must all reach a barrier, or a shuffle or a vote.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Group,
    SubGroup,
}

impl Scope {
    pub const BOTH: [Self; 2] = [Self::Group, Self::SubGroup];

    /// Whether the statement itself is a *meeting*, which all the scope's work-items must reach.
    pub fn meets_at(self, statement: &Statement) -> bool {
        match self {
            Self::Group => matches!(statement, Statement::Barrier(_)),
            Self::SubGroup => {
                matches!(statement, Statement::Define(_, Op::Shuffle { .. } | Op::Any(_)))
            }
        }
    }

    /// Whether the statement is a meeting or has one inside.
    pub fn meets_in(self, statement: &Statement) -> bool {
        contains(std::slice::from_ref(statement), |inner| self.meets_at(inner))
    }
}

type Node = usize;

/// What varies by itself leads from this node, and the kernel's start from nothing.
const VARYING: Node = 0;
const START: Node = 1;

/// The points of control of one statement.
#[derive(Clone, Copy)]
struct Points {
    /// For a branch or a loop that of the lists in it, and otherwise the one before it.
    inside: Node,
    after: Node,
    has_meeting: bool,
}

/// The answers for one scope. It knows the kernel's statements by their addresses.
pub struct Uniformity {
    points: HashMap<*const Statement, Points>,
    is_varying: Vec<bool>,
}

impl Uniformity {
    pub fn of(kernel: &Kernel, scope: Scope) -> Self {
        let nodes = 2 + kernel.values.len() + kernel.variables.len();
        let mut graph =
            Graph { kernel, scope, leads_to: vec![Vec::new(); nodes], points: HashMap::new() };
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

    /// As [`Scope::meets_in`], without a search.
    pub fn meets_in(&self, statement: &Statement) -> bool {
        self.points(statement).has_meeting
    }

    /// Whether only some work-items may reach the statement, take an arm of it, or repeat it.
    pub fn diverges_at(&self, statement: &Statement) -> bool {
        self.is_varying[self.points(statement).inside]
    }

    /// Whether only some may reach what follows the statement.
    pub fn diverges_after(&self, statement: &Statement) -> bool {
        self.is_varying[self.points(statement).after]
    }
}

/// The jumps that leave some statements, as the point of control that decides on those to each label.
/// `None` is for a return.
type Jumps = BTreeMap<Option<Label>, Node>;

struct Graph<'a> {
    kernel: &'a Kernel,
    scope: Scope,
    leads_to: Vec<Vec<Node>>,
    points: HashMap<*const Statement, Points>,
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

    fn list(&mut self, body: &[Statement], mut control: Node) -> Jumps {
        let mut all = Jumps::new();
        for statement in body {
            let (inside, jumps) = self.statement(statement, control);
            if !jumps.is_empty() {
                control = self.new_node(jumps.values().copied().chain([control]));
            }
            self.merge(&mut all, jumps);
            let mut nested = statement.nested().into_iter().flatten();
            let has_meeting = self.scope.meets_at(statement)
                || nested.any(|it| self.points[&ptr::from_ref(it)].has_meeting);
            self.points.insert(statement, Points { inside, after: control, has_meeting });
        }
        all
    }

    fn merge(&mut self, all: &mut Jumps, more: Jumps) {
        for (label, node) in more {
            let both = all.get(&label).copied().map(|known| self.new_node([known, node]));
            all.insert(label, both.unwrap_or(node));
        }
    }

    /// Returns the point of control inside the statement, and the jumps that leave it.
    fn statement(&mut self, statement: &Statement, control: Node) -> (Node, Jumps) {
        let operands = statement.operands().into_iter().map(Self::value);
        match *statement {
            Statement::Define(value, ref op) => {
                let causes = self.causes_of(value, op);
                self.depend(Self::value(value), causes);
            }
            Statement::Write(variable, ..) => {
                self.depend(self.variable(variable), operands.chain([control]));
            }
            Statement::Transfer { pack, .. } => self.depend(self.variable(pack), [VARYING]),
            Statement::If { ref then, ref otherwise, .. } => {
                let inside = self.new_node(operands.chain([control]));
                let (mut jumps, more) = (self.list(then, inside), self.list(otherwise, inside));
                self.merge(&mut jumps, more);
                return (inside, jumps);
            }
            Statement::Block(label, ref body) => {
                let mut jumps = self.list(body, control);
                jumps.remove(&Some(label));
                return (control, jumps);
            }
            Statement::Loop(ref body) => {
                let head = self.new_node([control]);
                let jumps = self.list(body, head);
                self.depend(head, jumps.values().copied());
                return (head, jumps);
            }
            Statement::Items(ref items) => {
                self.depend(Self::value(items.id), [VARYING]);
                return (VARYING, self.list(&items.body, VARYING));
            }
            Statement::Exit(label) => return (control, [(Some(label), control)].into()),
            Statement::Return => return (control, [(None, control)].into()),
            Statement::Store(..)
            | Statement::Report(_)
            | Statement::Abandon
            | Statement::Barrier(_)
            | Statement::Fence => {}
        }
        (control, Jumps::new())
    }

    /// The nodes of which any makes the result vary.
    fn causes_of(&self, result: Value, op: &Op) -> Vec<Node> {
        let in_sub_group = self.scope == Scope::SubGroup;
        let operands = op.operands().into_iter().map(Self::value);
        match *op {
            Op::Position(Position::SubGroup | Position::SubGroupSize) | Op::Any(_)
                if in_sub_group =>
            {
                Vec::new()
            }
            Op::Shuffle { from, .. } if in_sub_group => vec![Self::value(from)],
            Op::Position(Position::Group | Position::GroupSize | Position::GridSize) => Vec::new(),
            Op::Position(_) | Op::Any(_) | Op::Shuffle { .. } | Op::Atomic(..) | Op::Vote(_) => {
                vec![VARYING]
            }
            Op::Load(address) if self.may_race(result, address) => vec![VARYING],
            Op::Read(variable, _) => operands.chain([self.variable(variable)]).collect(),
            _ => operands.collect(),
        }
    }

    /// Whether a work-item may write the address while others load it, as safe code can.
    fn may_race(&self, result: Value, address: Address) -> bool {
        match address.region {
            Region::Global(buffer) => self.kernel.buffers[buffer].is_shared,
            Region::Local => !self.kernel.values[result.0].is_race_free,
        }
    }
}
