//! A command that is kept after the call which submitted it: a deferred one, or one in a graph.

use std::mem::{MaybeUninit, transmute};

use crate::backend::{Address, Command, Dispatch, Fence, Launch, NativeArgument, Result, Word};

/// A [`Command`] with its own copy of each slice.
///
/// A launch still refers to its kernel and its fault page, which the core keeps alive by other means.
/// `MaybeUninit` lets those references dangle once the command is no longer needed.
pub(crate) enum OwnedCommand {
    /// A command that borrows nothing.
    Plain(Command<'static>),
    Fill {
        to: Address,
        bytes: usize,
        pattern: Vec<u8>,
    },
    Wait(Fence),
    Launch(MaybeUninit<Launch<'static>>, Vec<Word>),
    Dispatch(MaybeUninit<Dispatch<'static>>, Vec<OwnedArgument>),
}

pub(crate) enum OwnedArgument {
    Bytes(Vec<u8>),
    /// An argument that borrows nothing.
    Plain(NativeArgument<'static>),
}

impl OwnedCommand {
    pub fn new(command: Command<'_>) -> Self {
        let own = |argument: &NativeArgument<'_>| match *argument {
            NativeArgument::Bytes(bytes) => OwnedArgument::Bytes(bytes.into()),
            NativeArgument::Memory(it) => OwnedArgument::Plain(NativeArgument::Memory(it)),
            NativeArgument::Pointer(it) => OwnedArgument::Plain(NativeArgument::Pointer(it)),
            NativeArgument::Local(it) => OwnedArgument::Plain(NativeArgument::Local(it)),
        };
        match command {
            Command::Fill { to, bytes, pattern } => {
                Self::Fill { to, bytes, pattern: pattern.into() }
            }
            Command::Copy { from, to, bytes } => Self::Plain(Command::Copy { from, to, bytes }),
            Command::Rows(rows) => Self::Plain(Command::Rows(rows)),
            Command::Replay(graph) => Self::Plain(Command::Replay(graph)),
            Command::Wait(fence) => Self::Wait(fence.clone()),
            Command::Launch(it) => Self::Launch(
                // SAFETY: only the lifetime changes, and `with_command` demands that it still holds.
                unsafe { transmute::<Launch<'_>, MaybeUninit<_>>(Launch { words: &[], ..it }) },
                it.words.into(),
            ),
            Command::Dispatch(it) => Self::Dispatch(
                // SAFETY: as for a launch.
                unsafe {
                    transmute::<Dispatch<'_>, MaybeUninit<_>>(Dispatch { arguments: &[], ..it })
                },
                it.arguments.iter().map(own).collect(),
            ),
        }
    }

    /// Calls `enqueue` with the command as a driver takes it.
    ///
    /// # Safety
    /// The kernel and the fault page that the command had are still alive.
    pub unsafe fn with_command(
        &self,
        enqueue: impl FnOnce(Command<'_>) -> Result<()>,
    ) -> Result<()> {
        match *self {
            Self::Plain(command) => enqueue(command),
            Self::Fill { to, bytes, ref pattern } => enqueue(Command::Fill { to, bytes, pattern }),
            Self::Wait(ref fence) => enqueue(Command::Wait(fence)),
            Self::Launch(launch, ref words) => {
                // SAFETY: `new` initialised it, and the caller's promise keeps its references valid.
                enqueue(Command::Launch(Launch { words, ..unsafe { launch.assume_init() } }))
            }
            Self::Dispatch(dispatch, ref owned) => {
                let arguments = &Vec::from_iter(owned.iter().map(|argument| match argument {
                    OwnedArgument::Bytes(bytes) => NativeArgument::Bytes(bytes),
                    OwnedArgument::Plain(plain) => *plain,
                }));
                // SAFETY: as for a launch.
                enqueue(Command::Dispatch(Dispatch {
                    arguments,
                    ..unsafe { dispatch.assume_init() }
                }))
            }
        }
    }
}
