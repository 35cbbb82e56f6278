//! A register language with JavaScript's arithmetic, and its interpreter. An object converts to NaN.

use crate::runtime::{OBJECT, Runtime, header, peek, poke};
use kickdown_ir::{Kinds, Memory, NumberOp, NumberUnary, Relation, tagged, to_int32};

pub const REGISTERS: usize = 20;
/// The first registers start as the arguments, and the rest as undefined.
pub const PARAMETERS: usize = 6;
/// The length of the one buffer, whatever it is viewed as.
pub const ELEMENTS: usize = 16;
/// What `Observe` throws on, and what makes it invalidate the code.
pub const THROWS: f64 = 1000.0;
pub const INVALIDATES: f64 = 255.0;

pub type Registers = [u64; REGISTERS];
pub type Program = Vec<Instruction>;

/// The first register is the result, where there is one.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Constant(usize, u64),
    Move(usize, usize),
    Binary(NumberOp, usize, usize, usize),
    Unary(NumberUnary, usize, usize),
    Compare(Relation, usize, usize, usize),
    StrictEqual(usize, usize, usize),
    Not(usize, usize),
    Is(Kinds, usize, usize),
    /// An object of shape 1 whose first two slots are given.
    New(usize, usize, usize),
    Global(usize),
    /// `(result, object, slot)`
    Get(usize, usize, u8),
    /// `(object, slot, value)`
    Set(usize, u8, usize),
    /// Swaps shapes 1 and 2, of which the second has its slots in reverse.
    Reshape(usize),
    GetElement(Memory, usize, usize),
    SetElement(Memory, usize, usize),
    /// Logs a value, and counts the call in the global object.
    Observe(usize, usize),
    JumpUnless(usize, usize),
    /// A backward jump ends a loop, and is the only one to its target.
    Jump(usize),
    Return(usize),
}

use Instruction::*;

impl Instruction {
    pub fn result(self) -> Option<usize> {
        match self {
            Constant(r, _) | Move(r, _) | Binary(_, r, ..) | Unary(_, r, _) | Compare(_, r, ..) | Global(r) => Some(r),
            StrictEqual(r, ..) | Not(r, _) | Is(_, r, _) | New(r, ..) | Get(r, ..) => Some(r),
            GetElement(_, r, _) | Observe(r, _) => Some(r),
            Set(..) | Reshape(_) | SetElement(..) | JumpUnless(..) | Jump(_) | Return(_) => None,
        }
    }

    pub fn inputs(self) -> Vec<usize> {
        match self {
            Constant(..) | Global(_) | Jump(_) => vec![],
            Move(_, a) | Unary(_, _, a) | Not(_, a) | Is(_, _, a) | Get(_, a, _) | Reshape(a) => vec![a],
            GetElement(_, _, a) | Observe(_, a) | JumpUnless(a, _) | Return(a) => vec![a],
            Binary(_, _, a, b) | Compare(_, _, a, b) | StrictEqual(_, a, b) | New(_, a, b) => vec![a, b],
            Set(a, _, b) | SetElement(_, a, b) => vec![a, b],
        }
    }
}

pub fn kind(value: u64) -> Kinds {
    match value {
        _ if tagged::as_number(value).is_some() => Kinds::NUMBER,
        tagged::UNDEFINED => Kinds::UNDEFINED,
        tagged::NULL => Kinds::NULL,
        tagged::FALSE => Kinds::FALSE,
        tagged::TRUE => Kinds::TRUE,
        _ => Kinds::OTHER_OBJECT,
    }
}

pub fn boolean(value: bool) -> u64 {
    tagged::FALSE + u64::from(value)
}

pub fn to_number(value: u64) -> f64 {
    tagged::as_number(value).unwrap_or(match value {
        tagged::NULL | tagged::FALSE => 0.0,
        tagged::TRUE => 1.0,
        _ => f64::NAN,
    })
}

fn is_truthy(value: u64) -> bool {
    shape(value).is_some() || to_number(value).abs() > 0.0
}

pub fn shape(value: u64) -> Option<u32> {
    (kind(value) == Kinds::OTHER_OBJECT).then(|| peek(value))
}

pub fn slot_offset(shape: u32, slot: u8) -> i32 {
    8 + 8 * i32::from(if shape == 1 { slot } else { 2 - slot })
}

pub fn show(value: u64) -> String {
    fn nested(value: u64, depth: u32) -> String {
        match (value, tagged::as_number(value)) {
            (tagged::EXCEPTION, _) => "exception".into(),
            (_, Some(number)) => format!("{number}"),
            _ if shape(value).is_none() || depth == 0 => kind(value).to_string(),
            _ => format!("{:?}{:?}", shape(value), peek::<[u64; 3]>(value + 8).map(|slot| nested(slot, depth - 1))),
        }
    }
    nested(value, 2)
}

pub fn binary(op: NumberOp, a: u64, b: u64) -> u64 {
    tagged::from_number(op.evaluate(to_number(a), to_number(b)).expect("there is no power"))
}

pub fn compare(relation: Relation, a: u64, b: u64) -> u64 {
    let nullish = [a, b].map(|value| kind(value).is(Kinds::NULLISH));
    boolean(match relation {
        Relation::Equal if nullish.contains(&true) => nullish == [true; 2],
        Relation::Equal if shape(a).is_some() => a == b,
        _ => relation.evaluate(to_number(a), to_number(b)),
    })
}

pub extern "C" fn observe(runtime: &mut Runtime, value: u64) -> u64 {
    runtime.log.push(show(value));
    poke(runtime.global + 8, tagged::from_int32(runtime.log.len() as i32));
    if tagged::as_number(value) == Some(INVALIDATES) {
        runtime.invalidate();
    }
    crate::runtime::clobber_volatile_registers();
    if tagged::as_number(value) == Some(THROWS) { tagged::EXCEPTION } else { value }
}

pub fn element_index(value: u64) -> Option<u64> {
    (0..ELEMENTS as u64).find(|&index| tagged::as_number(value) == Some(index as f64))
}

fn get_element(address: u64, memory: Memory) -> f64 {
    match memory {
        Memory::I8 => peek::<i8>(address).into(),
        Memory::U8 => peek::<u8>(address).into(),
        Memory::I16 => peek::<i16>(address).into(),
        Memory::U16 => peek::<u16>(address).into(),
        Memory::I32 => peek::<i32>(address).into(),
        Memory::U32 => peek::<u32>(address).into(),
        Memory::F32 => peek::<f32>(address).into(),
        _ => peek(address),
    }
}

fn set_element(address: u64, memory: Memory, value: f64) {
    match memory {
        Memory::I8 | Memory::U8 => poke(address, to_int32(value) as u8),
        Memory::I16 | Memory::U16 => poke(address, to_int32(value) as u16),
        Memory::I32 | Memory::U32 => poke(address, to_int32(value)),
        Memory::F32 => poke(address, value as f32),
        _ => poke(address, value),
    }
}

/// `record` sees each instruction's inputs, followed by its result.
pub fn interpret(runtime: &mut Runtime, mut pc: usize, mut r: Registers, record: &mut dyn FnMut(usize, &[u64])) -> u64 {
    loop {
        let (instruction, at) = (runtime.program[pc], pc);
        let mut seen: Vec<_> = instruction.inputs().into_iter().map(|input| r[input]).collect();
        record(at, &seen);
        pc += 1;
        let slot = |object: u64, slot| shape(object).map(|shape| object + slot_offset(shape, slot) as u64);
        let element = |memory: Memory, index| Some(runtime.elements + element_index(index)? * u64::from(memory.size()));
        let result = match instruction {
            Constant(_, bits) => bits,
            Move(_, a) => r[a],
            Binary(op, _, a, b) => binary(op, r[a], r[b]),
            Unary(op, _, a) => tagged::from_number(op.evaluate(to_number(r[a]))),
            Compare(relation, _, a, b) => compare(relation, r[a], r[b]),
            StrictEqual(_, a, b) => {
                boolean(tagged::as_number(r[a]).map_or(r[a] == r[b], |a| Some(a) == tagged::as_number(r[b])))
            }
            Not(_, a) => boolean(!is_truthy(r[a])),
            Is(kinds, _, a) => boolean(kind(r[a]).is(kinds)),
            New(_, a, b) => runtime.cell(header(1, OBJECT), [r[a], r[b], tagged::UNDEFINED]),
            Global(_) => runtime.global,
            Get(_, object, index) => slot(r[object], index).map_or(tagged::UNDEFINED, peek),
            GetElement(memory, _, index) => {
                element(memory, r[index]).map_or(tagged::UNDEFINED, |at| tagged::from_number(get_element(at, memory)))
            }
            Observe(_, a) => observe(runtime, r[a]),
            Return(a) => return r[a],
            _ => {
                match instruction {
                    Set(object, index, a) => slot(r[object], index).into_iter().for_each(|at| poke(at, r[a])),
                    Reshape(object) => shape(r[object]).into_iter().for_each(|shape| poke(r[object], 3 - shape)),
                    SetElement(memory, index, a) => {
                        // The bits of a NaN are not specified, and another view could read them.
                        let value = Some(to_number(r[a])).filter(|value| !value.is_nan()).unwrap_or(0.0);
                        element(memory, r[index]).into_iter().for_each(|at| set_element(at, memory, value));
                    }
                    JumpUnless(condition, _) if is_truthy(r[condition]) => {}
                    JumpUnless(_, target) | Jump(target) => pc = target,
                    _ => unreachable!(),
                }
                continue;
            }
        };
        if result == tagged::EXCEPTION {
            return result;
        }
        seen.push(result);
        record(at, &seen);
        r[instruction.result().expect("it has a result")] = result;
    }
}

/// Writes structured programs.
#[derive(Default)]
pub struct Writer(pub Program);

/// The register that `Writer` keeps for itself.
pub const TEMPORARY: usize = REGISTERS - 1;

impl Writer {
    pub fn add(&mut self, instruction: Instruction) -> &mut Writer {
        self.0.push(instruction);
        self
    }

    pub fn number(&mut self, result: usize, value: f64) -> &mut Writer {
        self.add(Constant(result, tagged::from_number(value)))
    }

    pub fn with_constant(&mut self, op: NumberOp, result: usize, a: usize, constant: f64) -> &mut Writer {
        self.number(TEMPORARY, constant).add(Binary(op, result, a, TEMPORARY))
    }

    /// `arm` writes the true arm, then the false one.
    pub fn branch(&mut self, condition: usize, mut arm: impl FnMut(&mut Writer, bool)) -> &mut Writer {
        let branch = self.0.len();
        arm(self.add(Jump(0)), true);
        let jump = self.0.len();
        arm(self.add(Jump(0)), false);
        (self.0[branch], self.0[jump]) = (JumpUnless(condition, jump + 1), Jump(self.0.len()));
        self
    }

    /// `for (counter = 0; counter < limit; counter++) body`
    pub fn count(&mut self, counter: usize, limit: usize, body: impl FnOnce(&mut Writer)) -> &mut Writer {
        let header = self.number(counter, 0.0).0.len();
        body(self.add(Compare(Relation::Less, TEMPORARY, counter, limit)).add(Jump(0)));
        self.with_constant(NumberOp::Add, counter, counter, 1.0).add(Jump(header));
        self.0[header + 1] = JumpUnless(TEMPORARY, self.0.len());
        self
    }
}
