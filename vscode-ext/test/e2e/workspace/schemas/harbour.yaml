name: harbour
version: 1.0.0
description: How a small harbour is run.
types:
  decision:
    description: A choice that was made, and why.
    paths: ["decisions/**"]
    sections:
      context: { required: true, write_rules: [What forced a choice.] }
      outcome: { required: true }
    fields:
      status: { enum: [proposed, accepted, replaced], default: proposed, required: true }
      owner: { type: link, relationship: OWNED_BY }
  system:
    description: Something that has to keep working.
    paths: ["systems/**"]
  person:
    description: Someone who answers for a part of the harbour.
    paths: ["people/**"]
relationships:
  OWNED_BY: { to: [person], max: 1, when_to_use: Who answers for it. }
  DEPENDS_ON: { from: [system], to: [system], acyclic: true }
  AFFECTS: { from: [decision], to: [system] }
