use crate::ast::Signature;
use crate::names::{Name, NameTexts};
use std::ops::Range;

/// What the first parse learned of each function of a source: enough to step over it, or to parse it alone.
#[derive(Default)]
pub struct Outline {
    pub(crate) names: NameTexts,
    /// Sorted by `parameters_start` once the first parse ends.
    pub(crate) functions: Vec<Summary>,
    pub(crate) free_names: Vec<FreeName>,
}

pub(crate) struct Summary {
    pub signature: Signature,
    pub free_names: Range<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct FreeName {
    pub name: Name,
    pub is_assigned: bool,
}

impl Outline {
    pub(crate) fn find(&self, parameters_start: u32) -> Option<(Signature, &[FreeName])> {
        let index = self.functions.binary_search_by_key(&parameters_start, |f| f.signature.parameters_start).ok()?;
        let Summary { signature, free_names } = &self.functions[index];
        Some((*signature, &self.free_names[free_names.start as usize..free_names.end as usize]))
    }

    /// The bytes that the outline holds.
    pub fn heap_size(&self) -> usize {
        self.names.heap_size() + size_of_val(self.functions.as_slice()) + size_of_val(self.free_names.as_slice())
    }
}
