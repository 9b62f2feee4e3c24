//! The schemas that are compiled in. They are ordinary schema files.

pub(super) struct Builtin {
    pub name: &'static str,
    /// The file's own version, then later ones that have the same structure.
    pub versions: &'static [&'static str],
    pub text: &'static str,
}

pub(super) const BUILTINS: [Builtin; 4] = [
    Builtin {
        name: "default",
        versions: &["1.0.0", "1.1.0", "1.2.0", "1.3.0"],
        text: include_str!("../../schemas/default.yaml"),
    },
    Builtin { name: "org", versions: &["1.0.0"], text: include_str!("../../schemas/org.yaml") },
    Builtin {
        name: "memory",
        versions: &["1.0.0"],
        text: include_str!("../../schemas/memory.yaml"),
    },
    Builtin { name: "dev", versions: &["1.0.0"], text: include_str!("../../schemas/dev.yaml") },
];

/// `default@1.0.0` and the others.
pub fn builtin_references() -> Vec<String> {
    BUILTINS.iter().map(Builtin::reference).collect()
}

impl Builtin {
    pub fn reference(&self) -> String {
        format!("{}@{}", self.name, self.versions[0])
    }
}
