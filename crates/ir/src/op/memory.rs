//! Fields, alias classes and allocations.

/// Two accesses can touch the same memory only if they have the same class. A front end numbers its own classes.
/// Among `Load`s and `Store`s of a class, overlapping fields have the same offset and different bases never
/// overlap. Elements of one class may overlap in any way, as typed arrays do.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
pub struct AliasClass(pub u32);

impl AliasClass {
    /// Never written after allocation.
    pub const IMMUTABLE: AliasClass = AliasClass(0);
    /// The shape in a cell's header.
    pub const SHAPE: AliasClass = AliasClass(1);
    pub const FIRST_FREE: AliasClass = AliasClass(2);
}

/// How a value lies in memory, and so the representation that is loaded or stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Memory {
    Tagged,
    /// Always encoded as an int32: `I32`.
    TaggedInt32,
    /// Always encoded as a double: `F64`.
    TaggedDouble,
    /// Loaded as `Tagged`. Stored from `Tagged`, `I32` or `F64`, whichever the value has.
    TaggedNumber,
    /// A raw `F64` of the engine's own: a store must not write a foreign NaN, but the constant `HOLE_NAN` passes.
    Double,
    /// Integers load as `I32` (`U32` for `U32`). A store takes any number and applies ToInt32.
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    /// Floats from a buffer may be foreign NaNs, which must not be boxed as they are.
    F32,
    F64,
    Word,
}

impl Memory {
    pub fn size(self) -> u8 {
        match self {
            Memory::I8 | Memory::U8 => 1,
            Memory::I16 | Memory::U16 => 2,
            Memory::I32 | Memory::U32 | Memory::F32 => 4,
            Memory::Tagged
            | Memory::TaggedInt32
            | Memory::TaggedDouble
            | Memory::TaggedNumber
            | Memory::Double
            | Memory::F64
            | Memory::Word => 8,
        }
    }
}

/// One location may be accessed as several `Memory` types, such as `Tagged` and `TaggedInt32`, or `U8` and `U16`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Field {
    pub offset: i32,
    pub class: AliasClass,
    pub memory: Memory,
}

/// The shapes that a check accepts.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct ShapeSet {
    /// Sorted.
    pub shapes: Vec<u32>,
    /// The code is invalidated before any cell leaves one of these shapes, so nothing can undo the check.
    pub stable: bool,
}

/// A kind of cell that compiled code allocates.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Allocation {
    /// The cell's first eight bytes, of which the first four are its shape. Loads from these bytes see them.
    pub header: u64,
    /// A size class's size.
    pub size: u32,
    /// Where the runtime keeps that class's cursor. Its limit is the next word.
    pub cursor_offset: i32,
    pub fields: Vec<Field>,
    /// What each word that neither the header nor a field covers is set to.
    pub filler: u64,
}
