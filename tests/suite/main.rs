//! Every test that runs the binary or uses the public library. They link as one program, which keeps builds short.

mod check;
mod config;
mod damage;
mod disks;
mod dump;
mod dump_log;
mod follow;
mod forensics;
mod kafka_fixtures;
mod layers;
mod library;
mod limits;
mod live;
mod manual;
mod output;
mod points;
mod questions;
mod shell;
mod shell_terminal;
mod shell_transcripts;
mod sources;
mod storage;
mod suggestions;
mod support;
mod unreadable;
mod write;
