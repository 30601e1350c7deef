//! A module's words, in the sections that the format prescribes.

use std::collections::HashMap;

use spirv::{AddressingModel, Capability, MAGIC_NUMBER, MemoryModel, Op, StorageClass, Word};

/// The id of OpenCL's library of functions.
pub(super) const LIBRARY: Word = 1;

#[derive(Default)]
pub(super) struct Section(Vec<Word>);

impl Section {
    pub fn add(&mut self, code: Op, operands: &[&[Word]]) {
        let count = 1 + operands.iter().map(|it| it.len()).sum::<usize>();
        let count = u16::try_from(count).expect("a long table is in rows");
        self.0.push(Word::from(count) << 16 | code as Word);
        operands.iter().for_each(|words| self.0.extend(*words));
    }
}

/// A string packed into words, with its final zero.
pub(super) fn text(text: &str) -> Vec<Word> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(Word::from_le_bytes).collect()
}

#[derive(Default)]
pub(super) struct Module {
    pub minor_version: Word,
    pub extensions: Section,
    pub entry: Section,
    pub names: Section,
    pub decorations: Section,
    pub globals: Section,
    pub code: Section,
    capabilities: Vec<Capability>,
    declared: HashMap<(Op, Option<Word>, Vec<Word>), Word>,
    ids: Word,
}

impl Module {
    pub fn id(&mut self) -> Word {
        self.ids += 1;
        LIBRARY + self.ids
    }

    /// Declares a capability, and returns whether it is new. Each is declared only on first use, since a
    /// device refuses a module with a capability that it lacks.
    pub fn require(&mut self, capability: Capability) -> bool {
        let is_new = !self.capabilities.contains(&capability);
        self.capabilities.extend(is_new.then_some(capability));
        is_new
    }

    /// Returns the id of a type, or of a constant of the type `of`. Each is declared only once.
    pub fn declare(&mut self, code: Op, of: Option<Word>, operands: &[Word]) -> Word {
        let key = (code, of, operands.to_vec());
        self.declared.get(&key).copied().unwrap_or_else(|| {
            let id = self.id();
            self.globals.add(code, &[of.as_slice(), &[id], operands]);
            self.declared.insert(key, id);
            id
        })
    }

    /// Adds an instruction with a result of type `ty` to the kernel's function, and returns the result's id.
    pub fn value(&mut self, code: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.id();
        self.code.add(code, &[&[ty, id], operands]);
        id
    }

    /// Adds a variable to the kernel's function, and returns its id. It goes at the start of the first block, where
    /// the format wants all variables.
    pub fn variable(&mut self, pointer_type: Word) -> Word {
        let (id, mut declaration) = (self.id(), Section::default());
        declaration.add(Op::Variable, &[&[pointer_type, id, StorageClass::Function as Word]]);
        let (words, mut label) = (&mut self.code.0, 0);
        while words[label] & 0xFFFF != Op::Label as Word {
            label += words[label] as usize >> 16;
        }
        words.splice(label + 2..label + 2, declaration.0);
        id
    }

    /// Adds an instruction with no result to the kernel's function.
    pub fn effect(&mut self, code: Op, operands: &[Word]) {
        self.code.add(code, &[operands]);
    }

    pub fn into_words(mut self) -> Vec<Word> {
        let mut head =
            Section(vec![MAGIC_NUMBER, 1 << 16 | self.minor_version << 8, 0, self.id(), 0]);
        self.capabilities.iter().for_each(|&it| head.add(Op::Capability, &[&[it as Word]]));
        head.0.extend(self.extensions.0);
        head.add(Op::ExtInstImport, &[&[LIBRARY], &text("OpenCL.std")]);
        head.add(
            Op::MemoryModel,
            &[&[AddressingModel::Physical64 as Word, MemoryModel::OpenCL as Word]],
        );
        [head, self.entry, self.names, self.decorations, self.globals, self.code]
            .map(|it| it.0)
            .concat()
    }
}
