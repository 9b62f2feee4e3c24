//! What must hold for any input. Each module's `check` panics where it does not.

pub mod edits;
pub mod frontmatter;
pub mod links;
pub mod queries;
pub mod schemas;

mod other_parser;
mod spans;

/// The line between the parts of an input, so that seeds and findings are readable text.
const CUT: &str = "\n-8<-\n";

/// The first `N` parts of an input. Missing ones are empty.
fn parts<const N: usize>(input: &[u8]) -> Option<[&str; N]> {
    let mut parts = str::from_utf8(input).ok()?.splitn(N, CUT);
    Some(std::array::from_fn(|_| parts.next().unwrap_or_default()))
}

#[test]
fn every_seed_passes() {
    let replay = |target: &str, check: fn(&[u8])| {
        let folder = format!("{}/seeds/{target}", env!("CARGO_MANIFEST_DIR"));
        for seed in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            println!("{}", seed.display());
            check(&std::fs::read(seed).unwrap());
        }
    };
    replay("edits", edits::check);
    replay("frontmatter", frontmatter::check);
    replay("links", links::check);
    replay("queries", queries::check);
    replay("schemas", schemas::check);
}
