name: mortgage
version: 1.0.0
extends: dev@1.0.0
description: Loan applications, the lending rules that apply to them, and what checking them found.
when_to_use: Agents and officers who review mortgage files.
write_rules:
  - Tie every finding to the rule that it was made under and to the application that it is about.
  - Never record account numbers or identity documents here.

types:
  loan_application:
    description: One request for a mortgage.
    paths: ["applications/**"]
    write_rules: Title it with its reference and the property.
    sections:
      summary:
        required: true
        search_weight: 40
        write_rules: Say who wants to borrow how much, and for what.
      progress:
        heading: Where it stands
    fields:
      reference:
        description: The number on the file, such as LA-2041.
        pattern: "LA-[0-9]{4}"
        unique: true
        required: true
      status:
        enum: [received, in_review, approved, declined]
        default: received
        required: true
      amount:
        description: The sum asked for, in whole euros.
        type: integer
        min: 10000
        required: true
      decided:
        description: The day of the decision.
        type: date
        required_when: { status: [approved, declined] }
      applicants:
        description: Everyone who will sign the loan.
        relationship: FOR_APPLICANT
        list: true
        max: 4
        required: true

  applicant:
    description: A person who applies for a loan.
    paths: ["applicants/**"]
    write_rules: Title it with the full name, as on the application.

  income_source:
    description: A job, business or pension that an applicant lives on.
    fields:
      monthly_net: { type: number, min: 0, required: true, description: Euros a month after tax. }

  transaction:
    description: A line of a bank statement that matters to the review.
    fields:
      booked: { type: date, required: true }
      amount: { type: number, required: true, description: In euros. Money going out is negative. }

  transaction_category:
    description: A class of transactions, such as salary or rent.

  lender_configuration:
    description: The products and thresholds of one lender.

  rule_definition:
    description: One lending rule, in one version.
    write_rules: Do not edit a rule that findings cite. Write a new one, and link it with SUPERSEDES_RULE.
    traits: { review: hold }
    sections:
      test:
        required: true
        search_weight: 40
        write_rules: State the condition so that two officers would reach the same result.
      reason: {}
    fields:
      effective: { type: date, required: true, description: The first day on which it applies. }

  rule_finding:
    description: The result of testing one application against one rule.
    paths: ["findings/**"]
    write_rules: Show the figures, so that an officer can redo the sum.
    traits: { review: notify }
    fields:
      result: { enum: [pass, refer, fail], required: true }
    propagating_relationships: [UNDER_RULE]

  officer:
    description: A member of staff who verifies findings.
    traits: { people_only: true }

  closing:
    description: The appointment at which a loan is signed.
    fields:
      scheduled: { type: datetime, required: true }

relationships:
  FOR_APPLICANT:
    group: application
    when_to_use: The application or income is this person's.
    from: [loan_application, income_source]
    to: [applicant]
    default_weight: 2.5
  PART_OF_APPLICATION:
    group: application
    when_to_use: The source was submitted with the application.
    from: [income_source, transaction]
    to: [loan_application]
    max: 1
  CONCERNING_APPLICATION:
    group: application
    when_to_use: The application that the finding is about.
    from: [rule_finding]
    to: [loan_application]
    min: 1
    max: 1
    default_weight: 2.0
  PRECEDES_CLOSING:
    group: application
    when_to_use: The source must be settled before the loan is signed.
    from: [loan_application, rule_finding]
    to: [closing]
  MERGE_DUPLICATE_APPLICANT:
    group: application
    when_to_use: Never by hand. It joins applicants with the same name, who may be one person.
    from: [applicant]
    to: [applicant]
    computed: equal_values
    compare: [title]
  GOVERNS:
    group: rules
    when_to_use: The lender applies this rule.
    from: [rule_definition]
    to: [lender_configuration]
  SUPERSEDES_RULE:
    group: rules
    when_to_use: The source is the next version of the target.
    from: [rule_definition]
    to: [rule_definition]
    role: supersedes
    acyclic: true
  UNDER_RULE:
    group: rules
    when_to_use: The rule that was tested.
    from: [rule_finding]
    to: [rule_definition]
    min: 1
    max: 1
    default_weight: 2.0
  REPORTED_BY:
    group: evidence
    when_to_use: The person or tool that raised the finding.
    from: [rule_finding]
    to: [officer, technology]
  VERIFIED_BY_OFFICER:
    group: evidence
    when_to_use: An officer has checked it against the documents. Say which.
    from: [rule_finding, income_source]
    to: [officer]
    per_edge_description: required
  CATEGORIZES:
    group: evidence
    when_to_use: The transaction falls in this category.
    from: [transaction_category]
    to: [transaction]
  SUPPORTS_INCOME:
    group: evidence
    when_to_use: The payment shows that the income is real.
    from: [transaction]
    to: [income_source]
    role: supports
