//! The post-mortem as one HTML page that needs nothing else.
//!
//! All words are in the markup, so the page reads without its script. The script draws the charts and filters.

mod chart;
mod incidents;
mod page;
mod text;

pub use page::page;
