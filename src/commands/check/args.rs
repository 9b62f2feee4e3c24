//! The flags of `check`.

use std::path::PathBuf;

use wikic_compiler::rules::{Rule, rule_named};

/// For `--deny`. No rule has this name.
pub const ALL_WARNINGS: &str = "warnings";

/// Report broken links and other faults
///
/// Exits with 0 when there is no error, 1 when there is, and 2 when it could not run.
///
/// If the wikic.toml of a subfolder is faulty, the other workspaces are still reported, and the exit
/// code is 2. A baseline never records a fault in wikic.toml or a schema. Given paths, an update of
/// the baseline changes only their entries.
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders to report on. Their whole workspace is compiled [default: the current folder]
    pub paths: Vec<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    pub format: Format,

    /// Make a rule an error, or with `warnings`, every warning
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub deny: Vec<String>,

    /// Apply the fixes that are safe, or only those of some rules, then report what is left
    #[arg(long, value_name = "RULE", num_args = 0..=1, require_equals = true, value_delimiter = ',', value_parser = rule)]
    pub fix: Option<Vec<&'static Rule>>,

    /// Print what `--fix` would change as a patch, and change nothing
    #[arg(long, conflicts_with_all = ["format", "update_baseline"])]
    pub diff: bool,

    /// Leave out the findings that FILE records
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// First record the present findings in the baseline, creating it if need be
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,

    /// Check again whenever a file changes, until interrupted
    #[arg(long, conflicts_with_all = ["fix", "diff", "update_baseline"])]
    pub watch: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// With source excerpts
    Human,
    /// One line for each finding
    Concise,
    /// For programs
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for test reports
    Junit,
}

fn rule(name: &str) -> Result<&'static Rule, String> {
    rule_named(name).map_err(|help| format!("no such rule; {help}"))
}
