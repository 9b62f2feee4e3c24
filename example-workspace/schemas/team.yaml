name: team
version: 1.0.0
description: Engineering decisions, and the engineers who answer for them.
when_to_use: A choice that someone will ask about in a year.

types:
  decision:
    description: A choice that was made, and why.
    paths: ["decisions/**"]
    write_rules: Record one choice. To change it, write a new decision that SUPERSEDES this one.
    sections:
      context:
        required: true
        search_weight: 20
        write_rules: Say what made a choice necessary.
      outcome:
        heading: What we chose
        required: true
        search_weight: 40
        write_rules: State the choice in one sentence, then what it costs.
    fields:
      status: { enum: [proposed, accepted, replaced], default: proposed, required: true }
      decided: { type: date, required_when: { status: accepted } }
      owner:
        description: The engineer to ask about it.
        relationship: OWNED_BY
        required: true
      ticket: { pattern: "[A-Z]+-[0-9]+", unique: true }

  engineer:
    description: Someone who works on the loan service.
    paths: ["engineers/**"]

relationships:
  OWNED_BY: { from: [decision], to: [engineer], max: 1, when_to_use: Who answers for it. }
  SUPERSEDES: { from: [decision], to: [decision], acyclic: true, role: supersedes }
  APPLIES: { when_to_use: The decision puts this concept or principle to work. }
