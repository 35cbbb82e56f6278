//! What each operator reads, writes and may do besides giving its value.

use crate::{AliasClass, CallEffects, Failure, Graph, Kinds, MachineOp, Node, Op};

/// A part of memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    None,
    Class(AliasClass),
    Classes(&'static [AliasClass]),
    All,
}

impl Access {
    /// The classes that it names. `All` names none.
    pub fn classes(&self) -> &[AliasClass] {
        match self {
            Access::None | Access::All => &[],
            Access::Class(class) => std::slice::from_ref(class),
            Access::Classes(classes) => classes,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Effects {
    pub reads: Access,
    pub writes: Access,
    /// It is a guard.
    pub exits: bool,
    /// It throws, polls or ends a block, so it stays even if its value is unused.
    pub control: bool,
    /// It may collect garbage.
    pub collects: bool,
    /// Its value depends on where it stands, or is new each time, so it is neither merged nor moved.
    pub pinned: bool,
}

impl Effects {
    const PURE: Effects = Effects {
        reads: Access::None,
        writes: Access::None,
        exits: false,
        control: false,
        collects: false,
        pinned: false,
    };
    const GUARD: Effects = Effects { exits: true, ..Effects::PURE };
    const PINNED: Effects = Effects { pinned: true, ..Effects::PURE };
    const CONTROL: Effects = Effects { control: true, ..Effects::PINNED };
    const ANYTHING: Effects = Effects { reads: Access::All, writes: Access::All, collects: true, ..Effects::CONTROL };

    /// Whether the node must run even if nothing uses its value.
    pub fn is_required(&self) -> bool {
        self.writes != Access::None || self.exits || self.control
    }
}

pub fn effects(graph: &Graph, node: &Node) -> Effects {
    let reading = |class| if class == AliasClass::IMMUTABLE { Access::None } else { Access::Class(class) };
    let shape = |set| if graph.shape_sets[set as usize].stable { Access::None } else { reading(AliasClass::SHAPE) };
    match node.op {
        Op::Constant(_)
        | Op::Runtime
        | Op::Select
        | Op::Number(_)
        | Op::NumberUnary(_)
        | Op::NumberCompare(_)
        | Op::OddballToNumber
        | Op::ToBoolean
        | Op::SameBits
        | Op::IsKind(_)
        | Op::IsBoxedInt32
        | Op::Not
        | Op::IsHoleNan
        | Op::VirtualCell { .. }
        | Op::VirtualNumber(_) => Effects::PURE,
        Op::StrictEqual => {
            // Comparing may flatten a rope.
            let collects = node.inputs.iter().all(|&input| graph[input].ty.may_be(Kinds::STRING));
            Effects { collects, ..Effects::PURE }
        }
        Op::Parameter(_) | Op::Phi | Op::Refine(_) | Op::Narrow { .. } | Op::Threw => Effects::PINNED,
        Op::SpeculateInt32(_) | Op::CheckKind(_) | Op::CheckInt32 | Op::CheckBounds | Op::Check { .. } => {
            Effects::GUARD
        }
        // A cell may enter a stable shape, so only a check that passed holds for ever.
        Op::HasShape(_) => Effects { reads: reading(AliasClass::SHAPE), ..Effects::PURE },
        Op::CheckShape(set) => Effects { reads: shape(set.0), ..Effects::GUARD },
        Op::Load(field) | Op::LoadElement(field) => Effects { reads: reading(field.class), ..Effects::PURE },
        Op::Store { field, .. } | Op::StoreElement { field, .. } => {
            Effects { writes: Access::Class(field.class), ..Effects::PINNED }
        }
        Op::StoreShape(_) => Effects { writes: Access::Class(AliasClass::SHAPE), ..Effects::PINNED },
        Op::Allocate(_) => Effects { collects: true, ..Effects::PINNED },
        Op::Generic(..) | Op::CallScript(_) => Effects::ANYTHING,
        Op::CallRuntime(function) => {
            let function = &graph[function];
            let (reads, writes) = match function.effects {
                CallEffects::Pure => (Access::None, Access::None),
                CallEffects::Reads => (Access::All, Access::None),
                CallEffects::Writes(classes) => (Access::All, Access::Classes(classes)),
                CallEffects::Anything => (Access::All, Access::All),
            };
            let control = function.failure == Failure::Throws;
            Effects {
                reads,
                writes,
                exits: matches!(function.failure, Failure::Exits(_)),
                control,
                collects: function.takes_runtime,
                pinned: control || function.effects != CallEffects::Pure,
            }
        }
        Op::Machine(op) if op.is_guard() => Effects::GUARD,
        Op::Machine(_) => Effects::PURE,
        Op::Poll | Op::Jump | Op::Branch | Op::Switch { .. } | Op::Return | Op::Unwind | Op::Exit(_) => {
            Effects::CONTROL
        }
    }
}

impl MachineOp {
    pub fn is_guard(self) -> bool {
        use MachineOp::*;
        matches!(
            self,
            Int32AddWithOverflow
                | Int32SubWithOverflow
                | Int32MulWithOverflow { .. }
                | Int32DivExact
                | Int32ModExact
                | CheckedUnboxFloat64
        )
    }
}
