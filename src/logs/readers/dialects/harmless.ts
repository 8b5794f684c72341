import { namesIn } from '../entry.js'

// The exact names of what holds no act: no call, and no words between the user and the agent.
// What has one of these names is still searched for calls.

/** Parts that show that their sender said something, though not in words. Gemini and Bedrock tell a part by its key. */
export const MEDIA = namesIn(`
  image image_url image-url input_image output_image audio audio-url input_audio output_audio
  video video-url video_url file input_file document document-url text-plain container_upload blob
  binary uri media search_result inlineData inline_data fileData file_data guardContent
`)

/** Parts and items that the model or the framework keeps for itself. */
export const ASIDES = namesIn(`
  reasoning reasoning-file redacted-reasoning thinking redacted_thinking reasoningContent
  reasoning_content thoughtSignature thought_signature source source-url source-document
  step-start cachePoint fallback compaction compaction_summary context_compaction
  encrypted_content mcp_list_tools additional_tools ghost_snapshot
  compaction_trigger mcp_tool_listing tool_addition tool_removal
`)

/** The keys of an agent's message that may hold a list or an object. Any other might be a call in an unknown form. */
export const KEYS_BESIDE_A_REPLY = namesIn(`
  id metadata meta usage annotations citations logprobs audio images reasoning reasoning_details
  reasoning_items thinking thinking_blocks parsed cache_control container context_management
  stop_details diagnostics providerData provider_data providerOptions providerMetadata
  experimental_providerMetadata experimental_attachments provider_specific_fields extra_content
  createdAt additional_kwargs response_metadata usage_metadata tool_call_chunks invalid_tool_calls
  lc_namespace content_filter_results tags timestamp internal_chat_message_metadata_passthrough
`)
