use crate::*;
use std::ptr::NonNull;

/// A cell whose words after the header are pointers or zero.
fn allocate(heap: &mut Heap, size: usize) -> CellPointer {
    let (cell, flags) = match SizeClass::of(size) {
        Some(class) => (heap.allocate_slow(class), 0),
        None => (heap.allocate_large(size, true), Header::LARGE),
    };
    // SAFETY: the cell has at least `size` bytes.
    unsafe {
        cell.cast::<u8>().write_bytes(0, size);
        cell.write(Header::new(size as u32 / 8 - 1, 0, 0, flags));
    }
    cell
}

fn store(heap: &mut Heap, cell: CellPointer, word: usize, target: CellPointer) {
    // SAFETY: the tests store within the cell.
    unsafe {
        let slot = cell.cast::<CellPointer>().add(word);
        slot.write(target);
        heap.remember(cell, slot.as_ptr() as usize, 8);
    }
}

/// Returns whether each of `watched` survived, and how many bytes were scanned.
fn collect(heap: &mut Heap, collection: Collection, roots: &[usize], watched: &[CellPointer]) -> (Vec<bool>, usize) {
    let mut scanned = 0;
    let mut trace = |marker: &mut Marker, cell: CellPointer, range: std::ops::Range<usize>| {
        scanned += range.len();
        let address = cell.as_ptr() as usize;
        // SAFETY: the range lies in a live cell, whose words are zero or live cells.
        unsafe {
            let words = stack::words(address + range.start.max(8)..address + range.end);
            words.filter_map(|word| NonNull::new(word as *mut Header)).for_each(|child| marker.visit(child));
        }
    };
    let mut marker = heap.begin(collection, roots.iter().copied());
    heap.drain_remembered(|cell, range| trace(&mut marker, cell, range));
    while let Some((cell, size)) = marker.next_to_trace() {
        trace(&mut marker, cell, 0..size);
    }
    // SAFETY: the watched cells were live when the collection began.
    let survived = watched.iter().map(|&cell| unsafe { Heap::is_marked(cell) }).collect();
    heap.finish(collection, &marker, 0);
    (survived, scanned)
}

fn address(cell: CellPointer) -> usize {
    cell.as_ptr() as usize
}

#[test]
fn interior_and_end_pointers_are_roots() {
    for (sliced_kinds, expected) in [(1, [true, true, false]), (0, [true, false, false])] {
        let mut heap = Heap::new(sliced_kinds, usize::MAX, false);
        let cells = [32, 48, 64].map(|size| allocate(&mut heap, size));
        let roots = [address(cells[0]) + 17, address(cells[1]) + 48];
        assert_eq!(collect(&mut heap, Collection::Young, &roots, &cells).0, expected);
    }
}

#[test]
fn a_pointer_to_a_free_cell_is_no_root() {
    let mut heap = Heap::new(0, usize::MAX, true);
    let [kept, dead] = [32, 32].map(|size| allocate(&mut heap, size));
    collect(&mut heap, Collection::Young, &[address(kept)], &[]);
    assert_eq!(collect(&mut heap, Collection::Young, &[address(dead), address(dead) + 64], &[]).1, 0);
    assert_eq!(allocate(&mut heap, 32), dead);
}

#[test]
fn old_cells_die_only_in_a_full_collection() {
    let mut heap = Heap::new(0, usize::MAX, false);
    let [old, young] = [16, 16].map(|size| allocate(&mut heap, size));
    collect(&mut heap, Collection::Young, &[address(old), address(young)], &[]);
    let young = allocate(&mut heap, 16);
    store(&mut heap, old, 1, young);
    assert_eq!(collect(&mut heap, Collection::Young, &[], &[old, young]).0, [true, true]);
    assert_eq!(collect(&mut heap, Collection::Full, &[address(young)], &[old, young]).0, [false, true]);
}

#[test]
fn only_the_written_card_of_a_large_cell_is_scanned() {
    let mut heap = Heap::new(0, usize::MAX, false);
    let array = allocate(&mut heap, 1 << 20);
    collect(&mut heap, Collection::Young, &[address(array)], &[]);
    let young = allocate(&mut heap, 16);
    store(&mut heap, array, 100_000, young);
    assert_eq!(collect(&mut heap, Collection::Young, &[], &[young]), (vec![true], (1 << CARD_SHIFT) + 16));
}

#[test]
fn garbage_does_not_grow_the_heap() {
    let mut heap = Heap::new(0, usize::MAX, false);
    for index in 0..1_000_000 {
        if let Some(collection) = heap.wanted_collection() {
            collect(&mut heap, collection, &[], &[]);
        }
        allocate(&mut heap, 16 + index % 7 * 8);
    }
    assert!(heap.chunks.blocks_in_use().count() + heap.free_blocks.len() < 160);
}
