//! Ephemerons: pairs whose value lives only as long as their key does.
//!
//! A young collection treats them as strong, so that it visits only the cards that were written.

use crate::{Field, Gc, Runtime, Storage, Trace, Tracer, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

fn pairs<'a>(storage: Gc<Storage>) -> &'a [[Field<Value>; 2]] {
    storage.values().as_chunks().0
}

fn is_unreached(value: Value) -> bool {
    value.as_cell().is_some_and(|cell| !cell.is_marked())
}

impl Runtime {
    /// A storage of at least `capacity` holes, to be used as pairs of a key and a value. When nothing else keeps a
    /// key alive, a full collection turns its pair back into holes. A key that is no cell lives for ever.
    pub fn new_weak_pairs(&mut self, capacity: usize) -> Gc<Storage> {
        let storage = self.new_storage(capacity);
        storage.header().insert(Storage::WEAK_PAIRS);
        storage
    }

    /// Marks the values of live keys, and clears the other pairs. Each pair is examined twice, whatever the order in
    /// which keys come to be reached.
    pub(super) fn settle_weak_pairs(&mut self, tracer: &mut Tracer) {
        let (mut waiting, mut examined) = (FxHashMap::<usize, SmallVec<[Value; 1]>>::default(), 0);
        while let Some(&storage) = tracer.weak_pairs.get(examined) {
            examined += 1;
            for [key, value] in pairs(storage).iter().filter(|[_, value]| is_unreached(value.get())) {
                match is_unreached(key.get()) {
                    true => waiting.entry(key.get().bits() as usize).or_default().push(value.get()),
                    false => value.trace(tracer),
                }
            }
            self.mark(tracer, |address, tracer| {
                if !waiting.is_empty() {
                    waiting.remove(&address).unwrap_or_default().trace(tracer);
                }
            });
        }
        for pair in tracer.weak_pairs.drain(..).flat_map(pairs).filter(|[key, _]| is_unreached(key.get())) {
            pair.iter().for_each(|field| field.set_without_barrier(Value::HOLE));
        }
    }
}
