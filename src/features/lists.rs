//! Many short lists in one allocation.

use std::ops::Range;

#[derive(Debug, Clone, Default)]
pub(super) struct Lists<T> {
    starts: Vec<usize>,
    pub items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups items by list, in the order given. `each` is run twice, and must repeat itself.
    pub fn gather(lists: usize, each: impl Fn(&mut dyn FnMut(usize, T))) -> Self {
        let mut starts = vec![0; lists + 2];
        each(&mut |list, _| starts[list + 2] += 1);
        for list in 1..starts.len() {
            starts[list] += starts[list - 1];
        }
        let mut items = vec![T::default(); starts[lists + 1]];
        each(&mut |list, item| {
            items[starts[list + 1]] = item;
            starts[list + 1] += 1;
        });
        starts.pop();
        Lists { starts, items }
    }

    /// Where a list lies among the items.
    pub fn range(&self, list: usize) -> Range<usize> {
        self.starts[list]..self.starts[list + 1]
    }

    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}
