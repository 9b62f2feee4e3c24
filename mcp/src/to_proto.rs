//! The engine's types as MCP's.

use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ContentBlock, GetPromptResult, ListResourcesResult, Prompt, PromptArgument,
    PromptMessage, ReadResourceResult, Resource, ResourceContents, ResourceTemplate, Role, Tool,
    ToolAnnotations,
};
use serde_json::{Value, json};
use wikic_engine::refusal::{Code, Refusal};
use wikic_tools::{Effect, Reply, ResourcePage, ToolDescription, URI_TEMPLATE};

const MARKDOWN: &str = "text/markdown";

/// No output schema is declared, since clients would validate refusals against it too.
pub(crate) fn tool(listing: ToolDescription) -> Tool {
    let (is_destructive, is_idempotent) = match listing.effect {
        Effect::Reads => (false, true),
        Effect::Adds { is_idempotent } => (false, is_idempotent),
        Effect::Changes { is_idempotent } => (true, is_idempotent),
    };
    let annotations = ToolAnnotations::new()
        .read_only(listing.effect == Effect::Reads)
        .destructive(is_destructive)
        .idempotent(is_idempotent)
        .open_world(false);
    let schema = match listing.input_schema {
        Value::Object(schema) => schema,
        _ => Default::default(),
    };
    Tool::new(listing.name, listing.description, schema).with_annotations(annotations)
}

pub(crate) fn tool_result(outcome: Result<Reply, Refusal>) -> CallToolResult {
    match outcome {
        Ok(reply) => {
            let mut result = CallToolResult::success(vec![ContentBlock::text(reply.text)]);
            result.structured_content = Some(reply.structured);
            result
        }
        Err(refusal) => CallToolResult::structured_error(json!(refusal)),
    }
}

/// For the requests that have no way to answer with a refusal.
pub(crate) fn error(refusal: Refusal) -> ErrorData {
    let data = Some(json!(refusal));
    match refusal.code {
        Code::EntityNotFound => ErrorData::resource_not_found(refusal.message, data),
        code if code.http_status() < 500 => ErrorData::invalid_params(refusal.message, data),
        _ => ErrorData::internal_error(refusal.message, data),
    }
}

pub(crate) fn prompt(prompt: &wikic_tools::prompts::Prompt) -> Prompt {
    let arguments = prompt.arguments.iter().map(|(name, meaning)| {
        PromptArgument::new(*name).with_description(*meaning).with_required(false)
    });
    Prompt::new(prompt.name, Some(prompt.description), Some(arguments.collect()))
}

pub(crate) fn prompt_result(text: String) -> GetPromptResult {
    GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
}

pub(crate) fn entity_template() -> ResourceTemplate {
    ResourceTemplate::new(URI_TEMPLATE, "entity")
        .with_description("The Markdown file of an entity, by its id.")
        .with_mime_type(MARKDOWN)
}

pub(crate) fn resource_page(page: ResourcePage) -> ListResourcesResult {
    let resources = page.resources.into_iter().map(|entity| {
        let mut resource = Resource::new(entity.uri, entity.id).with_mime_type(MARKDOWN);
        resource.title = entity.title;
        resource
    });
    let next_cursor = page.next_cursor;
    ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(resources.collect()) }
}

pub(crate) fn resource_contents(uri: String, text: String) -> ReadResourceResult {
    ReadResourceResult::new(vec![ResourceContents::text(text, uri).with_mime_type(MARKDOWN)])
}
