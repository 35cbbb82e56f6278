//! What each loop may write, of the memory that existed when it was entered.

use crate::cfg::Cfg;
use crate::{Access, AliasClass, BlockId, Graph, Op, effects};
use rustc_hash::FxHashSet;

#[derive(Clone, Default)]
pub struct Writes {
    all: bool,
    /// With an offset, one field of the class.
    parts: FxHashSet<(AliasClass, Option<i32>)>,
    touched: FxHashSet<AliasClass>,
}

impl Writes {
    /// Without an offset, any part of the class.
    pub fn overlaps(&self, class: AliasClass, offset: Option<i32>) -> bool {
        let written = match offset {
            Some(_) => self.parts.contains(&(class, offset)) || self.parts.contains(&(class, None)),
            None => self.touched.contains(&class),
        };
        class != AliasClass::IMMUTABLE && (self.all || written)
    }

    fn add(&mut self, class: AliasClass, offset: Option<i32>) {
        self.parts.insert((class, offset));
        self.touched.insert(class);
    }
}

/// By loop index.
pub fn loop_writes(graph: &Graph, cfg: &Cfg, homes: &[BlockId]) -> Vec<Writes> {
    let mut writes = vec![Writes::default(); cfg.loops.len()];
    for &block in &graph.order {
        let Some(index) = cfg.loop_of(block) else { continue };
        let is_new = |cell| {
            let cell = graph.identity(cell);
            matches!(graph[cell].op, Op::Allocate(_)) && cfg.contains(&cfg.loops[index], homes[cell.index()])
        };
        for node in graph[block].nodes.iter().map(|&value| &graph[value]) {
            match node.op {
                Op::Store { .. } | Op::StoreShape(_) if is_new(node.inputs[0]) => {}
                Op::StoreElement { .. } if is_new(node.inputs[1]) => {}
                Op::Store { field, .. } => writes[index].add(field.class, Some(field.offset)),
                _ => {
                    let written = effects(graph, node).writes;
                    writes[index].all |= written == Access::All;
                    written.classes().iter().for_each(|&class| writes[index].add(class, None));
                }
            }
        }
    }
    for (index, inner) in cfg.loops.iter().enumerate().rev() {
        if let Some(parent) = inner.parent {
            let inner = writes[index].clone();
            writes[parent].all |= inner.all;
            inner.parts.into_iter().for_each(|(class, offset)| writes[parent].add(class, offset));
        }
    }
    writes
}
