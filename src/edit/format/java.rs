//! Habits of Java's library that show in the output of Kafka's tools.

/// `String.split`, which drops empty items at the end.
pub fn split(text: &str, separator: char) -> Vec<&str> {
    match text.trim_end_matches(separator) {
        "" if !text.is_empty() => Vec::new(),
        kept => kept.split(separator).collect(),
    }
}

/// A path as `File` and `Path` print it: without doubled or trailing slashes.
pub fn path(text: &str) -> String {
    let names: Vec<&str> = text.split('/').filter(|name| !name.is_empty()).collect();
    format!("{}{}", if text.starts_with('/') { "/" } else { "" }, names.join("/"))
}

/// `String.hashCode`.
pub fn hash_code(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// Puts items into the order in which a `HashMap` yields them, given the order in which they went in.
pub fn sort_as_hash_map<T>(items: &mut [T], key: impl Fn(&T) -> &str) {
    let buckets = (items.len() * 4).div_ceil(3).next_power_of_two().max(16);
    items.sort_by_key(|item| {
        let hash = hash_code(key(item)) as u32;
        (hash ^ hash >> 16) as usize % buckets
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_what_java_documents() {
        assert_eq!(split(",a,,b,,", ','), ["", "a", "", "b"]);
        assert_eq!((split("", ',').len(), split(",,", ',').len()), (1, 0));
        assert_eq!(["//a//./b/", "a/", "/", ""].map(path), ["/a/./b", "a", "/", ""]);
        // A letter's hash is its code, so "p" (112) falls into bucket 0, and "a" and "q" share bucket 1.
        let mut keys = ["a", "b", "p", "q"];
        sort_as_hash_map(&mut keys, |key| key);
        assert_eq!(keys, ["p", "a", "q", "b"]);
    }
}
