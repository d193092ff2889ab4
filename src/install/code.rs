//! Tells by what code does whether it belongs to an agent, and to which part of it.

use hcl_base::text::regex;
use hcl_prompt::find::defines_tool;

use crate::entry::Component;

/// Whether code imports the SDK of a model or of an agent framework.
pub fn imports_model_sdk(code: &str) -> bool {
    let python = regex!(
        r"(?mx-u) ^[\ \t]*(?:from|import)\ (?:anthropic|openai|litellm|langchain\w*|langgraph|llama_index
        |google(?:\.|\ import\ )(?:genai|generativeai|adk)|ollama|cohere|mistralai|groq
        |pydantic_ai|crewai|autogen_\w+|smolagents|dspy|claude_agent_sdk|strands|agno)\b"
    );
    let javascript = regex!(
        r#"(?x-u) (?:from\ |require\(|import\()["'](?:openai|ai|ollama|langchain|groq-sdk
        |@(?:anthropic-ai|openai|ai-sdk|langchain|mastra|mistralai)
        |@google/(?:genai|generative-ai))["'/]"#
    );
    let go = regex!(
        r#"(?x-u) "google\.golang\.org/genai | "github\.com/(?:anthropics/anthropic-sdk-go|openai/openai-go
        |sashabaranov/go-openai|tmc/langchaingo)"#
    );
    let others = regex!(
        r"(?mx-u) ^(?:use\ (?:async_openai|rig|genai)::
        | import\ (?:com\.(?:openai|anthropic)|dev\.langchain4j|org\.springframework\.ai)\.
        | using\ (?:OpenAI|Anthropic|Microsoft\.(?:SemanticKernel|Extensions\.AI))\b)"
    );
    // A front end names the type of a message, and calls no model.
    let code = regex!(r#"import type [^;"']*["']"#).replace_all(code, "");
    let languages = [python, javascript, go, others];
    languages.iter().any(|import| import.is_match(&code))
}

pub fn imports_mcp_sdk(code: &str) -> bool {
    let import = regex!(
        r#"(?mx-u) ^[\ \t]*(?:from|import)\ (?:mcp|fastmcp)\b
        | (?:from\ |require\(|import\()["'](?:fastmcp|@modelcontextprotocol)["'/]
        | "github\.com/(?:modelcontextprotocol/go-sdk|mark3labs/mcp-go)
        | ^(?:use\ rmcp:: | import\ io\.modelcontextprotocol\. | using\ ModelContextProtocol\b)"#
    );
    import.is_match(code)
}

/// By what it does, whatever its name.
pub fn component_of(code: &str) -> Option<Component> {
    if limits_steps(code) && calls_model(code) {
        Some(Component::ToolLoop)
    } else if defines_tool(code) || has_tool_schema(code) {
        Some(Component::ToolDefinition)
    } else {
        None
    }
}

/// A tool that is written out as MCP lists it, without an SDK's helper.
fn has_tool_schema(code: &str) -> bool {
    let schema = regex!(r"(?-u)\b[iI]nputSchema *[:=]|\bmcp\.Tool\{");
    // A model's client has both fields too, and only passes their values on.
    let described = regex!(r#"(?-u)\b[dD]escription *[:=]\s*(?:\w*\(\s*)?f?["'`]"#);
    schema.is_match(code) && described.is_match(code)
}

/// Much code calls a model once. Only a loop needs a limit on how often.
fn limits_steps(code: &str) -> bool {
    let limit = regex!(
        r"(?xi-u) max\w*(?:steps|iterations|turns|rounds|reflections|segments|tool_?calls)\b
        | stop_?when | (?:recursion|step|turn|iteration)_?limit"
    );
    limit.is_match(code)
}

fn calls_model(code: &str) -> bool {
    let call = regex!(
        r"(?xi-u) (?:llm|model|client|agent|chain)\w*\.(?:a?invoke|chat|a?generate\w*|a?stream|send_completion)\(
        | \.(?:messages|completions|responses)\.(?:create|stream|new)\w*\(
        | \b(?:streamText|generateText|create_react_agent|litellm\.a?completion)\("
    );
    call.is_match(code)
}
