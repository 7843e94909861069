//! Text from a log, made fit for a page.

/// Text from a log, cut to a length that a page can bear, and without characters that would reorder it.
/// The template escapes its markup.
pub fn plain(text: &str) -> String {
    const MOST_BYTES: usize = 600;
    let kept = &text[..text.floor_char_boundary(MOST_BYTES)];
    format!("{}{}", crate::render::text::escape(kept), if kept.len() < text.len() { "…" } else { "" })
}
