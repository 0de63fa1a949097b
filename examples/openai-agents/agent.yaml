name: clerk
kind: host
model: openai/gpt-5-mini
api: [responses]
command: python3 clerk.py --model "$TRIALBOX_MODEL" --mcp "$TRIALBOX_MCP_URL"
env:
  OPENAI_AGENTS_DISABLE_TRACING: "1"   # or the SDK uploads each conversation to OpenAI
