kind: command
api: responses
programs: [node>=16, npm]
install: npm install --global --prefix /opt/agent --no-audit --no-fund @openai/codex@0.177.3
at_least: {memory: 1GiB, processes: 256}
noise: ['(?m)^Chunk ID: \w+$', '(?m)^Wall time:? [\d.]+ seconds$']
command: |
  if [[ $TRIALBOX_SKILLS && ! $TRIALBOX_SKILLS -ef ~/.agents/skills ]]; then mkdir -p ~/.agents/skills && cp -R "$TRIALBOX_SKILLS"/. ~/.agents/skills; fi
  mkdir -p ~/.codex
  cat > ~/.codex/config.toml <<END
  model_provider = "trialbox"
  check_for_update_on_startup = false
  web_search = "disabled"
  analytics.enabled = false
  feedback.enabled = false

  [model_providers.trialbox]
  name = "Trialbox"
  base_url = "$OPENAI_BASE_URL"
  env_key = "OPENAI_API_KEY"
  wire_api = "responses"

  [mcp_servers.trialbox]
  url = "$TRIALBOX_MCP_URL&without=bash,read_file,write_file,edit_file"
  required = true
  END
  exec codex exec --model "$TRIALBOX_MODEL" --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check -
