//! The handlers of MCP requests, whatever the transport.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::RwLock;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::Refusal;
use wikic_tools::prompts;

use crate::log_fields::LogFields;
use crate::to_proto;
use crate::tool_changes::ToolChanges;

pub(crate) struct Server {
    engine: Arc<Engine>,
    caller: Caller,
    running_calls: Arc<RwLock<()>>,
    /// Over HTTP: the refusal if the caller has sent too many calls, and the request's log line.
    http: Option<(Result<(), Refusal>, Arc<LogFields>)>,
    /// `None` over HTTP, where no connection is kept on which to tell of them.
    tool_changes: Option<ToolChanges>,
}

impl Server {
    pub(crate) fn new(engine: Arc<Engine>, caller: Caller) -> Server {
        Server { engine, caller, running_calls: Arc::default(), http: None, tool_changes: None }
    }

    pub(crate) fn announcing(self, tool_changes: ToolChanges) -> Server {
        Server { tool_changes: Some(tool_changes), ..self }
    }

    /// For one HTTP request, whose token alone says who is calling.
    pub(crate) fn over_http(
        self,
        rate_check: Result<(), Refusal>,
        log_fields: Arc<LogFields>,
    ) -> Server {
        Server { http: Some((rate_check, log_fields)), ..self }
    }

    /// Each call into the engine holds this for reading.
    pub(crate) fn running_calls(&self) -> Arc<RwLock<()>> {
        Arc::clone(&self.running_calls)
    }

    async fn run<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        work: impl FnOnce(&Engine, &Caller) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let mut caller = self.caller.clone();
        if self.http.is_none()
            && let Some(client) = context.client_info()
        {
            caller.client = format!("{}/{}", client.name, client.version);
        }
        let (engine, running) = (Arc::clone(&self.engine), self.running_calls().read_owned().await);
        let task = crate::blocking::run(move || {
            let _running = running;
            work(&engine, &caller)
        });
        task.await.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut offered = ServerCapabilities::builder().enable_prompts().enable_tools();
        if self.tool_changes.is_some() {
            offered = offered.enable_tool_list_changed();
        }
        ServerConfig::new(offered.enable_resources().build())
            .with_server_info(Implementation::new("wikic", env!("CARGO_PKG_VERSION")))
            .with_instructions(wikic_tools::instructions(&self.caller))
    }

    /// A client that shakes hands is told of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(mut changes) = self.tool_changes.as_ref().map(ToolChanges::listen) else { return };
        tokio::spawn(async move {
            while changes.next().await && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.tool_changes
            .as_ref()
            .map(|_| SubscriptionFilter::builder().tools_list_changed().build())
    }

    /// From revision 2026-07-28, a client subscribes instead.
    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let Some(mut changes) = self.tool_changes.as_ref().map(ToolChanges::listen) else {
            return Ok(());
        };
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                is_open = changes.next() => if !is_open { return Ok(()) },
            }
            // The sink turns it down if the client has not asked for it.
            _ = context.sink().notify_tool_list_changed().await;
        }
    }

    async fn list_tools(
        &self,
        _request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self
            .run(&context, |engine, caller| wikic_tools::list(engine.for_tools(caller)))
            .await?;
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(to_proto::tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.map_or(Value::Null, Value::Object);
        let (rate_check, log_fields) = self.http.clone().unwrap_or((Ok(()), Arc::default()));
        log_fields.tool.get_or_init(|| wikic_tools::known_name(&request.name).unwrap_or("unknown"));
        let call = move |engine: &Engine, caller: &Caller| {
            rate_check.and_then(|()| {
                wikic_tools::call(engine.for_tools(caller), &request.name, arguments)
            })
        };
        let outcome = self.run(&context, call).await?;
        let outcome = outcome.inspect_err(|refusal| _ = log_fields.code.set(refusal.code));
        Ok(to_proto::tool_result(outcome).into())
    }

    async fn list_prompts(
        &self,
        _request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts =
            self.run(&context, |engine, caller| prompts::prompts(engine.for_tools(caller))).await?;
        Ok(ListPromptsResult::with_all_items(prompts.into_iter().map(to_proto::prompt).collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let (name, arguments) = (request.name, request.arguments.unwrap_or_default());
        let text = self.run(&context, move |engine, caller| {
            prompts::prompt(engine.for_tools(caller), &name, &arguments)
        });
        Ok(to_proto::prompt_result(text.await?.map_err(to_proto::error)?).into())
    }

    async fn list_resource_templates(
        &self,
        _request: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![to_proto::entity_template()]))
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let cursor = request.and_then(|request| request.cursor);
        let page = self.run(&context, move |engine, caller| {
            wikic_tools::resources(engine.for_tools(caller), cursor.as_deref())
        });
        page.await?.map(to_proto::resource_page).map_err(to_proto::error)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri.clone();
        let text = self.run(&context, move |engine, caller| {
            wikic_tools::read_resource(engine.for_tools(caller), &request.uri)
        });
        Ok(to_proto::resource_contents(uri, text.await?.map_err(to_proto::error)?).into())
    }
}
