name: local-react
model: local/model
sampling:
  temperature: 0
  max_tokens: 96
