//! `check` and `compare`, run on fixtures and on spoilt copies of them.

mod codes;
mod compare;
mod damage;
mod hints;
mod host;
mod manual;
mod messages;
mod one_answer;
mod output;
mod properties;
mod rig;
mod settings;
mod verdict;
