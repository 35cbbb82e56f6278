//! The graph: dense tables with typed indices.
//!
//! - `order` lists the reachable blocks so that each follows its dominator and its forward predecessors, and each
//!   loop is contiguous, from its header to the block with its back edge.
//! - A loop header has two predecessors: its preheader, which jumps only to it, and then the back edge.
//! - No edge is critical: a successor of a `Branch` or `Switch` has one predecessor.

use crate::{Allocation, FrameState, Kinds, OnThrow, Op, Origin, Rep, RuntimeFunction, ShapeSet, Target, Type, tagged};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident => $table:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$name> for Graph {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

indices! {
    /// A node, and the value that it gives.
    Value => nodes: Node;
    BlockId => blocks: Block;
    StateId => states: FrameState;
    ShapeSetId => shape_sets: ShapeSet;
    AllocationId => allocations: Allocation;
    FunctionId => functions: RuntimeFunction;
}

pub type Inputs = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub inputs: Inputs,
    /// For a constant, parameter, load, call, allocation, `Refine`, `CheckShape` or two-input `Check`, the front
    /// end declares a type, which inference may only narrow. The rest are inferred.
    pub ty: Type,
    /// Until representation selection, it is set only on constants and parameters.
    pub rep: Rep,
    pub state: Option<StateId>,
    /// The operation that this node came from. A `Before` state may resume earlier.
    pub origin: Origin,
    pub on_throw: OnThrow,
    /// A guard at a loop's entry, whose exit has the reason `Hoisted` whatever it checks.
    pub hoisted: bool,
}

impl Node {
    pub fn new(op: Op, inputs: &[Value], ty: Type) -> Node {
        let (origin, on_throw) = Default::default();
        Node { op, inputs: inputs.into(), ty, rep: Rep::None, state: None, origin, on_throw, hoisted: false }
    }

    /// Makes a guard leave through a loop's entry state.
    pub(crate) fn guard_loop_entry(&mut self, header: &LoopHeader) {
        (self.state, self.origin, self.hoisted) = (header.entry_state, header.origin, true);
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Each has an input for each predecessor, in order.
    pub phis: Vec<Value>,
    /// The last one ends the block.
    pub nodes: Vec<Value>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// Rarely run, so placed out of line.
    pub cold: bool,
    pub header: Option<LoopHeader>,
}

#[derive(Clone, Debug)]
pub struct LoopHeader {
    pub origin: Origin,
    /// The state at the end of the preheader, for guards placed there. `None` forbids them, since one has failed.
    pub entry_state: Option<StateId>,
}

/// How far the passes have come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Stage {
    /// A `SpeculateInt32` whose uses all truncate may yet lose its check. So a use of a number must not be folded
    /// away on the strength of its range, and only ranges that would survive wrapping are inferred.
    Speculative,
    /// Every guard is there to stay.
    Exact,
    /// Representations are selected.
    Machine,
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub stage: Stage,
    pub target: Arc<Target>,
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub order: Vec<BlockId>,
    pub states: Vec<FrameState>,
    pub shape_sets: Vec<ShapeSet>,
    pub allocations: Vec<Allocation>,
    pub functions: Vec<RuntimeFunction>,
    constants: FxHashMap<(u64, Rep), Value>,
}

impl Graph {
    pub fn new(target: Arc<Target>) -> Graph {
        Graph {
            stage: Stage::Speculative,
            target,
            nodes: Vec::new(),
            blocks: Vec::new(),
            order: Vec::new(),
            states: Vec::new(),
            shape_sets: Vec::new(),
            allocations: Vec::new(),
            functions: Vec::new(),
            constants: FxHashMap::default(),
        }
    }

    /// Adds a node that stands in no block yet.
    pub fn add_node(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value(self.nodes.len() as u32 - 1)
    }

    /// Adds a block that is not in `order` yet.
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_edge(&mut self, from: BlockId, to: BlockId) {
        self[from].successors.push(to);
        self[to].predecessors.push(from);
    }

    pub fn add_state(&mut self, state: FrameState) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    pub fn add_allocation(&mut self, allocation: Allocation) -> AllocationId {
        self.allocations.push(allocation);
        AllocationId(self.allocations.len() as u32 - 1)
    }

    /// Equal sets get one id.
    pub fn shape_set(&mut self, set: ShapeSet) -> ShapeSetId {
        ShapeSetId(intern(&mut self.shape_sets, &set, PartialEq::eq))
    }

    pub fn function(&mut self, function: &RuntimeFunction) -> FunctionId {
        FunctionId(intern(&mut self.functions, function, |a, b| a.address == b.address && a.name == b.name))
    }

    pub fn constant(&mut self, bits: u64, rep: Rep, ty: Type) -> Value {
        if let Some(&value) = self.constants.get(&(bits, rep)) {
            return value;
        }
        let value = self.add_node(Node { rep, ..Node::new(Op::Constant(bits), &[], ty) });
        self.constants.insert((bits, rep), value);
        value
    }

    /// The number that `value` is, if it is a constant one, in any representation.
    pub fn as_number(&self, value: Value) -> Option<f64> {
        let Op::Constant(bits) = self[value].op else { return None };
        match self[value].rep {
            Rep::Tagged => tagged::as_number(bits),
            Rep::I32 => Some(f64::from(bits as i32)),
            Rep::U32 => Some(f64::from(bits as u32)),
            Rep::F64 if bits != tagged::HOLE_NAN => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The input that `value` is, unchanged, if it only refines or checks that input.
    pub fn refined(&self, value: Value) -> Option<Value> {
        let node = &self[value];
        match node.op {
            Op::Refine(_) | Op::Narrow { .. } | Op::CheckKind(_) | Op::CheckShape(_) | Op::CheckBounds => {
                Some(node.inputs[0])
            }
            Op::Check { .. } => node.inputs.get(1).copied(),
            _ => None,
        }
    }

    /// What `value` is under all its refinements. Values with one identity are equal.
    pub fn identity(&self, mut value: Value) -> Value {
        while let Some(input) = self.refined(value) {
            value = input;
        }
        value
    }

    /// The phis and nodes of all blocks, in order.
    pub fn placed(&self) -> impl Iterator<Item = Value> {
        self.order.iter().flat_map(|&block| self[block].phis.iter().chain(&self[block].nodes)).copied()
    }

    /// Calls `visit` for each value in a state that a node or a loop header holds. A shared state is visited once.
    pub fn for_each_state_value(&self, mut visit: impl FnMut(Value)) {
        let mut seen = vec![false; self.states.len()];
        let entries = self.order.iter().filter_map(|&block| self[block].header.as_ref()?.entry_state);
        for state in self.placed().filter_map(|value| self[value].state).chain(entries) {
            let mut next = Some(state);
            while let Some(state) = next.filter(|state| !std::mem::replace(&mut seen[state.index()], true)) {
                self[state].values.iter().for_each(|entry| visit(entry.1));
                next = self[state].parent;
            }
        }
    }

    pub fn terminator(&self, block: BlockId) -> Value {
        *self[block].nodes.last().expect("a block ends in a terminator")
    }

    /// Where `from` stands among the predecessors of `to`, and so among the inputs of its phis.
    pub fn predecessor_index(&self, from: BlockId, to: BlockId) -> usize {
        self[to].predecessors.iter().position(|&block| block == from).expect("an edge is listed at both ends")
    }

    pub fn number(&mut self, value: f64) -> Value {
        self.constant(tagged::from_number(value), Rep::Tagged, Type::of_number(value))
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        let (bits, kinds) = if value { (tagged::TRUE, Kinds::TRUE) } else { (tagged::FALSE, Kinds::FALSE) };
        self.constant(bits, Rep::Tagged, Type::of(kinds))
    }
}

fn intern<T: Clone>(table: &mut Vec<T>, item: &T, same: impl Fn(&T, &T) -> bool) -> u32 {
    let index = table.iter().position(|known| same(known, item)).unwrap_or_else(|| {
        table.push(item.clone());
        table.len() - 1
    });
    index as u32
}
