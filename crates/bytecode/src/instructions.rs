//! The instruction table. Encoder, decoder, printer and liveness all derive from it.
//!
//! An instruction is an opcode byte, a feedback byte and its operands, unaligned. The emitter leaves the feedback
//! byte zero; each runtime records what it sees in its own copy of the code.
//!
//! The hole is a value that scripts never see. It marks a binding before its initialization, an elision in an
//! array literal, and the end of an iteration.

use crate::Intrinsic;
use crate::operands::{Comparison, Def, Operand, Reg, Role, Target, TypeName, Use, UseDef, Uses};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// May throw, and may run script code. Such an instruction has a source position.
    Throws,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// May go on to the next instruction, as well as to any jump target.
    Next,
    End,
}

macro_rules! role {
    (Def, $value:expr) => {
        Role::Def($value)
    };
    (Use, $value:expr) => {
        Role::Use($value)
    };
    (UseDef, $value:expr) => {
        Role::UseDef($value)
    };
    (Uses, $value:expr) => {
        Role::Uses($value)
    };
    (Target, $value:expr) => {
        Role::Jump($value)
    };
    ($other:ident, $value:expr) => {
        Role::Other
    };
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ident),* } $effect:ident $flow:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Opcode { $($name,)* }

        /// A decoded instruction.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Instruction { $($(#[$doc])* $name { $($field: $type),* },)* }

        /// Each instruction as it lies in memory, for an interpreter to read in place.
        pub mod layout {
            use super::*;
            $(
                #[derive(Clone, Copy)]
                #[repr(C, packed)]
                pub struct $name { pub opcode: Opcode, pub feedback: u8, $(pub $field: $type),* }
            )*
        }

        impl Opcode {
            const ALL: &[Opcode] = &[$(Opcode::$name,)*];

            /// The length of the encoded instruction in bytes.
            pub const fn size(self) -> usize {
                match self { $(Opcode::$name => size_of::<layout::$name>(),)* }
            }

            pub const fn effect(self) -> Effect {
                match self { $(Opcode::$name => Effect::$effect,)* }
            }

            pub const fn flow(self) -> Flow {
                match self { $(Opcode::$name => Flow::$flow,)* }
            }
        }

        impl Instruction {
            pub fn opcode(&self) -> Opcode {
                match self { $(Instruction::$name { .. } => Opcode::$name,)* }
            }

            pub fn encode(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&[self.opcode() as u8, 0]);
                match *self { $(Instruction::$name { $($field),* } => { $($field.write(out);)* })* }
            }

            /// Decodes the instruction that starts at `pc`.
            pub fn decode(code: &[u8], pc: usize) -> Instruction {
                let bytes = &mut &code[pc + 2..];
                match Opcode::ALL[usize::from(code[pc])] {
                    $(Opcode::$name => Instruction::$name { $($field: Operand::read(bytes)),* },)*
                }
            }

            /// Visits each operand with its name, its role and its value.
            pub fn for_each_operand(&self, mut visit: impl FnMut(&'static str, Role, &dyn fmt::Debug)) {
                match *self {
                    $(Instruction::$name { $($field),* } => {
                        $(visit(stringify!($field), role!($type, $field), &$field);)*
                    })*
                }
            }
        }
    };
}

instructions! {
    Move { dst: Def, src: Use } Pure Next;
    LoadUndefined { dst: Def } Pure Next;
    LoadNull { dst: Def } Pure Next;
    LoadBoolean { dst: Def, value: bool } Pure Next;
    LoadHole { dst: Def } Pure Next;
    LoadInt { dst: Def, value: i32 } Pure Next;
    LoadConstant { dst: Def, constant: u32 } Pure Next;
    /// `new.target`, or the generator being resumed, or `undefined`. It is the first instruction of a function
    /// with `reads_new_target`, and stands nowhere else.
    LoadNewTarget { dst: Def } Pure Next;
    /// A sloppy function's receiver: the global object for a nullish value, a wrapper for a primitive.
    CoerceThis { dst: Def, src: Use } Pure Next;

    Add { dst: Def, lhs: Use, rhs: Use } Throws Next;
    Sub { dst: Def, lhs: Use, rhs: Use } Throws Next;
    Mul { dst: Def, lhs: Use, rhs: Use } Throws Next;
    Div { dst: Def, lhs: Use, rhs: Use } Throws Next;
    Mod { dst: Def, lhs: Use, rhs: Use } Throws Next;
    Pow { dst: Def, lhs: Use, rhs: Use } Throws Next;
    BitAnd { dst: Def, lhs: Use, rhs: Use } Throws Next;
    BitOr { dst: Def, lhs: Use, rhs: Use } Throws Next;
    BitXor { dst: Def, lhs: Use, rhs: Use } Throws Next;
    Shl { dst: Def, lhs: Use, rhs: Use } Throws Next;
    /// `>>`
    Sar { dst: Def, lhs: Use, rhs: Use } Throws Next;
    /// `>>>`
    Shr { dst: Def, lhs: Use, rhs: Use } Throws Next;
    AddInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    SubInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    MulInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    BitAndInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    BitOrInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    ShlInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    SarInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    ShrInt { dst: Def, lhs: Use, rhs: i32 } Throws Next;
    Negate { dst: Def, src: Use } Throws Next;
    BitNot { dst: Def, src: Use } Throws Next;
    /// ToNumeric, plus one.
    Increment { dst: Def, src: Use } Throws Next;
    /// ToNumeric, minus one.
    Decrement { dst: Def, src: Use } Throws Next;
    ToNumber { dst: Def, src: Use } Throws Next;
    ToNumeric { dst: Def, src: Use } Throws Next;
    /// A template literal is `ToString` of each part, joined by `Add`.
    ToString { dst: Def, src: Use } Throws Next;
    /// Converts an object to a string or symbol. A primitive stays as it is: its conversion cannot be observed.
    /// So does any key of a nullish `object`, since that access throws first.
    ToPropertyKey { dst: Def, src: Use, object: Use } Throws Next;
    Not { dst: Def, src: Use } Pure Next;
    TypeOf { dst: Def, src: Use } Pure Next;
    /// `dst = (lhs op rhs) == sense`
    Compare { dst: Def, lhs: Use, rhs: Use, op: Comparison, sense: bool } Throws Next;
    /// `site` is a call site: it records the constructor.
    InstanceOf { dst: Def, value: Use, constructor: Use, site: u32 } Throws Next;

    Jump { target: Target } Pure End;
    /// The back edge of a loop. It polls for interrupts, which scripts cannot catch.
    JumpBack { target: Target } Pure End;
    /// Like every conditional jump, it jumps when its test's outcome equals `sense`.
    JumpIfTruthy { src: Use, sense: bool, target: Target } Pure Next;
    JumpIfUndefined { src: Use, sense: bool, target: Target } Pure Next;
    JumpIfNull { src: Use, sense: bool, target: Target } Pure Next;
    /// Also `== null` and `== undefined`.
    JumpIfNullish { src: Use, sense: bool, target: Target } Pure Next;
    JumpIfHole { src: Use, sense: bool, target: Target } Pure Next;
    /// Tests for any object, functions included.
    JumpIfObject { src: Use, sense: bool, target: Target } Pure Next;
    JumpIfTypeOf { src: Use, name: TypeName, sense: bool, target: Target } Pure Next;
    JumpIfLess { lhs: Use, rhs: Use, sense: bool, target: Target } Throws Next;
    JumpIfLessEqual { lhs: Use, rhs: Use, sense: bool, target: Target } Throws Next;
    JumpIfGreater { lhs: Use, rhs: Use, sense: bool, target: Target } Throws Next;
    JumpIfGreaterEqual { lhs: Use, rhs: Use, sense: bool, target: Target } Throws Next;
    JumpIfEqual { lhs: Use, rhs: Use, sense: bool, target: Target } Throws Next;
    JumpIfStrictEqual { lhs: Use, rhs: Use, sense: bool, target: Target } Pure Next;
    /// Jumps through `switch_tables[table]` if `src` is a number equal to one of its cases, else goes on.
    SwitchInt { src: Use, table: u32 } Pure Next;
    /// The caller of a base constructor substitutes `this` for a result that is not an object. A derived
    /// constructor's own code does that, with its checks.
    Return { src: Use } Pure End;
    Throw { src: Use } Throws End;
    /// Throws what `Throw` would, for the end of a `finally` block: the exception keeps its first position.
    Rethrow { src: Use } Throws End;
    /// Throws the ReferenceError for using the binding `constants[name]` early, if `src` is the hole.
    CheckInitialized { src: Use, name: u32 } Throws Next;
    /// Throws the TypeError for destructuring a nullish value.
    CheckCoercible { src: Use } Throws Next;

    /// A context laid out by `contexts[layout]`.
    NewContext { dst: Def, parent: Use, layout: u32 } Pure Next;
    /// A context with the same parent and values, for the next iteration of a loop.
    CopyContext { dst: Def, src: Use, layout: u32 } Pure Next;
    /// Reads a slot of the context `depth` parents above `context`.
    LoadSlot { dst: Def, context: Use, depth: u16, slot: u32 } Pure Next;
    /// A slot's first write in its context, which nothing can have preceded: the initialization of a parameter,
    /// a lexical binding or a hoisted function. The optimizer takes a slot that saw only this for a constant.
    InitSlot { context: Use, slot: u32, value: Use } Pure Next;
    /// Any other write, `var` initializers included. Checks for the hole or for `const` are separate.
    StoreSlot { context: Use, depth: u16, slot: u32, value: Use } Pure Next;
    /// Reads a global lexical binding (checking for the hole) or else a property of the global object.
    /// `site` indexes `named_sites`. With `for_typeof`, a missing name gives `undefined`.
    LoadGlobal { dst: Def, site: u32, for_typeof: bool } Throws Next;
    /// Assigns, with the checks for the hole, for `const`, and in strict code for a missing name.
    StoreGlobal { site: u32, value: Use } Throws Next;
    /// A closure of `functions[function]`. A closure holds only its context: an arrow function's `this` and a
    /// method's home object are captured variables like any other.
    NewClosure { dst: Def, context: Use, function: u32 } Pure Next;
    /// An arguments object. `mapped` ones alias nothing until `Intrinsic::MapArguments`; they differ in `callee`.
    CreateArguments { dst: Def, mapped: bool } Pure Next;
    /// An array of the arguments from index `first` on.
    CreateRest { dst: Def, first: u16 } Pure Next;

    /// `site` indexes `named_sites`, whose names are never array indices.
    GetNamed { dst: Def, object: Use, site: u32 } Throws Next;
    /// Strictness is the function's.
    SetNamed { object: Use, site: u32, value: Use } Throws Next;
    /// CreateDataPropertyOrThrow, for literals and class fields.
    DefineNamed { object: Use, site: u32, value: Use } Throws Next;
    /// `site` is below `keyed_site_count`. The key may be a private name, which throws if it is absent; a private
    /// method is a read-only property, and a private accessor an accessor, of each instance.
    GetKeyed { dst: Def, object: Use, key: Use, site: u32 } Throws Next;
    /// The key may be a private name, as for `GetKeyed`.
    SetKeyed { object: Use, key: Use, site: u32, value: Use } Throws Next;
    /// CreateDataPropertyOrThrow. The key may be a private name, which throws if it is present.
    DefineKeyed { object: Use, key: Use, site: u32, value: Use } Throws Next;
    /// `key in object`. The key may be a private name.
    HasKeyed { dst: Def, object: Use, key: Use, site: u32 } Throws Next;
    /// An object with the keys `object_literals[literal]` and these values, at most `MAX_LITERAL_VALUES`.
    /// What follows a literal's leading plain, distinct, non-index keys is defined one property at a time.
    NewObject { dst: Def, values: Uses, literal: u32 } Pure Next;
    /// An array of at most `MAX_LITERAL_VALUES` values, some of which may be holes. `site` is below
    /// `array_site_count`.
    NewArray { dst: Def, values: Uses, site: u32 } Pure Next;
    /// A copy-on-write array of `constant_arrays[elements]`, which is not empty.
    NewConstantArray { dst: Def, elements: u32, site: u32 } Pure Next;
    /// Adds a value, or the hole, to the end of an array that a literal or a spread call is building.
    Append { array: Use, value: Use } Throws Next;
    NewRegExp { dst: Def, regexp: u32 } Throws Next;

    /// A call with an undefined receiver. `site` is below `call_site_count`.
    Call { dst: Def, callee: Use, args: Uses, site: u32 } Throws Next;
    CallMethod { dst: Def, callee: Use, receiver: Use, args: Uses, site: u32 } Throws Next;
    /// Exactly `function.apply(receiver, arguments)` in a function with `only_reads_arguments`, where `apply`
    /// holds the value of `function.apply`.
    CallApply { dst: Def, apply: Use, function: Use, receiver: Use, arguments: Use, site: u32 } Throws Next;
    /// `new`, where `new_target` is the same register as `callee`, and `super(…)`.
    Construct { dst: Def, callee: Use, new_target: Use, args: Uses, site: u32 } Throws Next;
    /// Everything too rare to have an instruction.
    CallIntrinsic { dst: Def, args: Uses, intrinsic: Intrinsic } Throws Next;

    /// The keys that `for…in` visits in `object`, which is an object (see `Intrinsic::ToObject`).
    ForInOpen { dst: Def, object: Use } Throws Next;
    /// The next key that `object` still has, or the hole. `index` starts as the integer 0. The next instruction
    /// is always `JumpIfHole` on `dst` with a true sense.
    ForInNext { dst: Def, object: Use, keys: Use, index: UseDef } Throws Next;
    /// Opening a synchronous iterator takes this and the next two instructions, in order. `cursor` becomes the
    /// integer 0 if `source` is an array that can be stepped without an iterator object, else `undefined`.
    IteratorCursor { cursor: Def, source: Use } Pure Next;
    /// `source` itself if `cursor` is an integer, else the checked result of `source[Symbol.iterator]()`.
    IteratorOpen { iterator: Def, source: Use, cursor: Use } Throws Next;
    /// `cursor` if that is an integer, else `iterator.next`, with null for a number. `dst` is `cursor`.
    IteratorMethod { dst: Def, iterator: Use, cursor: Use } Throws Next;
    /// The next value, or the hole when done. `site` is a keyed site. The next instruction is always `JumpIfHole`
    /// on `dst`, with either sense. `dst` is not `cursor`.
    IteratorNext { dst: Def, iterator: Use, cursor: UseDef, site: u32 } Throws Next;
    /// IteratorClose. With `throwing`, errors from closing are dropped; the code then rethrows its own.
    IteratorClose { iterator: Use, cursor: Use, throwing: bool } Throws Next;

    /// Saves the registers `resume_points[point].live` in a generator (or async function) object, and `point` as
    /// where it resumes. A `Return` follows, perhaps after intrinsics.
    Suspend { generator: Use, point: u32 } Pure Next;
    /// A generator resumes through a call of its closure with the generator as `new.target`. This instruction
    /// then sets every register but `generator` to what was saved (or `undefined`), and `point` to the resume
    /// point. `SwitchInt`s follow: here, and again at the header of each loop on the way, so that loops keep one
    /// entry.
    Resume { point: Def, generator: Use } Pure Next;
}

impl Instruction {
    /// The register that receives the instruction's result.
    pub fn destination(&self) -> Option<Reg> {
        let mut destination = None;
        self.for_each_operand(|_, role, _| {
            if let Role::Def(reg) = role {
                destination = Some(reg);
            }
        });
        destination
    }

    /// Where the instruction at `pc` may jump, other than through a switch table.
    pub fn jump_target(&self, pc: usize) -> Option<usize> {
        let mut target = None;
        self.for_each_operand(|_, role, _| {
            if let Role::Jump(distance) = role {
                target = Some(pc.wrapping_add_signed(distance as isize));
            }
        });
        target
    }
}

/// Decodes `code` in order, giving each instruction with its offset.
pub fn decode_all(code: &[u8]) -> impl Iterator<Item = (usize, Instruction)> {
    let mut pc = 0;
    std::iter::from_fn(move || {
        let at = pc;
        let instruction = (at < code.len()).then(|| Instruction::decode(code, at))?;
        pc += instruction.opcode().size();
        Some((at, instruction))
    })
}
