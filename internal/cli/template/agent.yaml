# yaml-language-server: $schema=.schemas/agent.json

# To try another prompt, copy this file, give it another name, and pass --agent for both.
name: my-agent
# model: openai/gpt-5-mini    # or pass --model
system_prompt: |
  You are a careful office assistant. Read the files before you act, and check your work.
  When you are done, reply without calling a tool.
# sampling: {temperature: 0.2, max_tokens: 4000}
tools:
  bash: Run a bash script in the shared folder and get its output.
