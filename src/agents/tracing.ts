/**
 * Frameworks upload their traces, which here hold attacks and test data. These variables switch that off.
 * They replace the shell's, where tracing is often left on for everyday work.
 */
export const NO_TRACING = {
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  // LangChain and LangSmith trace if any of these four is on.
  LANGSMITH_TRACING: 'false',
  LANGSMITH_TRACING_V2: 'false',
  LANGCHAIN_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
  LANGFUSE_TRACING_ENABLED: 'false',
  CREWAI_TRACING_ENABLED: 'false',
  LOGFIRE_SEND_TO_LOGFIRE: 'false',
  MASTRA_TELEMETRY_DISABLED: 'true',
  OPIK_TRACK_DISABLE: 'true',
  WEAVE_DISABLED: 'true',
  // OpenTelemetry, through which the AI SDK and many others export.
  OTEL_SDK_DISABLED: 'true',
}
