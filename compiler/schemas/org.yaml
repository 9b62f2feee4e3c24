name: org
version: 1.0.0
description: Who and what belongs where in an organisation.
when_to_use: A tree of departments, projects, customers and cases to file knowledge under.
relationship_mode: strict
write_rules:
  - Resolve a name before creating it, and build from the top down.
  - Title an entity with the name that people use. Add other spellings as aliases.

types:
  organisation:
    description: A company, authority or other body.
    write_rules: Usually a root. A subsidiary goes under its owner.
    traits: { named: true, review: notify }
  department:
    description: A standing unit of an organisation, such as a division or a team.
    write_rules: Put it under the unit that it reports to.
    traits: { named: true, review: notify }
  project:
    description: Work with a goal and an end.
    write_rules: Put it under the unit that runs it, or the customer that it is for.
    traits: { named: true, review: notify }
  customer:
    description: Someone whom the organisation serves.
    write_rules: One entity for each customer, however many projects they have.
    traits: { named: true, review: notify }
  object:
    description: A physical thing or place, such as a site, a building or a machine.
    write_rules: Include the number or address that tells it from others of its kind.
    traits: { named: true, review: notify }
  person:
    description: A human being.
    write_rules: Use the full name. Record their role, and nothing private.
    traits: { named: true, review: notify }
  case:
    description: One matter to be dealt with, such as a claim, an order or an incident.
    write_rules: Put its reference number in the title, if it has one.
    traits: { named: true, review: notify }
  topic:
    description: A subject that recurs across cases and projects.
    write_rules: Use it only when no other type fits.
    traits: { named: true, review: notify }

relationships:
  PART_OF:
    when_to_use: The target is the one parent of the source.
    role: hierarchy
    acyclic: true
    max: 1
    default_weight: 3.0
  CONCERNS:
    when_to_use: The source is about the target.
    default_weight: 1.5
  BELONGS_TO:
    when_to_use: The target owns or answers for the source, without being its parent.
    default_weight: 2.0
  MENTIONS:
    when_to_use: The source names the target in passing.
    default_weight: 0.5
  CONTRADICTS:
    when_to_use: The two cannot both be right, and a person should look.
    role: contradicts
  SAME_AS:
    when_to_use: Both stand for one thing, and a person should merge them.
    default_weight: 2.0
