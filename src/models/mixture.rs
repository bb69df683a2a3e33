//! A mixture under search, and its message length.

use std::f64::consts::LN_2;
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};

use super::encoded::{Class, Encoded, Share};
use super::factor::Estimate;
use super::space::{Profile, Space};
use crate::coding::{adaptive_nits, ln_factorial};

/// More classes than a reader could take in are not looked for.
pub const MOST_CLASSES: usize = 64;
/// A class that holds less than this many objects is given up.
const LEAST_WEIGHT: f64 = 0.5;

/// Cloning is cheap.
#[derive(Clone)]
pub struct Mixture {
    pub data: Arc<Encoded>,
    pub classes: Vec<Arc<Class>>,
    pub nits: f64,
}

/// The cost of the number of classes and of each object's class. Their order says nothing.
pub fn label_nits(weights: &[f64]) -> f64 {
    let count = weights.len();
    count as f64 * LN_2 - ln_factorial(count)
        + adaptive_nits(weights.iter().copied(), count as f64, 0.5)
}

/// The shares of two classes together.
fn union(a: &[Share], b: &[Share]) -> Vec<Share> {
    let both = a.iter().merge_join_by(b, |a, b| a.0.cmp(&b.0)).map(|pair| match pair {
        EitherOrBoth::Both(a, b) => (a.0, a.1 + b.1),
        EitherOrBoth::Left(&only) | EitherOrBoth::Right(&only) => only,
    });
    both.collect()
}

impl Mixture {
    pub fn new(data: Arc<Encoded>, classes: Vec<Arc<Class>>) -> Mixture {
        let weights = classes.iter().map(|class| class.profile.weight).collect_vec();
        let fixed = data.space.fixed_nits();
        let nits =
            fixed + label_nits(&weights) + classes.iter().map(|class| class.nits).sum::<f64>();
        Mixture { data, classes, nits }
    }

    /// The mixture with a class for each list of shares that is not empty.
    pub fn of_shares(data: Arc<Encoded>, parts: impl IntoIterator<Item = Vec<Share>>) -> Mixture {
        let parts = parts.into_iter().filter(|shares| !shares.is_empty());
        let classes = parts.map(|shares| Arc::new(data.class(shares))).collect();
        Mixture::new(data, classes)
    }

    pub fn one_class(data: Arc<Encoded>) -> Mixture {
        let everything = data.everything();
        Mixture::of_shares(data, [everything])
    }

    /// The length of [`Mixture::one_class`], which needs no encoded table.
    pub fn one_class_nits(space: &Space, objects: usize) -> f64 {
        let cells = space.factors.iter().flat_map(|factor| &factor.population).copied().collect();
        space.fixed_nits() + label_nits(&[objects as f64]) + space.profile(objects as f64, cells).1
    }

    /// The mixture that shares all objects among classes like these.
    pub fn of_profiles(data: Arc<Encoded>, classes: &[&Profile], estimate: Estimate) -> Mixture {
        let parts = data.divide(&data.everything(), classes, estimate);
        Mixture::of_shares(data, parts)
    }

    /// The mixture with the given class for each object that has one. The others are placed by them.
    pub fn of_labels(data: Arc<Encoded>, labels: impl Iterator<Item = Option<u8>>) -> Mixture {
        let mut of_row = vec![None; data.table.len()];
        for (&row, label) in data.table.rows.iter().zip(labels) {
            of_row[row as usize] = label.or(of_row[row as usize]);
        }
        let mut parts = vec![Vec::new(); MOST_CLASSES];
        let mut rest = Vec::new();
        for (row, label) in of_row.into_iter().enumerate() {
            label.map_or(&mut rest, |label| &mut parts[usize::from(label)]).push((row as u32, 1.0));
        }
        let known = Mixture::of_shares(data.clone(), parts);
        if known.classes.is_empty() {
            return Mixture::one_class(data);
        }
        let placed = data.divide(&rest, &known.profiles().collect_vec(), Estimate::Mean);
        let parts =
            known.classes.iter().zip(placed).map(|(class, more)| union(&class.shares, &more));
        Mixture::of_shares(data, parts)
    }

    pub fn profiles(&self) -> impl ExactSizeIterator<Item = &Profile> {
        self.classes.iter().map(|class| &class.profile)
    }

    /// Shares every object anew.
    pub fn reassigned(&self, estimate: Estimate) -> Mixture {
        let kept = self.profiles().filter(|class| class.weight >= LEAST_WEIGHT).collect_vec();
        Mixture::of_profiles(self.data.clone(), &kept, estimate)
    }

    /// The same classes in another space.
    pub fn in_space(&self, space: Space) -> Mixture {
        let data = Arc::new(Encoded::new(self.data.table.clone(), space));
        Mixture::of_shares(data, self.classes.iter().map(|class| class.shares.clone()))
    }

    /// The mixture with some classes in place of others.
    pub fn replaced(&self, old: &[usize], new: impl IntoIterator<Item = Class>) -> Mixture {
        let kept = self.classes.iter().enumerate().filter(|(index, _)| !old.contains(index));
        let classes = kept.map(|(_, class)| class.clone()).chain(new.into_iter().map(Arc::new));
        Mixture::new(self.data.clone(), classes.collect())
    }

    pub fn merged(&self, (a, b): (usize, usize)) -> Mixture {
        let shares = union(&self.classes[a].shares, &self.classes[b].shares);
        self.replaced(&[a, b], [self.data.class(shares)])
    }

    /// The class with the greatest share of each row.
    pub fn labels(&self) -> Vec<u8> {
        let mut best = vec![(0.0, 0); self.data.table.len()];
        for (index, class) in self.classes.iter().enumerate() {
            for &(row, share) in &class.shares {
                if share > best[row as usize].0 {
                    best[row as usize] = (share, index as u8);
                }
            }
        }
        best.into_iter().map(|(_, label)| label).collect()
    }
}
