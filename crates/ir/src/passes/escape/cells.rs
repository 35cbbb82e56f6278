//! Which values name which allocations, and which of those escape.

use crate::{BlockId, Field, Graph, Node, Op, Value};
use rustc_hash::FxHashMap;

/// Bounds the cells whose contents are followed from block to block, which costs time in each block.
const MAX_FLOWING: usize = 128;

pub struct Cell {
    pub allocation: Value,
    pub home: BlockId,
    pub escapes: bool,
    /// The writes outside its own block. One without a field writes the shape.
    pub later_writes: Vec<(BlockId, Option<Field>)>,
    /// The cells put into it, with their offsets.
    holds: Vec<(i32, usize)>,
}

pub struct Cells {
    pub cells: Vec<Cell>,
    named: Vec<Option<usize>>,
}

/// The base and field of a load or store, if its offset is constant.
pub fn access(graph: &Graph, node: &Node) -> Option<(Value, Field)> {
    match node.op {
        Op::Load(field) | Op::Store { field, .. } => Some((node.inputs[0], field)),
        Op::LoadElement(field) | Op::StoreElement { field, .. } => {
            let index =
                graph.as_number(graph.identity(node.inputs[2])).filter(|index| (0.0..4096.0).contains(index))?;
            Some((
                node.inputs[1],
                Field { offset: field.offset + index as i32 * i32::from(field.memory.size()), ..field },
            ))
        }
        _ => None,
    }
}

impl Cells {
    pub fn find(graph: &Graph) -> Cells {
        let mut cells = Cells { cells: Vec::new(), named: vec![None; graph.nodes.len()] };
        let (mut escaping, mut contents) = (Vec::new(), FxHashMap::default());
        for &block in &graph.order {
            for &value in &graph[block].nodes {
                cells.visit(graph, block, value, &mut contents, &mut escaping);
            }
        }
        let phis = graph.order.iter().flat_map(|&block| &graph[block].phis).map(|&phi| &graph[phi]);
        let opaque = phis.chain(graph.nodes.iter().filter(|node| node.op.is_virtual()));
        escaping.extend(opaque.flat_map(|node| &node.inputs).filter_map(|&input| cells.named(input)));
        for cell in &cells.cells {
            // Such a field may need a phi, which cannot choose between cells that do not exist.
            let varies = |offset| cell.later_writes.iter().any(|write| write.1.is_some_and(|f| f.offset == offset));
            escaping.extend(cell.holds.iter().filter(|held| varies(held.0)).map(|held| held.1));
        }
        cells.escape(escaping);
        let flowing = cells.cells.iter().enumerate().filter(|(_, cell)| !cell.escapes && !cell.later_writes.is_empty());
        cells.escape(flowing.map(|(index, _)| index).skip(MAX_FLOWING).collect());
        cells
    }

    fn named(&self, value: Value) -> Option<usize> {
        self.named.get(value.index()).copied().flatten()
    }

    /// The cell that `value` is, if that does not escape.
    pub fn virtual_cell(&self, value: Value) -> Option<usize> {
        self.named(value).filter(|&cell| !self.cells[cell].escapes)
    }

    pub fn any_virtual(&self) -> bool {
        self.cells.iter().any(|cell| !cell.escapes)
    }

    /// What an escaping cell holds escapes with it.
    pub fn escape(&mut self, mut pending: Vec<usize>) {
        while let Some(cell) = pending.pop() {
            if !std::mem::replace(&mut self.cells[cell].escapes, true) {
                pending.extend(self.cells[cell].holds.iter().map(|held| held.1));
            }
        }
    }

    fn visit(
        &mut self,
        graph: &Graph,
        block: BlockId,
        value: Value,
        contents: &mut FxHashMap<(usize, i32), Option<usize>>,
        escaping: &mut Vec<usize>,
    ) {
        let node = &graph[value];
        let mut put = |cells: &mut Cells, cell: usize, offset, content| {
            let content = cells.named(content);
            cells.cells[cell].holds.extend(content.map(|content| (offset, content)));
            contents.insert((cell, offset), content);
        };
        let accessed = access(graph, node).and_then(|(base, field)| Some((self.named(base)?, field)));
        let last = node.inputs.len().saturating_sub(1);
        // The inputs that are not let out by this node.
        let harmless = match (node.op, accessed) {
            (Op::Allocate(allocation), _) => {
                let cell = self.cells.len();
                let (later_writes, holds) = Default::default();
                self.cells.push(Cell { allocation: value, home: block, escapes: false, later_writes, holds });
                self.named[value.index()] = Some(cell);
                for (field, &input) in graph[allocation].fields.iter().zip(&node.inputs) {
                    put(self, cell, field.offset, input);
                }
                return;
            }
            (Op::Store { .. } | Op::StoreElement { .. }, Some((cell, field))) => {
                put(self, cell, field.offset, node.inputs[last]);
                return self.note_write(cell, block, Some(field));
            }
            (_, Some((cell, field))) => {
                self.named[value.index()] = contents.get(&(cell, field.offset)).copied().flatten();
                return;
            }
            (Op::StoreShape(_), _) => {
                if let Some(cell) = self.named(node.inputs[0]) {
                    self.note_write(cell, block, None);
                }
                return;
            }
            (Op::Refine(_) | Op::CheckShape(_) | Op::CheckKind(_), _) => {
                self.named[value.index()] = self.named(node.inputs[0]);
                return;
            }
            (Op::HasShape(_), _) => 1,
            // Storage that is a cell can be its own owner.
            (Op::LoadElement(_) | Op::StoreElement { .. }, _) => {
                let base = &graph[graph.identity(node.inputs[1])];
                usize::from(matches!(base.op, Op::Allocate(_)) || base.rep == crate::Rep::Tagged)
            }
            _ => 0,
        };
        escaping.extend(node.inputs[harmless..].iter().filter_map(|&input| self.named(input)));
    }

    fn note_write(&mut self, cell: usize, block: BlockId, field: Option<Field>) {
        if self.cells[cell].home != block {
            self.cells[cell].later_writes.push((block, field));
        }
    }
}
