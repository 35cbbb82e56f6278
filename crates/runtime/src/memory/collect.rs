//! A collection: roots, marking and weak tables.

use crate::{Runtime, Trace, Tracer};
use kickdown_heap::{Collection, Marker, stack};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Default, Debug)]
pub struct CollectorStats {
    pub young_count: u64,
    pub young_time: Duration,
    pub full_count: u64,
    pub full_time: Duration,
}

impl Runtime {
    #[inline]
    pub fn collect_if_due(&mut self) {
        if let Some(collection) = self.heap.wanted_collection() {
            self.collect(collection);
        }
    }

    pub fn collect_garbage(&mut self) {
        self.collect(Collection::Full);
    }

    /// Runs `work`, which may then hold cells and shapes anywhere.
    pub fn without_collecting<T>(&mut self, work: impl FnOnce(&mut Runtime) -> T) -> T {
        let stack_base = std::mem::take(&mut self.stack_base);
        let result = work(self);
        self.stack_base = stack_base;
        result
    }

    #[inline(never)]
    fn collect(&mut self, collection: Collection) {
        // Outside `enter`, nobody has said where the stack's roots end.
        if self.stack_base == 0 {
            return;
        }
        let start = Instant::now();
        stack::with_registers_spilled(|stack_top| self.mark_and_sweep(collection, stack_top));
        if collection == Collection::Full && self.heap.footprint() > self.heap.limit() {
            self.terminate(crate::Termination::OutOfMemory);
        }
        let stats = &mut self.collector_stats;
        let (count, time) = match collection {
            Collection::Young => (&mut stats.young_count, &mut stats.young_time),
            Collection::Full => (&mut stats.full_count, &mut stats.full_time),
        };
        *count += 1;
        *time += start.elapsed();
    }

    fn mark_and_sweep(&mut self, collection: Collection, stack_top: usize) {
        let is_full = collection == Collection::Full;
        // SAFETY: both stacks are in use, so they are mapped.
        let (native, interpreted) =
            unsafe { (stack::words(stack_top..self.stack_base), stack::words(self.frames.used())) };
        let marker = self.heap.begin(collection, native.clone().chain(interpreted));
        let tracer = &mut Tracer::new(marker, if is_full { self.shapes.id_limit() } else { 0 });

        self.heap.drain_remembered(|cell, range| tracer.contents(cell, range));
        if !is_full {
            self.tenured.trace(tracer);
        }
        self.tenured.clear();
        self.trace_roots(tracer);
        if is_full && let Some(jit) = self.jit_hooks {
            (jit.trace_running)(self, &mut native.clone(), tracer);
        }
        self.mark(tracer, |_, _| {});
        self.settle_weak_pairs(tracer);
        if self.options.stress_collector {
            self.verify_marks();
        }

        self.names.sweep(is_full);
        if is_full {
            self.sweep_code(tracer);
            self.megamorphic.clear();
            self.assumptions.sweep(tracer);
            tracer.outside_bytes(self.shapes.sweep(tracer));
            if let Some(jit) = self.jit_hooks {
                (jit.sweep)(self);
            }
        }
        self.heap.finish(collection, &tracer.marker, tracer.outside_bytes);
    }

    /// Marks all that is reachable from what has been visited, telling `on_marked` each cell's address.
    pub(super) fn mark(&mut self, tracer: &mut Tracer, mut on_marked: impl FnMut(usize, &mut Tracer)) {
        loop {
            while let Some((cell, size)) = tracer.marker.next_to_trace() {
                tracer.contents(cell, 0..size);
                on_marked(cell.as_ptr() as usize, tracer);
            }
            if tracer.pending_shapes.is_empty() && tracer.pending_code.is_empty() {
                return;
            }
            while let Some(shape) = tracer.pending_shapes.pop() {
                self.shapes.trace(shape, tracer);
            }
            while let Some(code) = tracer.pending_code.pop() {
                (self.jit_hooks.expect("the code was compiled").trace_code)(self, code, tracer);
            }
        }
    }

    /// Checks that no marked cell points to an unmarked one, as it would after a store that missed its barrier.
    fn verify_marks(&self) {
        let mut tracer = Tracer::new(Marker::default(), 0);
        self.heap.for_each_marked(|cell, size| {
            tracer.contents(cell, 0..size);
            if let Some((missed, _)) = tracer.marker.next_to_trace() {
                // SAFETY: nothing has been freed yet.
                let kinds = unsafe { [cell, missed].map(|cell| cell.as_ref().kind) };
                panic!("a marked cell of kind {} points to an unmarked one of kind {}", kinds[0], kinds[1]);
            }
        });
    }
}
