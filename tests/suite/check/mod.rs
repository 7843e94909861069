//! `check` and `compare`, run on fixtures and on spoilt copies of them.

mod codes;
mod compare;
mod damage;
mod manual;
mod output;
mod properties;
mod rig;
