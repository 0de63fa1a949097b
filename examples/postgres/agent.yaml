name: support
kind: host
model: openai/gpt-5-mini
api: [chat]
command: python3 support.py --model "$TRIALBOX_MODEL"
