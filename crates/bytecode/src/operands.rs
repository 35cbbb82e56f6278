//! Operand types and their encoding.

use crate::Intrinsic;
use std::fmt;

/// A slot of the interpreter's frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Reg(pub u16);

impl Reg {
    /// The running closure.
    pub const CALLEE: Reg = Reg(0);
    /// The context that the closure captured.
    pub const CONTEXT: Reg = Reg(1);
    /// The receiver as the caller passed it. A base constructor gets the new object here.
    pub const THIS: Reg = Reg(2);
    /// Parameters follow in order; a missing one is `undefined`.
    pub const FIRST_PARAMETER: Reg = Reg(3);

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Reg::CALLEE => f.write_str("callee"),
            Reg::CONTEXT => f.write_str("context"),
            Reg::THIS => f.write_str("this"),
            Reg(n) => write!(f, "r{n}"),
        }
    }
}

/// Consecutive registers that an instruction reads.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, packed)]
pub struct Uses {
    pub first: Reg,
    pub count: u16,
}

impl Uses {
    pub const NONE: Uses = Uses { first: Reg(0), count: 0 };

    pub fn iter(self) -> impl ExactSizeIterator<Item = Reg> + DoubleEndedIterator + Clone {
        (0..self.count).map(move |i| Reg(self.first.0 + i))
    }
}

impl fmt::Debug for Uses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// A register that the instruction writes.
pub type Def = Reg;
/// A register that the instruction reads.
pub type Use = Reg;
/// A register that the instruction reads and updates.
pub type UseDef = Reg;
/// A distance in bytes from the start of the instruction.
pub type Target = i32;

/// How an instruction treats an operand.
#[derive(Clone, Copy)]
pub enum Role {
    Def(Reg),
    Use(Reg),
    UseDef(Reg),
    Uses(Uses),
    Jump(Target),
    Other,
}

/// A field of an encoded instruction, in the machine's byte order.
pub(crate) trait Operand: Copy {
    fn write(self, out: &mut Vec<u8>);
    fn read(bytes: &mut &[u8]) -> Self;
}

macro_rules! integer_operands {
    ($($int:ty),*) => {$(
        impl Operand for $int {
            fn write(self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_ne_bytes());
            }

            fn read(bytes: &mut &[u8]) -> Self {
                let (head, rest) = bytes.split_first_chunk().expect("bytecode holds whole instructions");
                *bytes = rest;
                Self::from_ne_bytes(*head)
            }
        }
    )*};
}
integer_operands!(u8, u16, u32, i32);

impl Operand for bool {
    fn write(self, out: &mut Vec<u8>) {
        out.push(self.into());
    }

    fn read(bytes: &mut &[u8]) -> Self {
        u8::read(bytes) != 0
    }
}

impl Operand for Reg {
    fn write(self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        Reg(u16::read(bytes))
    }
}

impl Operand for Uses {
    fn write(self, out: &mut Vec<u8>) {
        self.first.write(out);
        self.count.write(out);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        Uses { first: Reg::read(bytes), count: u16::read(bytes) }
    }
}

/// Declares an enum that is encoded as one byte.
macro_rules! byte_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// Every variant, in the order of their encodings.
            pub const ALL: &[$name] = &[$($name::$variant,)*];
        }
    };
}
pub(crate) use byte_enum;

byte_enum! {
    Comparison { Less, LessEqual, Greater, GreaterEqual, Equal, StrictEqual, }
}

byte_enum! {
    /// A result of `typeof`.
    TypeName { Undefined, Object, Boolean, Number, String, Symbol, BigInt, Function, }
}

macro_rules! enum_operands {
    ($($name:ty),*) => {$(
        impl Operand for $name {
            fn write(self, out: &mut Vec<u8>) {
                out.push(self as u8);
            }

            fn read(bytes: &mut &[u8]) -> Self {
                Self::ALL[usize::from(u8::read(bytes))]
            }
        }
    )*};
}
enum_operands!(Comparison, TypeName, Intrinsic);
