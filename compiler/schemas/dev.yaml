name: dev
version: 1.0.0
description: What a coding agent learns while it works.
when_to_use: Errors, fixes, commands and patterns that will save time in a later conversation.
relationship_mode: strict
write_rules:
  - Record what the code and its history do not already say.
  - Use the most specific relationship that fits, and RELATED_TO when none does.

types:
  fix:
    description: A change that removed an error or a problem.
    write_rules: Say what was wrong, what was changed and how you know that it worked. Link it with FIXES.
    traits: { review: auto }
  solution:
    description: An approach that solved a problem.
    write_rules: Say why it was chosen, and which alternatives were dropped.
    traits: { review: auto }
  technology:
    description: A language, library, tool or service.
    write_rules: Title it with its usual name. Note the version, and what surprised you.
    traits: { review: auto }
  code_pattern:
    description: A way of writing code that this project repeats or avoids.
    write_rules: Give a short example, and say when it applies.
    traits: { review: auto }
  command:
    description: A command line that was hard to get right.
    write_rules: Give it exactly, in a code block, with the folder and set-up that it needs.
    traits: { review: auto }
  problem:
    description: Something that is wrong or missing.
    write_rules: Describe what can be observed, and how to reproduce it.
    traits: { review: auto }
  error:
    description: An error message or failure.
    write_rules: Quote the message exactly, so that a search for it finds this.
    traits: { review: auto }

relationships:
  BLOCKS:
    group: causal
    when_to_use: The target cannot proceed while the source stands.
  CAUSES:
    group: causal
    when_to_use: The source is the root of the target.
  ENABLES:
    group: causal
    when_to_use: The source makes the target possible.
  FIXES:
    group: causal
    when_to_use: The fix made the error or problem go away.
    from: [fix]
    to: [error, problem]
    role: resolves
    default_weight: 2.0
  LEADS_TO:
    group: causal
    when_to_use: The target follows from the source, though not directly.
  PREVENTS:
    group: causal
    when_to_use: The source keeps the target from happening.
  TRIGGERS:
    group: causal
    when_to_use: The source sets the target off.

  CONTAINS:
    group: context
    when_to_use: The target is inside the source.
  DEPENDS_ON:
    group: context
    when_to_use: A change to the target may break the source.
  IN_PROJECT:
    group: context
    when_to_use: The source belongs to the project that the target stands for.
  IN_SESSION:
    group: context
    when_to_use: The source came up in the piece of work that the target records.
  MODIFIES:
    group: context
    when_to_use: The source changes the target.
  PART_OF:
    group: context
    when_to_use: The source is a piece of the target.
    role: hierarchy
    acyclic: true
    default_weight: 3.0
  REQUIRES:
    group: context
    when_to_use: The target must be in place first.
  USES:
    group: context
    when_to_use: The source works with this technology or command.
    to: [technology, command]
  WRITTEN_IN:
    group: context
    when_to_use: The target is the language of the source.

  BRIDGES:
    group: integration
    when_to_use: The source connects the target to something else.
  CONSUMES:
    group: integration
    when_to_use: The source takes the target as input.
  EXPOSES:
    group: integration
    when_to_use: The source offers the target to others.
  INTEGRATES_WITH:
    group: integration
    when_to_use: The two exchange data or calls.
  PRODUCES:
    group: integration
    when_to_use: The target is an output of the source.
  WRAPS:
    group: integration
    when_to_use: The source is a layer around the target.

  BUILDS_ON:
    group: learning
    when_to_use: The source takes the target further.
  CONFIRMS:
    group: learning
    when_to_use: The source found the target true again.
    role: supports
  CONTRADICTS:
    group: learning
    when_to_use: The source shows that the target is wrong, and takes its place.
    role: supersedes
  DEMONSTRATES:
    group: learning
    when_to_use: The source is an example of the target.
  SPECIALIZES:
    group: learning
    when_to_use: The source is a special case of the target.
  TEACHES:
    group: learning
    when_to_use: The target is the lesson of the source.

  DOCUMENTS:
    group: quality
    when_to_use: The source describes the target.
  MEASURES:
    group: quality
    when_to_use: The source puts a number on the target.
  TESTS:
    group: quality
    when_to_use: The source exercises the target.
  VALIDATES:
    group: quality
    when_to_use: The source showed that the target meets the need.
    role: supports
  VERIFIES:
    group: quality
    when_to_use: The source showed that the target works as stated.
    role: supports

  ANALOGOUS_TO:
    group: similarity
    when_to_use: The same idea appears in another setting.
  DIFFERENT_FROM:
    group: similarity
    when_to_use: The two look like duplicates but are not.
    role: distinct
  RELATED_TO:
    group: similarity
    when_to_use: They belong together, and nothing more specific fits.
    default_weight: 0.3
  SIMILAR_TO:
    group: similarity
    when_to_use: "Never by hand: it joins entities whose text is nearly the same."
    computed: similar_text
    default_weight: 0.3

  ADDRESSES:
    group: solution
    when_to_use: The source eases the problem or error without ending it.
    from: [solution, fix]
    to: [problem, error]
  ALTERNATIVE_TO:
    group: solution
    when_to_use: Either one would do the job.
  IMPROVES:
    group: solution
    when_to_use: The source makes the target better, and both stay in use.
  REPLACES:
    group: solution
    when_to_use: Use the source instead of the target from now on.
    role: supersedes
  SOLVES:
    group: solution
    when_to_use: The source ends the problem or error.
    from: [solution, fix]
    to: [problem, error]
    role: resolves
    default_weight: 2.0

  AUTOMATES:
    group: workflow
    when_to_use: The source does the target without a person.
  CONFIGURES:
    group: workflow
    when_to_use: The source sets the options of the target.
  CREATES:
    group: workflow
    when_to_use: The source brings the target into being.
  EXECUTES:
    group: workflow
    when_to_use: The source runs the target.
  PARALLEL_TO:
    group: workflow
    when_to_use: The two can run at the same time.
  PRECEDES:
    group: workflow
    when_to_use: The source has to come before the target.
