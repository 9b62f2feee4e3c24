name: default
version: 1.0.0
description: General knowledge, from definitions and claims to decisions and procedures.
when_to_use: Any subject that has no schema of its own.
relationship_mode: strict
write_rules:
  - Search first, and update an entity that exists instead of writing a second one.
  - Keep to one idea an entity, and link to the others.

types:
  spec:
    description: Something that is built or run, and what it must do.
    write_rules:
      - Describe it as it is today; put the reasons for a change in a memo.
    sections:
      identity:
        required: true
        search_weight: 40
        write_rules: Say in one or two sentences what this is.
      purpose:
        required: true
        search_weight: 20
        write_rules: Say who needs it and what would go wrong without it.
      specifies:
        write_rules: List the behaviour that others can rely on.
      constraints:
        write_rules: List the limits that it must stay within.
      rationale:
        write_rules: Say why it has this shape and not another.
    fields:
      level:
        description: M0 is a concrete thing; each higher level describes the one below.
        enum: [M0, M1, M2, M3]
        default: M0
        required: true
    propagating_relationships: [DEPENDS_ON, USES]

  memo:
    description: A decision or observation, recorded at the time.
    write_rules:
      - One decision to a memo. When it is overturned, write a new one that SUPERSEDES it.
    sections:
      claim:
        required: true
        search_weight: 40
        write_rules: State the decision or observation in one sentence.
      context:
        required: true
        search_weight: 20
        write_rules: Say what was going on that made it come up.
      substance:
        write_rules: Give the reasoning and the details.
      alternatives:
        write_rules: Name the options that lost, and why.
      outcome:
        write_rules: Say what happened afterwards.
    fields:
      status:
        description: Closed once it no longer guides any work.
        enum: [active, closed]
        default: active
        required: true
    propagating_relationships: [DERIVED_FROM, MOTIVATED_BY]

  assertion:
    description: A statement that evidence could prove wrong.
    write_rules:
      - Word it so that a test could refute it.
    sections:
      claim:
        required: true
        search_weight: 40
        write_rules: State it in one sentence that is either true or false.
      evidence:
        required: true
        search_weight: 20
        write_rules: Say what was seen or measured, and where.
      conditions:
        write_rules: Say when it holds.
      counterevidence:
        write_rules: Record what speaks against it.
    fields:
      confidence:
        description: How sure the writer is.
        enum: [low, medium, high, verified]
        default: medium
        required: true
      verification_status:
        description: What checking it has shown so far.
        enum: [unverified, partially_verified, verified, falsified]
        default: unverified
        required: true
      source_quality:
        description: The strongest kind of evidence behind it.
        enum: [anecdotal, observational, experimental, formal]
      last_verified:
        description: The day on which someone last checked it.
        type: date
    propagating_relationships: [DEPENDS_ON, SUPPORTS]

  concept:
    description: A term, and what it means here.
    write_rules:
      - Title it with the term itself, in the singular.
    sections:
      definition:
        required: true
        search_weight: 40
        write_rules: Define the term in one or two sentences, without using it.
      explanation:
        required: true
        search_weight: 20
        write_rules: Show how it works, with an example.
      boundaries:
        write_rules: Say what it is not, and what it is mistaken for.
      significance:
        write_rules: Say why it is worth knowing.
    fields:
      maturity:
        description: How settled the meaning is.
        enum: [emerging, stable, established]
        default: emerging
        required: true
      abstraction_level:
        description: Whether it is about things, ideas, or other concepts.
        enum: [concrete, abstract, meta]
        default: concrete
        required: true
    propagating_relationships: [DEPENDS_ON, GENERALIZES]

  inquiry:
    description: A question that is still being worked on.
    write_rules:
      - Title it with the question. Link the answer when there is one.
    sections:
      question:
        required: true
        search_weight: 40
        write_rules: Ask one question, precisely enough to know when it is answered.
      significance:
        required: true
        search_weight: 20
        write_rules: Say what depends on the answer.
      current_state:
        write_rules: Say what is known so far.
      approaches:
        write_rules: List ways to find out.
      dependencies:
        write_rules: Say what has to be settled first.
    fields:
      status:
        description: Where the work on it stands.
        enum: [open, investigating, answered, abandoned]
        default: open
        required: true
      urgency:
        description: How soon the answer is needed.
        enum: [low, normal, high, critical]
        default: normal
        required: true
    propagating_relationships: [BLOCKS, DEPENDS_ON]

  model:
    description: A pattern that explains many cases.
    write_rules:
      - Give at least two instances; a single case is a narrative.
    sections:
      pattern:
        required: true
        search_weight: 40
        write_rules: Describe what keeps recurring.
      mechanism:
        required: true
        search_weight: 20
        write_rules: Explain what makes it happen.
      instances:
        write_rules: Link cases that show it.
      limits:
        write_rules: Say where it stops applying.
      application:
        write_rules: Say how to use it in a decision.
    fields:
      abstraction_level:
        description: Whether it is about things, ideas, or other models.
        enum: [concrete, abstract, meta]
        default: concrete
        required: true
      predictive_power:
        description: How well it foretells new cases.
        enum: [low, moderate, high]
        default: moderate
        required: true
    propagating_relationships: [GENERALIZES, EXPLAINS]

  narrative:
    description: An account of something that happened.
    write_rules:
      - Keep what happened apart from what you make of it.
    sections:
      setting:
        required: true
        search_weight: 40
        write_rules: Say when and where it began, and who took part.
      sequence:
        required: true
        search_weight: 20
        write_rules: Tell the events in order.
      significance:
        write_rules: Say why it is remembered.
      consequences:
        write_rules: Say what changed as a result.
      sources:
        write_rules: Say where the account comes from.
    fields:
      temporal_range:
        description: The period that it covers, in any wording.
        type: string
      reliability:
        description: How close the writer was to the events.
        enum: [firsthand, reported, reconstructed, speculative]
        default: reported
        required: true
    propagating_relationships: [CAUSED, VALIDATES]

  perspective:
    description: How a person or school sees a subject.
    write_rules:
      - Put the view so that those who hold it would agree with the wording.
    sections:
      viewpoint:
        required: true
        search_weight: 40
        write_rules: Say whose view this is, and what they care about.
      subject:
        required: true
        search_weight: 20
        write_rules: Say what they are looking at.
      interpretation:
        write_rules: Give their reading of it.
      grounds:
        write_rules: Give their reasons.
      contrasts:
        write_rules: Say where others see it differently.
    fields:
      tradition:
        description: The school or community that the view comes from.
        type: string
    propagating_relationships: [AGREES_WITH, DISAGREES_WITH]

  principle:
    description: A standing rule that guides decisions.
    write_rules:
      - A principle must rule something out.
    sections:
      statement:
        required: true
        search_weight: 40
        write_rules: State the rule in one sentence.
      scope:
        required: true
        search_weight: 20
        write_rules: Say where and to whom it applies.
      justification:
        write_rules: Say what it protects.
      exceptions:
        write_rules: List the cases in which it gives way.
      consequences:
        write_rules: Say what following it costs and brings.
    fields:
      authority:
        description: How binding it is.
        enum: [proposed, accepted, established, deprecated]
        default: proposed
        required: true
      universality:
        description: How widely it applies.
        enum: [contextual, domain-wide, universal]
        default: contextual
        required: true
    propagating_relationships: [GOVERNS, CONSTRAINS]

  process:
    description: Steps that are carried out again and again.
    write_rules:
      - Write it for someone who does it for the first time.
    sections:
      trigger:
        required: true
        search_weight: 40
        write_rules: Say what sets it off.
      preconditions:
        required: true
        search_weight: 20
        write_rules: Say what must be true before the first step.
      steps:
        write_rules: Number the steps, one action to each.
      postconditions:
        write_rules: Say how to tell that it worked.
      variations:
        write_rules: Say when the steps differ, and how.
    fields:
      complexity:
        description: How hard it is to get right.
        enum: [trivial, low, moderate, high, extreme]
        default: moderate
        required: true
      reversibility:
        description: Whether its effects can be undone.
        enum: [reversible, partially_reversible, irreversible]
        default: reversible
        required: true
    propagating_relationships: [REQUIRES, TRIGGERS]

relationships:
  PART_OF:
    when_to_use: The source is a piece of the target.
    default_weight: 3.0
    acyclic: true
    role: hierarchy
  GOVERNS:
    when_to_use: The source is a rule that the target must follow.
    default_weight: 2.5
    acyclic: true
  REQUIRES:
    when_to_use: The source cannot start or exist without the target.
    default_weight: 2.5
    acyclic: true
  SUPPORTS:
    when_to_use: The source is evidence for the target.
    default_weight: 2.5
    role: supports
  CONTRADICTS:
    when_to_use: The two cannot both be true.
    default_weight: 2.5
    role: contradicts
  DISAGREES_WITH:
    when_to_use: The source holds a view opposed to the target.
    default_weight: 2.5
  DEPENDS_ON:
    when_to_use: A change to the target may break the source.
    default_weight: 2.0
    acyclic: true
  IMPLEMENTS:
    when_to_use: The source puts the target into practice.
    default_weight: 2.0
    acyclic: true
  MOTIVATED_BY:
    when_to_use: The target is the reason for the source.
    default_weight: 2.0
    acyclic: true
  GENERALIZES:
    when_to_use: The target is a special case of the source.
    default_weight: 2.0
    acyclic: true
  SPECIALIZES:
    when_to_use: The source is a special case of the target.
    default_weight: 2.0
    acyclic: true
  PRECEDED_BY:
    when_to_use: The target comes before the source.
    default_weight: 2.0
    acyclic: true
  FOLLOWED_BY:
    when_to_use: The target comes after the source.
    default_weight: 2.0
    acyclic: true
  CONSTRAINS:
    when_to_use: The source narrows what the target may be or do.
    default_weight: 2.0
    acyclic: true
  PRODUCES:
    when_to_use: The target is an output of the source.
    default_weight: 2.0
    acyclic: true
  TRIGGERS:
    when_to_use: The source sets the target off.
    default_weight: 2.0
    acyclic: true
  EXPLAINS:
    when_to_use: The source says why the target is so.
    default_weight: 2.0
  AGREES_WITH:
    when_to_use: The source shares the view of the target.
    default_weight: 2.0
  INTERPRETS:
    when_to_use: The source gives one reading of the target.
    default_weight: 2.0
  DEFINES:
    when_to_use: The source fixes the meaning of the target.
    default_weight: 1.5
    acyclic: true
  DEFINED_BY:
    when_to_use: The target fixes the meaning of the source.
    default_weight: 1.5
    acyclic: true
  DERIVED_FROM:
    when_to_use: The source was worked out from the target.
    default_weight: 1.5
    acyclic: true
  SUPERSEDES:
    when_to_use: The source replaces the target as what is current.
    default_weight: 1.5
    acyclic: true
    role: supersedes
  MOTIVATES:
    when_to_use: The source is the reason for the target.
    default_weight: 1.5
    acyclic: true
  CAUSED:
    when_to_use: The source brought the target about.
    default_weight: 1.5
    acyclic: true
  OVERRIDES:
    when_to_use: The source wins where both apply.
    default_weight: 1.5
    acyclic: true
  CONTRASTS_WITH:
    when_to_use: The two are best understood by how they differ.
    default_weight: 1.5
  PREDICTS:
    when_to_use: The source says that the target will happen.
    default_weight: 1.5
  VALIDATES:
    when_to_use: The source is a check that the target passed.
    default_weight: 1.5
    role: supports
  EXTENDS:
    when_to_use: The source adds to the target and keeps it valid.
    default_weight: 1.5
  CLASSIFIES:
    when_to_use: The source is a category that holds the target.
    default_weight: 1.0
    acyclic: true
  ENABLES:
    when_to_use: The source makes the target possible.
    default_weight: 1.0
    acyclic: true
  BLOCKS:
    when_to_use: The target cannot proceed until the source is settled.
    default_weight: 1.0
    acyclic: true
  USES:
    when_to_use: The source works with the target but could do without it.
    default_weight: 1.0
  STORES:
    when_to_use: The source is where the target is kept.
    default_weight: 1.0
  INFORMED_BY:
    when_to_use: The target had some influence on the source.
    default_weight: 1.0
  REFERENCES:
    when_to_use: "Never as a row: write [[the link]] in a section."
    default_weight: 0.5
    manual_authoring: forbidden
