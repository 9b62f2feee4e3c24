//! The kinds of refusal.

use std::fmt;

use serde::Serialize;

/// Declares each code once: `Variant = "NAME", HTTP status, "meaning", "usual remedy";`.
macro_rules! codes {
    ($($variant:ident = $name:literal, $status:literal, $meaning:literal, $remedy:literal;)*) => {
        /// The kind of a refusal. Names are stable, so callers can branch on them.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
        pub enum Code {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            pub fn http_status(self) -> u16 {
                match self { $(Code::$variant => $status,)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Code::$variant => $meaning,)* }
            }

            pub fn remedy(self) -> &'static str {
                match self { $(Code::$variant => $remedy,)* }
            }
        }
    };
}

codes! {
    // The call itself.
    InvalidArguments = "INVALID_ARGUMENTS", 400,
        "An argument is missing, unknown or of the wrong shape.",
        "Correct each entry of `details.faults` and call again.";
    UnknownTool = "UNKNOWN_TOOL", 404,
        "This server offers no tool of that name.",
        "Pick a name from `details.tools`.";
    ReadOnly = "READ_ONLY", 403,
        "The tool writes, and the server was started with `--read-only`.",
        "Ask the person to make the change, or to restart the server without `--read-only`.";
    RequestTooLarge = "REQUEST_TOO_LARGE", 413,
        "The request is over the size limit.",
        "Send the text in several smaller calls.";
    RateLimited = "RATE_LIMITED", 429,
        "The workspace is busy, or the caller has sent too many calls.",
        "Wait a moment and send the same call again.";
    WorkspaceUnavailable = "WORKSPACE_UNAVAILABLE", 503,
        "The workspace cannot be opened: its folder or `wikic.toml` is unusable.",
        "Tell the person what is wrong. The server recovers by itself once that is mended.";
    InternalError = "INTERNAL_ERROR", 500,
        "A fault in wikic itself.",
        "Try once more, and report the message if it comes back.";

    // Who is calling.
    Unauthenticated = "UNAUTHENTICATED", 401,
        "The token is missing, malformed or revoked, or its principal is not in `wikic.toml`.",
        "Send `Authorization: Bearer <token>`, with a token from `wikic token create`.";
    ChannelNotAllowed = "CHANNEL_NOT_ALLOWED", 403,
        "The caller has no grant at all to read, or none to write.",
        "Ask a person to add the verb to a grant in `wikic.toml`.";
    ScopeNotGranted = "SCOPE_NOT_GRANTED", 403,
        "No grant lets the caller write in that scope.",
        "Write at or below one of `details.allowed`, or ask a person for a grant.";
    VisibilityWidening = "VISIBILITY_WIDENING", 403,
        "The write would reach more readers than the caller's ceiling allows, or name a private entity in a shared one.",
        "Keep to the visibility in `details.ceiling`, or ask a person to share it further.";

    // HTTP.
    MalformedRequest = "MALFORMED_REQUEST", 400,
        "A header or the body of an HTTP request cannot be used.",
        "Correct what the message names and send it again.";
    HostNotAllowed = "HOST_NOT_ALLOWED", 403,
        "The Host or Origin header names another site.",
        "Use the server's own address, or start it with `--allow-host NAME`.";
    UnknownRoute = "UNKNOWN_ROUTE", 404,
        "Nothing is served at that path.",
        "Use `/mcp`, `/api/<tool>` or `/health`.";
    MethodNotAllowed = "METHOD_NOT_ALLOWED", 405,
        "The path does not take that HTTP method.",
        "Use a method from the Allow header.";
    RequestTimeout = "REQUEST_TIMEOUT", 408,
        "The request's body did not arrive in time.",
        "Send it again, with a Content-Length that matches it.";

    // What the call names.
    EntityNotFound = "ENTITY_NOT_FOUND", 404,
        "No entity has that id.",
        "Use an id from `details`, or find one with `search`.";
    UnreadableFile = "UNREADABLE_FILE", 422,
        "The entity's file is too large, not text, or closed to this process.",
        "Tell the person the cause. Only they can mend the file.";
    SchemaNotFound = "SCHEMA_NOT_FOUND", 404,
        "No mem uses a schema of that name.",
        "Pick a name from `details.allowed`.";
    UnknownEntityType = "UNKNOWN_ENTITY_TYPE", 422,
        "The schemas declare no such type.",
        "Pick a type from `details.allowed`.";
    UnknownSection = "UNKNOWN_SECTION", 422,
        "The entity has no section with that key.",
        "Pick a key from `details.allowed`.";
    AmbiguousSection = "AMBIGUOUS_SECTION", 422, "The key names more than one heading.", "Pick a key from `details.candidates`.";
    UnknownScope = "UNKNOWN_SCOPE", 404,
        "The scope does not begin with the name of a mem.",
        "Begin the scope with one of `details.mems`.";
    ScopeRequired = "SCOPE_REQUIRED", 422,
        "There are several mems, and the write names none.",
        "Pass `scope`, beginning with one of `details.mems`.";

    // What a write would leave behind.
    EntityAlreadyExists = "ENTITY_ALREADY_EXISTS", 409,
        "That name is taken.",
        "Update the existing entity, or choose another title.";
    HashMismatch = "HASH_MISMATCH", 409,
        "The file has changed since it was read.",
        "Read the entity again, redo the edit on its present text, and pass the new `_hash`.";
    InvalidPath = "INVALID_PATH", 422,
        "The path leaves its mem, is hidden or ignored, or cannot be stored on every system.",
        "Use a plain folder and name inside a mem.";
    InvalidFrontmatter = "INVALID_FRONTMATTER", 422,
        "The file's frontmatter is broken, so no field can be changed safely.",
        "Ask the person to mend the YAML at the place in `details`. Sections can still be edited.";
    PatchMismatch = "PATCH_MISMATCH", 422,
        "The `old` text of a patch or an edit is not there, or is there more than once.",
        "Read the section again, and quote enough of it to be unique.";
    MissingRequiredSection = "MISSING_REQUIRED_SECTION", 422,
        "The type requires a section that is absent or empty.",
        "Supply each of `details.sections`, following its write rules.";
    ValidationFailed = "VALIDATION_FAILED", 422,
        "The write would add an error to the workspace.",
        "Mend each finding in `details` and call again.";
    SecretDetected = "SECRET_DETECTED", 422,
        "The text holds a credential.",
        "Take the credential out, and say where it is kept instead.";
    WriteFailed = "WRITE_FAILED", 507,
        "The disk refused the write: it is full or read-only, for example.",
        "Tell the person the cause, and call again once it is mended.";

    // Review.
    PersonRequired = "PERSON_REQUIRED", 403,
        "Only a person may do this.",
        "Tell the person what you would do and why, and pass on `details.approval_url`.";
    ChangeNotFound = "CHANGE_NOT_FOUND", 404,
        "No change has that id.",
        "Take an id from `changes`.";
    DamagedRecord = "DAMAGED_RECORD", 422,
        "The file that records the change is damaged, or has a merge conflict.",
        "Tell the person the cause. Only they can mend the file.";
    AlreadyDecided = "ALREADY_DECIDED", 409,
        "A person has decided on the change before.",
        "Read the change again to see the decision.";
    EditsCollide = "EDITS_COLLIDE", 409,
        "A change cannot be undone or applied, because its lines have been edited since.",
        "Revert the later changes first, or edit the file by hand.";

    // Structure and memory.
    DuplicateCandidate = "DUPLICATE_CANDIDATE", 409,
        "A named entity has this name already, or one a typo away.",
        "Show the person the paths of `details.candidates`, and use one. If it is something else, pass `force` and a `reason`.";
    ReasonMissing = "REASON_MISSING", 422,
        "`force` was given without a `reason`.",
        "Say in `reason` why this is no duplicate.";
    DepthLimit = "DEPTH_LIMIT", 422,
        "The hierarchy would be deeper than the type's `max_depth`.",
        "Choose a parent nearer to the root.";
    DuplicateBatch = "DUPLICATE_BATCH", 409,
        "The `batch_id` has been written before. It marks the first answer, which is given again.",
        "Nothing, if this was a retry. For new memories, use a new `batch_id`.";
    IncompatibleOntology = "INCOMPATIBLE_ONTOLOGY", 409,
        "The schema has changed since its fingerprint was read.",
        "Read `schema` again, check the batch against it, and pass the new fingerprint.";
    CheckpointExists = "CHECKPOINT_EXISTS", 409,
        "The scope has an active checkpoint.",
        "Read each of `details.checkpoints`, carry over what still holds, and name them all in `supersedes`.";
    CheckpointOverdue = "CHECKPOINT_OVERDUE", 409,
        "A checkpoint at or above the scope is past its `max_age`.",
        "File a checkpoint that `supersedes` each of `details.checkpoints`, or archive them, and call again.";

    // Evidence.
    QuoteNotFound = "QUOTE_NOT_FOUND", 422,
        "The quote is too short, not in its source, or not spoken near the time given.",
        "Read the source again, and copy at least 20 characters of it exactly.";
    QuestionNotFound = "QUESTION_NOT_FOUND", 404,
        "The caller has no open question with that id.",
        "Take the `question_id` from a `pending_validation` that you were given.";

    // Relationships.
    InvalidRelType = "INVALID_REL_TYPE", 422,
        "The schema declares no such relationship.",
        "Pick a relationship from `details.allowed`.";
    InvalidTypeTriple = "INVALID_TYPE_TRIPLE", 422,
        "The relationship does not join entities of these types.",
        "Use a relationship that fits both ends, or swap the ends.";
    Cycle = "CYCLE", 422,
        "The edge would close a cycle in a relationship that allows none.",
        "Remove an edge of the cycle first, or use another relationship.";
    RelationManualAuthoringForbidden = "RELATION_MANUAL_AUTHORING_FORBIDDEN", 422,
        "The relationship comes from links in the text and is not written by hand.",
        "Write a `[[link]]` in the entity's text with `update`.";
    ComputedKindRejected = "COMPUTED_KIND_REJECTED", 422,
        "The relationship is computed and never stored.",
        "Leave it out: it appears by itself where it holds.";
    CrossMemLinkNotAllowed = "CROSS_MEM_LINK_NOT_ALLOWED", 422,
        "The source's mem may not link into the target's.",
        "Link within the mem, or ask the person to add the other mem to `links_to`.";
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
