use wikic_compiler::schema::ReviewMode;

use super::*;
use crate::fixture::with_view;

#[test]
fn a_new_note_waits_as_its_type_asks_unless_it_is_private() {
    with_view("", None, |view| {
        let snapshot = &view.snapshot;
        let schemas = snapshot.schemas(snapshot.config().mems()[0].id);
        let mode = |path, name: &str| mode_for(view, path, schemas.entity_type(name));
        assert_eq!(mode("a.md", "no such type"), ReviewMode::Auto);
        assert_eq!(mode("a.md", "project"), ReviewMode::Notify);
        assert_eq!(mode("a.md", "rule"), ReviewMode::Hold);
        assert_eq!(mode(".wikic/private/kim/m/a.md", "rule"), ReviewMode::Auto);
    });
}
