//! A command that outlives the call which submitted it.

use crate::backend::{
    Address, Command, Dispatch, FaultPage, Fence, Handle, KernelImpl, Launch, NativeArgument,
    NativeKernelImpl, Pass, Result, Rows, Word,
};

pub(crate) enum OwnedCommand {
    Fill {
        to: Address,
        bytes: usize,
        pattern: Vec<u8>,
    },
    Copy {
        from: Address,
        to: Address,
        bytes: usize,
    },
    Rows(Rows),
    Replay(Handle),
    Wait(Fence),
    Launch {
        kernel: *const dyn KernelImpl,
        pass: Pass,
        /// The groups, their size, and their local memory.
        shape: [usize; 3],
        words: Vec<Word>,
        fault_slot: Option<(*const dyn FaultPage, usize)>,
    },
    Dispatch {
        kernel: *const dyn NativeKernelImpl,
        dimensions: usize,
        shape: [[usize; 3]; 2],
        arguments: Vec<OwnedArgument>,
    },
}

pub(crate) enum OwnedArgument {
    Bytes(Vec<u8>),
    /// Any other, which borrows nothing.
    Plain(NativeArgument<'static>),
}

// SAFETY: its pointers stand for shared references to objects that are `Sync`.
unsafe impl Send for OwnedCommand {}
// SAFETY: as for `Send`.
unsafe impl Sync for OwnedCommand {}

impl OwnedCommand {
    pub fn new(command: Command<'_>) -> Self {
        match command {
            Command::Fill { to, bytes, pattern } => {
                Self::Fill { to, bytes, pattern: pattern.into() }
            }
            Command::Copy { from, to, bytes } => Self::Copy { from, to, bytes },
            Command::Rows(rows) => Self::Rows(rows),
            Command::Replay(graph) => Self::Replay(graph),
            Command::Wait(fence) => Self::Wait(fence.clone()),
            Command::Launch(it) => Self::Launch {
                kernel: it.kernel,
                pass: it.pass,
                shape: [it.groups, it.group_size, it.local_bytes],
                words: it.words.into(),
                fault_slot: it.fault_slot.map(|(page, slot)| (std::ptr::from_ref(page), slot)),
            },
            Command::Dispatch(it) => Self::Dispatch {
                kernel: it.kernel,
                dimensions: it.dimensions,
                shape: [it.groups, it.group_size],
                arguments: Vec::from_iter(it.arguments.iter().map(|argument| match *argument {
                    NativeArgument::Bytes(bytes) => OwnedArgument::Bytes(bytes.into()),
                    NativeArgument::Memory(handle) => {
                        OwnedArgument::Plain(NativeArgument::Memory(handle))
                    }
                    NativeArgument::Pointer(it) => {
                        OwnedArgument::Plain(NativeArgument::Pointer(it))
                    }
                    NativeArgument::Local(bytes) => {
                        OwnedArgument::Plain(NativeArgument::Local(bytes))
                    }
                })),
            },
        }
    }

    /// # Safety
    /// The kernel and the page that the command had are still alive.
    pub unsafe fn with_command(&self, to: impl FnOnce(Command<'_>) -> Result<()>) -> Result<()> {
        let borrowed;
        // SAFETY: the caller's promise.
        unsafe {
            to(match *self {
                Self::Fill { to, bytes, ref pattern } => Command::Fill { to, bytes, pattern },
                Self::Copy { from, to, bytes } => Command::Copy { from, to, bytes },
                Self::Rows(rows) => Command::Rows(rows),
                Self::Replay(graph) => Command::Replay(graph),
                Self::Wait(ref fence) => Command::Wait(fence),
                Self::Launch { kernel, pass, shape, ref words, fault_slot } => {
                    let (kernel, [groups, group_size, local_bytes]) = (&*kernel, shape);
                    let fault_slot = fault_slot.map(|(page, slot)| (&*page, slot));
                    Command::Launch(Launch {
                        kernel,
                        pass,
                        groups,
                        group_size,
                        local_bytes,
                        words,
                        fault_slot,
                    })
                }
                Self::Dispatch {
                    kernel,
                    dimensions,
                    shape: [groups, group_size],
                    ref arguments,
                } => {
                    borrowed = Vec::from_iter(arguments.iter().map(|argument| match argument {
                        OwnedArgument::Bytes(bytes) => NativeArgument::Bytes(bytes),
                        OwnedArgument::Plain(plain) => *plain,
                    }));
                    let (kernel, arguments) = (&*kernel, &borrowed);
                    Command::Dispatch(Dispatch {
                        kernel,
                        dimensions,
                        groups,
                        group_size,
                        arguments,
                    })
                }
            })
        }
    }
}
