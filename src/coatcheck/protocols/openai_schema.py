"""The fields that OpenAI's protocols share."""

from coatcheck.protocols.schema import (
    ID,
    MODEL,
    ROUTING,
    SETTINGS,
    STABLE,
    Keep,
    Node,
    each,
)

OPTIONS: dict[str, Node] = {
    "model": MODEL,
    **each(STABLE, "user safety_identifier prompt_cache_key"),
    **each(
        ID,
        """n seed temperature top_p top_k max_tokens max_completion_tokens
        max_output_tokens presence_penalty frequency_penalty top_logprobs service_tier
        reasoning_effort verbosity modalities prompt_cache_retention""",
    ),
    **each(SETTINGS, "stream_options prompt_cache_options moderation reasoning"),
    # Of OpenRouter, LiteLLM and other routers.
    **each(ROUTING, "models provider route preset transforms fallbacks"),
}
REPLY: dict[str, Node] = {
    "model": MODEL,
    "provider": ROUTING,
    "usage": SETTINGS,
    "moderation": SETTINGS,
    **each(ID, "id object created created_at system_fingerprint service_tier"),
    "obfuscation": Keep("it is random padding"),
}
