//! The command line, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod graph;
mod init;
mod reading;
mod schemas;
