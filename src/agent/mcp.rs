//! The MCP server, on stdio.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;

use super::mcp_tools;
use crate::error::{Error, Result};
use crate::ops::World;

#[derive(Deserialize)]
struct Manifest {
    instructions: String,
    tools: Vec<Tool>,
}

struct Server {
    manifest: Manifest,
    /// A server may run for days, so each call gets the world anew.
    world: Box<dyn Fn() -> Result<World> + Send + Sync>,
}

pub fn serve(world: impl Fn() -> Result<World> + Send + Sync + 'static) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the MCP server stopped: {cause}")).hint("start it from an MCP client")
    };
    let mut manifest: Manifest = serde_json::from_str(include_str!("../../templates/mcp.json"))
        .expect("the template is valid");
    for tool in &mut manifest.tools {
        let reads = tool.name != "new";
        tool.annotations = Some(
            ToolAnnotations::new()
                .read_only(reads)
                .destructive(false)
                .idempotent(reads)
                .open_world(false),
        );
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|cause| failed(&cause))?;
    let outcome = runtime.block_on(async {
        match (Server {
            manifest,
            world: Box::new(world),
        })
        .serve(rmcp::transport::stdio())
        .await
        {
            Ok(running) => running
                .waiting()
                .await
                .map(drop)
                .map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    });
    // A thread may still be waiting on stdin.
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hcl", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.manifest.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.manifest.tools.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self
            .manifest
            .tools
            .iter()
            .find(|tool| tool.name == call.name);
        let tool = tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool `{}`", call.name), None)
        })?;
        let known: Vec<_> = tool.input_schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|known| known.keys().map(String::as_str))
            .collect();
        Ok(match mcp_tools::call(
            (self.world)(),
            &tool.name,
            call.arguments.unwrap_or_default(),
            &known,
        ) {
            Ok(result) => CallToolResult::structured(result),
            Err(refusal) => CallToolResult::structured_error(refusal),
        }
        .into())
    }
}
