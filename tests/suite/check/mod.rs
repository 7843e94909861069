//! `check` and `compare`, run on fixtures and on spoilt copies of them.

mod codes;
mod compare;
mod damage;
mod manual;
mod one_answer;
mod output;
mod properties;
mod rig;
