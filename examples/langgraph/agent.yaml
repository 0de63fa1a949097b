name: shipping
kind: host
model: openai/gpt-5-mini
api: [chat]
command: python3 shipping.py --model "$TRIALBOX_MODEL"
env:
  LANGSMITH_TRACING_V2: "false"   # overrides the other switches that upload each conversation to LangSmith
