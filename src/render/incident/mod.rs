//! Timelines and explanations, in sentences, tables and rows.

pub mod evidence;
mod remedy;
pub mod rows;
pub mod screen;
pub mod sentences;
pub mod why;
