//! Registers, addresses, sizes and conditions.

/// A general register, by hardware number. The instruction gives the size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpr(pub u8);

pub const RAX: Gpr = Gpr(0);
pub const RCX: Gpr = Gpr(1);
pub const RDX: Gpr = Gpr(2);
pub const RBX: Gpr = Gpr(3);
pub const RSP: Gpr = Gpr(4);
pub const RBP: Gpr = Gpr(5);
pub const RSI: Gpr = Gpr(6);
pub const RDI: Gpr = Gpr(7);
pub const R8: Gpr = Gpr(8);
pub const R9: Gpr = Gpr(9);
pub const R10: Gpr = Gpr(10);
pub const R11: Gpr = Gpr(11);
pub const R12: Gpr = Gpr(12);
pub const R13: Gpr = Gpr(13);
pub const R14: Gpr = Gpr(14);
pub const R15: Gpr = Gpr(15);

/// A vector register, by hardware number. The instruction says whether it is xmm or ymm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Xmm(pub u8);

/// A position in the code, which may be used before it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(super) u32);

/// An integer operand's width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Size {
    S8,
    S16,
    S32,
    S64,
}

impl Size {
    pub const fn bytes(self) -> usize {
        1 << self as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    None,
    Register(Gpr),
    Label(Label),
}

/// A memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    pub(super) base: Base,
    pub(super) index: Option<Gpr>,
    pub(super) scale_log2: u8,
    pub(super) disp: i32,
}

impl Mem {
    /// `[base + disp]`
    pub const fn base(base: Gpr, disp: i32) -> Mem {
        Mem { base: Base::Register(base), index: None, scale_log2: 0, disp }
    }

    /// `[base + index * scale + disp]`, with a scale of 1, 2, 4 or 8.
    pub const fn indexed(base: Gpr, index: Gpr, scale: u8, disp: i32) -> Mem {
        Mem { base: Base::Register(base), ..Mem::scaled(index, scale, disp) }
    }

    /// `[index * scale + disp]`
    pub const fn scaled(index: Gpr, scale: u8, disp: i32) -> Mem {
        assert!(index.0 != RSP.0 && matches!(scale, 1 | 2 | 4 | 8));
        Mem { base: Base::None, index: Some(index), scale_log2: scale.trailing_zeros() as u8, disp }
    }

    /// The label's address, relative to the instruction pointer.
    pub const fn label(label: Label) -> Mem {
        Mem { base: Base::Label(label), index: None, scale_log2: 0, disp: 0 }
    }

    /// The address `bytes` further on.
    pub const fn offset(self, bytes: i32) -> Mem {
        Mem { disp: self.disp + bytes, ..self }
    }
}

/// A register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegOrMem<R> {
    Reg(R),
    Mem(Mem),
}

pub type GprOrMem = RegOrMem<Gpr>;
pub type XmmOrMem = RegOrMem<Xmm>;

/// The ModRM operand, with its register class forgotten.
pub type RawOperand = RegOrMem<u8>;

impl<R> From<Mem> for RegOrMem<R> {
    fn from(mem: Mem) -> Self {
        RegOrMem::Mem(mem)
    }
}

macro_rules! register_operand {
    ($register:ty) => {
        impl From<$register> for RegOrMem<$register> {
            fn from(register: $register) -> Self {
                RegOrMem::Reg(register)
            }
        }

        impl From<$register> for RawOperand {
            fn from(register: $register) -> Self {
                RegOrMem::Reg(register.0)
            }
        }

        impl RegOrMem<$register> {
            pub fn raw(self) -> RawOperand {
                match self {
                    RegOrMem::Reg(register) => register.into(),
                    RegOrMem::Mem(mem) => mem.into(),
                }
            }
        }
    };
}

register_operand!(Gpr);
register_operand!(Xmm);

/// A condition code. Below and above are unsigned; less and greater are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

impl Cond {
    /// In encoding order.
    pub const ALL: [Cond; 16] = {
        use Cond::*;
        [
            Overflow,
            NoOverflow,
            Below,
            AboveOrEqual,
            Equal,
            NotEqual,
            BelowOrEqual,
            Above,
            Sign,
            NoSign,
            Parity,
            NoParity,
            Less,
            GreaterOrEqual,
            LessOrEqual,
            Greater,
        ]
    };

    /// The condition that holds exactly when this one does not.
    pub const fn negate(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }

    /// The condition that means the same once a comparison's operands are swapped.
    pub const fn commute(self) -> Cond {
        match self {
            Cond::Below => Cond::Above,
            Cond::Above => Cond::Below,
            Cond::BelowOrEqual => Cond::AboveOrEqual,
            Cond::AboveOrEqual => Cond::BelowOrEqual,
            Cond::Less => Cond::Greater,
            Cond::Greater => Cond::Less,
            Cond::LessOrEqual => Cond::GreaterOrEqual,
            Cond::GreaterOrEqual => Cond::LessOrEqual,
            other => other,
        }
    }
}
