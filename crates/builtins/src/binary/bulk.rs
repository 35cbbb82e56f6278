//! Loops over a typed array's elements that run no script, compiled once for each element type or size.

use crate::array::search::Search;
use crate::prelude::*;
use std::ops::Range;

/// Runs `body` with the constant `N` set to an element size.
macro_rules! with_size {
    ($element:expr, $body:expr) => {
        with_size!($element.size(), $body, 1 2 4 8)
    };
    ($size:expr, $body:expr, $($case:literal)*) => {
        match $size {
            $($case => {
                const N: usize = $case;
                $body
            })*
            _ => unreachable!("no element has another size"),
        }
    };
}

/// Runs `body` with the constants `TYPE` and `N` set to a type of number and its size.
macro_rules! with_number_type {
    ($element:expr, $body:expr) => {
        with_number_type!($element, $body, Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64)
    };
    ($element:expr, $body:expr, $($case:ident)*) => {
        match $element {
            $(ElementType::$case => {
                const TYPE: ElementType = ElementType::$case;
                const N: usize = TYPE.size();
                $body
            })*
            _ => unreachable!("BigInts are copied as bits"),
        }
    };
}

/// Where the low `N` bytes of a `u64` lie.
const fn low_bytes<const N: usize>() -> Range<usize> {
    if cfg!(target_endian = "little") { 0..N } else { 8 - N..8 }
}

#[inline(always)]
fn load<const N: usize>(element: &[u8; N]) -> u64 {
    let mut bytes = [0; 8];
    bytes[low_bytes::<N>()].copy_from_slice(element);
    u64::from_ne_bytes(bytes)
}

#[inline(always)]
fn store<const N: usize>(bits: u64) -> [u8; N] {
    let mut element = [0; N];
    element.copy_from_slice(&bits.to_ne_bytes()[low_bytes::<N>()]);
    element
}

#[inline(always)]
fn elements<const N: usize>(rt: &mut Runtime, array: Gc<TypedArray>) -> &mut [[u8; N]] {
    array.bytes_mut(rt).as_chunks_mut().0
}

fn is_float(element: ElementType) -> bool {
    matches!(element, ElementType::Float16 | ElementType::Float32 | ElementType::Float64)
}

fn sign_bit(element: ElementType) -> u64 {
    1 << (element.size() * 8 - 1)
}

pub fn fill(rt: &mut Runtime, array: Gc<TypedArray>, range: Range<usize>, bits: u64) {
    with_size!(array.element_type, elements::<N>(rt, array)[range].fill(store(bits)));
}

pub fn reverse(rt: &mut Runtime, array: Gc<TypedArray>) {
    with_size!(array.element_type, elements::<N>(rt, array).reverse());
}

/// How many elements are sorted or partitioned between looks for an interrupt.
const SORTING_STEP: usize = 1 << 16;

/// Moves the elements that pass a test to the front, and counts them.
fn partition<const N: usize>(
    elements: &mut [[u8; N]],
    test: impl Fn(u64) -> bool,
    is_stopped: &dyn Fn() -> bool,
) -> usize {
    let (length, mut count) = (elements.len(), 0);
    for start in (0..length).step_by(SORTING_STEP).take_while(|_| !is_stopped()) {
        for index in start..length.min(start + SORTING_STEP) {
            elements.swap(index, count);
            count += usize::from(test(load(&elements[count])));
        }
    }
    count
}

/// Quicksort down to pieces that the standard sort does at once. `depth` bounds the cost of an input built to defeat it.
fn sort_in_steps<const N: usize>(elements: &mut [[u8; N]], depth: u32, is_stopped: &dyn Fn() -> bool) {
    const SAMPLES: usize = 63;
    if is_stopped() {
        return;
    } else if elements.len() <= SORTING_STEP || depth == 0 {
        return elements.sort_unstable_by_key(load);
    }
    let mut samples: [u64; SAMPLES] = std::array::from_fn(|index| load(&elements[elements.len() / SAMPLES * index]));
    let pivot = *samples.select_nth_unstable(SAMPLES / 2).1;
    let (smaller, rest) = {
        let count = partition(elements, |rank| rank < pivot, is_stopped);
        elements.split_at_mut(count)
    };
    // If the pivot is the least, its copies are set apart, or no progress would be made.
    let equal = if smaller.is_empty() { partition(rest, |rank| rank == pivot, is_stopped) } else { 0 };
    sort_in_steps(smaller, depth - 1, is_stopped);
    sort_in_steps(&mut rest[equal..], depth - 1, is_stopped);
}

/// Sorts numerically, by turning each element into an unsigned integer of the same rank, and back.
pub fn sort(rt: &mut Runtime, array: Gc<TypedArray>) -> JsResult<()> {
    use ElementType::*;
    let interrupter = (array.len() > SORTING_STEP).then(|| rt.interrupter().clone());
    let is_stopped = || interrupter.as_ref().is_some_and(|interrupter| interrupter.is_requested());
    let element = array.element_type;
    let sign =
        if matches!(element, Uint8 | Uint8Clamped | Uint16 | Uint32 | BigUint64) { 0 } else { sign_bit(element) };
    let magnitude = if is_float(element) { sign - 1 } else { 0 };
    let infinity = if is_float(element) { element.encode_number(f64::INFINITY) } else { 0 };
    let mirror = |bits: u64| if bits & sign != 0 { bits ^ magnitude } else { bits };
    // Every NaN loses its sign, and so goes last.
    let rank = |bits: u64| if bits & magnitude > infinity { bits | sign } else { mirror(bits) ^ sign };
    with_size!(element, {
        let original = elements::<N>(rt, array);
        // Another thread could otherwise change the order in mid-sort, or see the ranks.
        let mut copy = array.buffer.is_shared().then(|| original.to_vec());
        let elements = copy.as_deref_mut().unwrap_or(&mut *original);
        elements.iter_mut().for_each(|element| *element = store(rank(load(element))));
        sort_in_steps(elements, usize::BITS, &is_stopped);
        elements.iter_mut().for_each(|element| *element = store(mirror(load(element) ^ sign)));
        copy.inspect(|sorted| original.copy_from_slice(sorted));
    });
    rt.check_stack()
}

/// Searches a range, of which the end may have been lost since the array's length was read.
pub fn search(
    rt: &mut Runtime,
    array: Gc<TypedArray>,
    range: Range<usize>,
    wanted: Value,
    how: Search,
) -> Option<usize> {
    let (element, start, end) = (array.element_type, range.start, range.end.min(array.len()));
    if wanted.is_undefined() && how == Search::Any {
        return Some(start.max(end)).filter(|&lost| lost < range.end);
    }
    let bits = match element.is_bigint() {
        true => wanted.as_bigint()?.low_bits(),
        false => element.encode_number(wanted.as_number()?),
    };
    let stored = element.decode(rt, bits);
    if start >= end || !rt.same_value_zero(stored, wanted) {
        return None;
    }
    let offset = match wanted.as_number() {
        Some(number) if number.is_nan() && how != Search::Any => None,
        Some(number) if number.is_nan() => {
            (start..end).position(|index| array.read(index).is_some_and(|bits| element.decode_number(bits).is_nan()))
        }
        _ if element.size() == 1 && how == Search::Last => {
            memchr::memrchr(bits as u8, &array.bytes_mut(rt)[start..end])
        }
        _ if element.size() == 1 => memchr::memchr(bits as u8, &array.bytes_mut(rt)[start..end]),
        number => {
            let mask = if is_float(element) && number == Some(0.0) { !sign_bit(element) } else { u64::MAX };
            with_size!(element, {
                let bits = store::<N>(bits & mask);
                how.position_in_blocks(&elements::<N>(rt, array)[start..end], |element| {
                    store(load(element) & mask) == bits
                })
            })
        }
    };
    Some(start + offset?)
}

/// Whether converting an element leaves its bits as they are.
fn keeps_bits(from: ElementType, to: ElementType) -> bool {
    let clamps = from == ElementType::Int8 && to == ElementType::Uint8Clamped;
    from == to || from.size() == to.size() && !is_float(from) && !is_float(to) && !clamps
}

fn write_numbers(rt: &mut Runtime, target: Gc<TypedArray>, to: usize, numbers: &[f64]) {
    with_number_type!(target.element_type, {
        let slots = elements::<N>(rt, target)[to..].iter_mut();
        slots.zip(numbers).for_each(|(slot, &number)| *slot = store(TYPE.encode_number(number)));
    });
}

/// Elements are converted through a block of this many doubles, so that no pair of types needs a loop of its own.
const BLOCK: usize = 64;

/// Copies a range of `source` to `to`, where it fits, as if the two did not overlap. Both hold numbers, or BigInts.
pub fn copy(rt: &mut Runtime, target: Gc<TypedArray>, to: usize, source: Gc<TypedArray>, range: Range<usize>) {
    let size = source.element_type.size();
    if keeps_bits(source.element_type, target.element_type) {
        let bytes = &source.bytes(rt)[range.start * size..range.end * size];
        return ArrayBuffer::copy_bytes(&target.bytes(rt)[to * size..], bytes);
    }
    let byte_range = range.start * size..range.end * size;
    let saved = source.buffer.is_same_memory(&target.buffer).then(|| source.bytes_mut(rt)[byte_range.clone()].to_vec());
    let mut block = [0.0; BLOCK];
    for done in (0..range.len()).step_by(BLOCK) {
        let bytes = saved.as_deref().unwrap_or(&source.bytes_mut(rt)[byte_range.clone()]);
        with_number_type!(source.element_type, {
            let elements = &bytes.as_chunks::<N>().0[done..];
            block.iter_mut().zip(elements).for_each(|(number, element)| *number = TYPE.decode_number(load(element)));
        });
        write_numbers(rt, target, to + done, &block[..BLOCK.min(range.len() - done)]);
    }
}

/// Copies the numbers at the start of a dense array, as far as they fit and no script could tell. Gives their count.
pub fn copy_leading_numbers(rt: &mut Runtime, target: Gc<TypedArray>, to: usize, source: Value) -> usize {
    let Some(source) = rt.as_dense_array(source).filter(|_| !target.element_type.is_bigint()) else { return 0 };
    let (limit, mut done, mut block) = (target.len().saturating_sub(to), 0, [0.0; BLOCK]);
    loop {
        let numbers = (done..limit).map_while(|index| source.element(index).as_number());
        let count = block.iter_mut().zip(numbers).map(|(slot, number)| *slot = number).count();
        if count == 0 {
            return done;
        }
        write_numbers(rt, target, to + done, &block[..count]);
        done += count;
    }
}
