//! The runtime's layouts, as the IR describes them.

use crate::{deoptimize, routines};
use kickdown_heap::{Barrier, CARD_SHIFT, Header};
use kickdown_ir::{AliasClass, Field, Hooks, Memory, Routines, Target, tagged};
use kickdown_runtime::{
    ArgumentsObject, ArrayBuffer, ArrayObject, Closure, Code, Context, Custom, Generator, HOLE_NAN, JsString, Kind,
    Object, Runtime, Shapes, Storage, TypedArray, Value,
};
use std::mem::offset_of;

const _: () = {
    assert!(
        Value::NUMBER_TAG == tagged::NUMBER_TAG && HOLE_NAN == tagged::HOLE_NAN && Value::HOLE.bits() == tagged::HOLE
    );
    assert!(Value::NULL.bits() == tagged::NULL && Value::UNDEFINED.bits() == tagged::UNDEFINED);
    assert!(Value::FALSE.bits() == tagged::FALSE && Value::TRUE.bits() == tagged::TRUE);
    assert!(offset_of!(Header, detail) + 1 == offset_of!(Header, flags));
};

/// The fixed alias classes. Each property name and each context slot gets one of its own after these.
pub mod class {
    use kickdown_ir::AliasClass;

    const fn nth(index: u32) -> AliasClass {
        AliasClass(AliasClass::FIRST_FREE.0 + index)
    }

    /// An object's elements kind and flags.
    pub const ELEMENTS_STATE: AliasClass = nth(0);
    pub const SLOTS: AliasClass = nth(1);
    pub const STORAGE: AliasClass = nth(2);
    pub const ARRAY_LENGTH: AliasClass = nth(3);
    pub const ELEMENTS: AliasClass = nth(4);
    pub const DOUBLE_ELEMENTS: AliasClass = nth(5);
    pub const BUFFER_BYTES: AliasClass = nth(6);
    pub const STRING_DATA: AliasClass = nth(7);
    /// The table of prototypes, which moves when shapes are added.
    pub const PROTOTYPES: AliasClass = nth(8);
    pub const NEW_TARGET: AliasClass = nth(9);
    pub const GENERATOR: AliasClass = nth(10);
    /// What only script code changes.
    pub const OTHER: AliasClass = nth(11);
    pub const RANDOM: AliasClass = nth(12);
    pub const FIRST_NAMED: AliasClass = nth(13);
}

pub const fn field(offset: usize, class: AliasClass, memory: Memory) -> Field {
    Field { offset: offset as i32, class, memory }
}

const fn fixed(offset: usize, memory: Memory) -> Field {
    field(offset, AliasClass::IMMUTABLE, memory)
}

pub const SHAPE: Field = field(0, AliasClass::SHAPE, Memory::I32);
pub const KIND: Field = fixed(offset_of!(Header, kind), Memory::U8);
pub const ELEMENTS_KIND: Field = field(offset_of!(Header, detail), class::ELEMENTS_STATE, Memory::U8);
/// The elements kind, plus 256 times the flags that forbid a direct store.
pub const ELEMENTS_STATE: Field = Field { memory: Memory::U16, ..ELEMENTS_KIND };
pub const SLOTS: Field = field(Object::SLOTS_OFFSET, class::SLOTS, Memory::Tagged);

pub const CAPACITY: Field = fixed(0, Memory::I32);
pub const ELEMENT: Field = field(Storage::DATA_OFFSET, class::ELEMENTS, Memory::Tagged);
pub const INT32_ELEMENT: Field = Field { memory: Memory::TaggedInt32, ..ELEMENT };
pub const DOUBLE_ELEMENT: Field = field(Storage::DATA_OFFSET, class::DOUBLE_ELEMENTS, Memory::Double);
/// In the slots of an object that is no array.
pub const OBJECT_STORAGE: Field = field(Storage::DATA_OFFSET, class::OTHER, Memory::Tagged);
pub const KEY_LIST_WORD: Field = fixed(Storage::DATA_OFFSET, Memory::Tagged);

pub const ARRAY_STORAGE: Field = field(ArrayObject::STORAGE_OFFSET, class::STORAGE, Memory::Tagged);
pub const ARRAY_LENGTH: Field = field(ArrayObject::LENGTH_OFFSET, class::ARRAY_LENGTH, Memory::I32);
pub const ARRAY_SITE: Field = fixed(ArrayObject::SITE_OFFSET, Memory::U32);

pub const ARGUMENT_ALIASES: Field = field(ArgumentsObject::ALIASES_OFFSET, class::OTHER, Memory::Tagged);

pub const TYPED_DATA: Field = fixed(TypedArray::DATA_OFFSET, Memory::Word);
pub const TYPED_LENGTH: Field = fixed(TypedArray::LENGTH_OFFSET, Memory::I32);
pub const TYPED_BUFFER: Field = fixed(TypedArray::BUFFER_OFFSET, Memory::Tagged);
pub const IS_DETACHED: Field = field(ArrayBuffer::DETACHED_OFFSET, class::OTHER, Memory::U8);

pub const STRING_LENGTH: Field = fixed(JsString::LENGTH_OFFSET, Memory::I32);
/// Only its width is read, which never changes.
pub const STRING_FLAGS: Field = fixed(offset_of!(Header, flags), Memory::U8);
pub const STRING_DATA: Field = field(JsString::DATA_OFFSET, class::STRING_DATA, Memory::Word);

pub const CLOSURE_CODE: Field = fixed(offset_of!(Closure, code), Memory::Tagged);
pub const CLOSURE_CONTEXT: Field = fixed(offset_of!(Closure, context), Memory::Tagged);
pub const CONTEXT_PARENT: Field = fixed(offset_of!(Context, parent), Memory::Tagged);

const GENERATOR_DATA: usize = Custom::<Generator>::DATA_OFFSET;
pub const GENERATOR_REGISTERS: Field =
    field(GENERATOR_DATA + offset_of!(Generator, registers), class::OTHER, Memory::Tagged);
pub const GENERATOR_POINT: Field = field(GENERATOR_DATA + offset_of!(Generator, point), class::OTHER, Memory::I32);

pub const NEW_TARGET: Field = field(Runtime::NEW_TARGET_OFFSET, class::NEW_TARGET, Memory::Tagged);
pub const PROTOTYPE_TABLE: Field =
    field(offset_of!(Runtime, shapes) + Shapes::PROTOTYPES_OFFSET, class::PROTOTYPES, Memory::Word);
pub const PROTOTYPE_ENTRY: Field = field(0, class::PROTOTYPES, Memory::Tagged);

pub fn target() -> Target {
    const { assert!(kickdown_ir::STUB_SLOTS <= 16) };
    Target {
        kind_offset: KIND.offset,
        string_kind: Kind::String as u8,
        symbol_kind: Kind::Symbol as u8,
        bigint_kind: Kind::BigInt as u8,
        object_kinds: Kind::FIRST_OBJECT as u8..=u8::MAX,
        callable_kinds: Kind::FIRST_CALLABLE as u8..=u8::MAX,
        closure_kind: Kind::Closure as u8,
        closure_code_offset: CLOSURE_CODE.offset,
        code_entry_offset: offset_of!(Code, entry) as i32,
        barrier_offset: offset_of!(Header, barrier) as i32,
        barrier_carded: Barrier::Carded as u8,
        card_shift: CARD_SHIFT,
        string_length_offset: STRING_LENGTH.offset,
        interned_flag: JsString::INTERNED,
        flags_offset: STRING_FLAGS.offset,
        stack_limit_offset: Runtime::STACK_LIMIT_OFFSET as i32,
        exit_stack_offset: Runtime::EXIT_STACK_OFFSET as i32,
        stubs_offset: offset_of!(Runtime, stubs) as i32,
        forced_exit_offset: offset_of!(Runtime, exit_countdown) as i32,
        routines: Routines {
            float_mod: routines::float_routine("float_mod", kickdown_runtime::float_mod as *const (), 2),
            float_pow: routines::float_routine("float_pow", kickdown_runtime::float_pow as *const (), 2),
            string_concat: routines::string_concat(),
            string_compare: routines::string_compare(),
            primitive_to_string: routines::primitive_to_string(),
            primitive_to_number: routines::primitive_to_number(),
        },
        hooks: Hooks {
            allocate: routines::hooks::allocate as *const () as usize,
            barrier: routines::hooks::barrier as *const () as usize,
            interrupt: routines::hooks::interrupt as *const () as usize,
            strict_equal: routines::hooks::strict_equal as *const () as usize,
            to_boolean: routines::hooks::to_boolean as *const () as usize,
            to_int32: kickdown_runtime::number_to_int32 as *const () as usize,
            call: routines::hooks::call as *const () as usize,
            deoptimize: deoptimize::deoptimize as *const () as usize,
            resume: deoptimize::resume as *const () as usize,
        },
    }
}
