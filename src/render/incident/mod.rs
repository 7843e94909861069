//! Timelines and explanations, in sentences, tables and rows.

pub mod answer;
pub mod evidence;
mod in_short;
pub mod item;
pub mod losses;
pub mod news;
mod prevention;
mod remedy;
pub mod rows;
pub mod screen;
pub mod sentences;
mod still_wrong;
pub mod why;
