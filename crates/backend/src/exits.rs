//! What an exit leaves behind for the deoptimizer.
//!
//! All exits with one frame state share its *layout*, which names run-time values by number. Each exit adds only
//! two bytes for each of those, to say where the register allocator had put it.

use kickdown_ir::{Allocation, ExitReason, Graph, NumberOp, Op, Origin, Rep, Resume, StateId, Value};
use rustc_hash::FxHashMap;

/// The registers at an exit, by hardware number. A lazy exit has its call's result in the first general one.
#[repr(C)]
#[derive(Clone, Debug)]
pub struct SavedRegisters {
    pub general: [u64; 16],
    pub float: [u64; 16],
}

/// A value that an exit needs. [`Exits::locate`] says where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source(SourceKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SourceKind {
    Constant(u32, Rep),
    Operand(u32, Rep),
    Virtual(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Constant(u64),
    General(u8),
    Float(u8),
    /// At this distance from the frame pointer.
    Slot(i32),
}

impl Place {
    /// The raw bits. An `F64` may be a foreign NaN.
    ///
    /// # Safety
    /// `frame_pointer` must be that of the standing frame whose exit gave this place.
    pub unsafe fn read(self, registers: &SavedRegisters, frame_pointer: *const u8) -> u64 {
        match self {
            Place::Constant(bits) => bits,
            Place::General(number) => registers.general[usize::from(number)],
            Place::Float(number) => registers.float[usize::from(number)],
            // SAFETY: the slot lies in the frame, and the code wrote it before the exit.
            Place::Slot(offset) => unsafe { frame_pointer.offset(offset as isize).cast::<u64>().read() },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Location<'a> {
    Real(Place, Rep),
    /// A cell to allocate, with a source for each field. Within an exit, one identity is one cell, and fields may
    /// lead back to it. A field's value may have any representation.
    Cell {
        identity: u32,
        allocation: &'a Allocation,
        fields: &'a [Source],
    },
    /// A number to compute.
    Number {
        op: NumberOp,
        left: Source,
        right: Source,
    },
}

#[derive(Debug)]
enum Virtual {
    Cell { identity: u32, allocation: Allocation, fields: Box<[Source]> },
    Number(NumberOp, Source, Source),
}

#[derive(Debug)]
pub struct ExitFrame {
    pub origin: Origin,
    pub resume: Resume,
    pub values: Box<[(u16, Source)]>,
}

#[derive(Debug)]
struct Layout {
    frames: Box<[ExitFrame]>,
    virtuals: Box<[Virtual]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub return_offset: u32,
    pub reason: ExitReason,
    pub origin: Origin,
    /// Nothing failed: see `Options::forced_exits`.
    pub forced: bool,
    pub(crate) layout: u32,
    pub(crate) first_place: u32,
}

/// How a place is packed: general registers, then float registers, then spill slots.
pub(crate) const FIRST_FLOAT: u16 = 16;
pub(crate) const FIRST_SLOT: u16 = 32;

pub(crate) fn slot_offset(slot: usize) -> i32 {
    -8 * (slot as i32 + 1)
}

#[derive(Debug, Default)]
pub struct Exits {
    /// By return offset.
    pub(crate) exits: Vec<Exit>,
    pub(crate) places: Vec<u16>,
    layouts: Vec<Layout>,
    constants: Vec<u64>,
}

impl Exits {
    pub fn all(&self) -> &[Exit] {
        &self.exits
    }

    pub fn at(&self, return_offset: u32) -> Option<&Exit> {
        let index = self.exits.binary_search_by_key(&return_offset, |exit| exit.return_offset).ok()?;
        Some(&self.exits[index])
    }

    /// Outermost first.
    pub fn frames(&self, exit: &Exit) -> &[ExitFrame] {
        &self.layouts[exit.layout as usize].frames
    }

    pub fn locate(&self, exit: &Exit, source: Source) -> Location<'_> {
        match source.0 {
            SourceKind::Constant(index, rep) => Location::Real(Place::Constant(self.constants[index as usize]), rep),
            SourceKind::Operand(index, rep) => {
                let place = match self.places[(exit.first_place + index) as usize] {
                    number @ ..FIRST_FLOAT => Place::General(number as u8),
                    number @ FIRST_FLOAT..FIRST_SLOT => Place::Float((number - FIRST_FLOAT) as u8),
                    slot => Place::Slot(slot_offset(usize::from(slot - FIRST_SLOT))),
                };
                Location::Real(place, rep)
            }
            SourceKind::Virtual(index) => match self.layouts[exit.layout as usize].virtuals[index as usize] {
                Virtual::Cell { identity, ref allocation, ref fields } => {
                    Location::Cell { identity, allocation, fields }
                }
                Virtual::Number(op, left, right) => Location::Number { op, left, right },
            },
        }
    }
}

/// Turns frame states into layouts.
#[derive(Default)]
pub(crate) struct LayoutBuilder {
    pub exits: Exits,
    known: FxHashMap<StateId, u32>,
    /// For each layout, the values that must be somewhere at run time.
    operands: Vec<Vec<Value>>,
    constants: FxHashMap<u64, u32>,
    /// Within one layout, the number of each operand and virtual node.
    numbers: FxHashMap<Value, u32>,
}

impl LayoutBuilder {
    pub fn operands(&self, layout: u32) -> &[Value] {
        &self.operands[layout as usize]
    }

    /// `roots` gives, for each value, the node that holds its bits.
    pub fn layout(&mut self, graph: &Graph, roots: &[Value], state: StateId) -> u32 {
        if let Some(&layout) = self.known.get(&state) {
            return layout;
        }
        self.numbers.clear();
        let (mut operands, mut pending) = (Vec::new(), Vec::new());
        let mut source = |value: Value, pending: &mut Vec<Value>| {
            let (root, rep) = (roots[value.index()], graph[value].rep);
            let mut number = |list: &mut Vec<Value>| {
                *self.numbers.entry(root).or_insert_with(|| {
                    list.push(root);
                    list.len() as u32 - 1
                })
            };
            Source(match graph[root].op {
                Op::Constant(bits) => {
                    let index = *self.constants.entry(bits).or_insert_with(|| {
                        self.exits.constants.push(bits);
                        self.exits.constants.len() as u32 - 1
                    });
                    SourceKind::Constant(index, rep)
                }
                op if op.is_virtual() => SourceKind::Virtual(number(pending)),
                _ => SourceKind::Operand(number(&mut operands), rep),
            })
        };
        let mut frames: Vec<_> = std::iter::successors(Some(&graph[state]), |state| Some(&graph[state.parent?]))
            .map(|state| ExitFrame {
                origin: state.origin,
                resume: state.resume,
                values: state.values.iter().map(|&(register, value)| (register, source(value, &mut pending))).collect(),
            })
            .collect();
        frames.reverse();
        let mut virtuals = Vec::new();
        while let Some(&value) = pending.get(virtuals.len()) {
            let fields: Box<[_]> = graph[value].inputs.iter().map(|&input| source(input, &mut pending)).collect();
            virtuals.push(match graph[value].op {
                Op::VirtualCell { allocation, identity } => {
                    Virtual::Cell { identity, allocation: graph[allocation].clone(), fields }
                }
                Op::VirtualNumber(op) => Virtual::Number(op, fields[0], fields[1]),
                _ => unreachable!("only virtual nodes are pending"),
            });
        }
        let layout = self.operands.len() as u32;
        self.operands.push(operands);
        self.exits.layouts.push(Layout { frames: frames.into(), virtuals: virtuals.into() });
        self.known.insert(state, layout);
        layout
    }
}
