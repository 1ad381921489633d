//! Lists, maps and texts of a JSON report, with limits. Without them, a few megabytes of `{},` would fill the memory.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

const MAX_ITEMS_IN_MEMORY: usize = 300_000;
/// Many findings may use one text of a report, so the work for each must not grow with the report.
pub(super) const MAX_TEXT_BYTES: usize = 8 << 10;

thread_local! {
    /// The items of all [`List`]s that exist. Lists are nested, so a limit on each would bound nothing, and serde's
    /// derived code cannot pass a counter down.
    static ITEMS_IN_MEMORY: Cell<usize> = const { Cell::new(0) };
}

pub(super) struct List<T>(Vec<T>);

/// An object with any keys, sorted by key.
pub(super) struct Map<T>(List<(Text, T)>);

/// The first `MAX_TEXT_BYTES` of a string.
pub(super) struct Text(Box<str>);

impl<T> List<T> {
    fn collect<E: Error>(mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Self, E> {
        let mut list = Self::default();
        while let Some(item) = next()? {
            if ITEMS_IN_MEMORY.get() == MAX_ITEMS_IN_MEMORY {
                return Err(E::custom(format!(
                    "its lists have more than the limit of {MAX_ITEMS_IN_MEMORY} items"
                )));
            }
            ITEMS_IN_MEMORY.set(ITEMS_IN_MEMORY.get() + 1);
            list.0.push(item);
        }
        list.0.shrink_to_fit();
        Ok(list)
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        ITEMS_IN_MEMORY.set(ITEMS_IN_MEMORY.get() - self.0.len());
    }
}

impl<T> Map<T> {
    pub(super) fn get(&self, key: &str) -> Option<&T> {
        let index = self.0.binary_search_by(|(own, _)| (**own).cmp(key)).ok()?;
        Some(&self.0[index].1)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Default for Map<T> {
    fn default() -> Self {
        Self(List::default())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Map<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MapVisitor(PhantomData))
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(Self(text[..text.floor_char_boundary(MAX_TEXT_BYTES)].into()))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        List::collect(|| sequence.next_element())
    }
}

struct MapVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for MapVisitor<T> {
    type Value = Map<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = List::collect(|| map.next_entry::<Text, T>())?;
        entries.0.sort_unstable_by(|(one, _), (other, _)| one.0.cmp(&other.0));
        Ok(Map(entries))
    }
}
