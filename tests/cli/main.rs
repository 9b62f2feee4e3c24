//! The command line, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod baseline;
mod cache;
mod check;
mod controls;
mod fix;
mod flavors;
mod formats;
mod generate;
mod graph;
mod house_rules;
mod init;
mod inner;
mod manual;
mod query;
mod reading;
mod schemas;
#[cfg(unix)]
mod tutorial;
mod watch;
