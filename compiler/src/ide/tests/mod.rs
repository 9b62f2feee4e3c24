mod actions;
mod completion;
mod navigation;

use super::*;
use crate::Snapshot;
use crate::fixture::Fixture;
use crate::text::apply_edits;

/// Goes after a fixture's own files.
const SCHEMA: &str = "
//- wikic.toml
mems.vault.schemas = ['team.yaml']
//- team.yaml
name: team
types:
  decision:
    description: A choice.
    paths: ['decisions/**']
    sections:
      context: { required: true, write_rules: [What forced it.] }
      outcome: { heading: What we chose }
    fields:
      status: { enum: [proposed, accepted], default: proposed, required: true }
      urgent: { type: boolean, description: Cannot wait. }
      owner: { type: link, relationship: OWNED_BY }
  person: { paths: ['people/**'] }
relationships:
  OWNED_BY: { from: [decision], to: [person], max: 1, when_to_use: Who answers. }
  KNOWS: { from: [person] }
//- people/kim.md
# Kim
//- kiln.md
";

struct At<'a> {
    snapshot: &'a Snapshot<'a>,
    catalog: &'a Catalog,
    file: FileId,
    offset: usize,
}

fn at_cursor<T>(fixture: &str, run: impl FnOnce(At) -> T) -> T {
    let fixture = Fixture::parse(fixture);
    let (project, (path, offset)) = (fixture.project(), fixture.cursor.clone().unwrap());
    let snapshot = &project.snapshot();
    run(At {
        snapshot,
        catalog: &Catalog::new(snapshot),
        file: snapshot.file(&path).unwrap(),
        offset,
    })
}

fn with_schema(fixture: &str) -> String {
    format!("{fixture}{SCHEMA}")
}

impl At<'_> {
    fn show(&self, place: FileSpan) -> String {
        format!(
            "{} {}",
            self.snapshot.path(place.file),
            &self.snapshot.text(place.file)[place.span]
        )
    }

    /// The files that a change touches, as a fixture.
    fn after(&self, change: &Change) -> String {
        let created = change.created.iter().map(|(path, text)| format!("//- {path}\n{text}"));
        let edited = change.edits.iter().map(|(file, edits)| {
            format!(
                "//- {}\n{}",
                self.snapshot.path(*file),
                apply_edits(self.snapshot.text(*file), edits).unwrap()
            )
        });
        let moved = change.moves.iter().map(|it| format!("{} -> {}", it.from, it.to));
        Vec::from_iter(created.chain(edited).chain(moved)).join("\n")
    }
}

#[test]
fn every_feature_takes_every_cursor_in_every_half_typed_text() {
    let text = "---\r\ntype: decision\nowner: \"[[kim|é]]\"\ntags:\n  - '#a'\n---\n# 🧭 [[kim]]\r## Context ^b\n\
        Kim |[[kiln\\|k]] ![x](<kiln.md#é>) #a/é [r] `c` [[#Context#x]]\n\n[r]: #^b\n### é\n## Relationships\n- **OWNED_BY**: [[kim]]\n";
    let ends = (0..=text.len()).step_by(37).map(|end| text.floor_char_boundary(end));
    for typed in ends.map(|end| &text[..end]).chain([text]) {
        at_cursor(
            &with_schema(&format!("//- a.md\n$0{typed}")),
            |At { snapshot, catalog, file, .. }| {
                assert!(highlights(snapshot, file).is_sorted_by(|a, b| a.0.end() <= b.0.start()));
                for offset in (0..=typed.len()).filter(|offset| typed.is_char_boundary(*offset)) {
                    let settings = [SettingsFormat::Config, SettingsFormat::Schema]
                        .map(|format| settings_completions(snapshot, format, typed, offset));
                    for found in settings
                        .into_iter()
                        .chain([completions(snapshot, catalog, file, offset)])
                        .flatten()
                    {
                        assert!(
                            found.span.touches(offset) && !typed[found.span].contains(['\r', '\n'])
                        );
                    }
                    for action in actions(snapshot, catalog, file, Span::empty(offset), &|_| true) {
                        let fits = |(file, edits): &(FileId, Vec<TextEdit>)| {
                            apply_edits(snapshot.text(*file), edits).is_some()
                        };
                        assert!(action.change.edits.iter().all(fits), "{action:?}");
                    }
                    assert!(
                        renameable_at(snapshot, file, offset)
                            .map_or(true, |it| it.span.touches(offset))
                    );
                    hover(snapshot, catalog, file, offset);
                    definition(snapshot, file, offset);
                    references(snapshot, catalog, file, offset, true);
                }
            },
        );
    }
}
