//! Finds the jumps that leave a list of statements.

use std::collections::HashSet;

use crate::ir::{Label, Statement, walk};

/// Where a jump goes. Each variant stands for the [`Statement`] of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    Abandon,
    Return,
    Exit(Label),
}

impl Jump {
    pub fn statement(self) -> Statement {
        match self {
            Self::Abandon => Statement::Abandon,
            Self::Return => Statement::Return,
            Self::Exit(label) => Statement::Exit { label },
        }
    }
}

/// Tells the jumps that leave a list from those that stay in it. It holds the labels of the list's own blocks.
pub struct Escapes(HashSet<Label>);

impl Escapes {
    pub fn of(body: &[Statement]) -> Self {
        let mut own_labels = HashSet::new();
        walk(body, &mut |statement| {
            if let Statement::Block { label, .. } = statement {
                own_labels.insert(*label);
            }
        });
        Self(own_labels)
    }

    /// The jump by which `statement`, which is somewhere in the list, leaves it.
    pub fn by(&self, statement: &Statement) -> Option<Jump> {
        match *statement {
            Statement::Abandon => Some(Jump::Abandon),
            Statement::Return => Some(Jump::Return),
            Statement::Exit { label } if !self.0.contains(&label) => Some(Jump::Exit(label)),
            _ => None,
        }
    }
}
