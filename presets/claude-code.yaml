kind: command
api: anthropic
programs: [node>=18, npm]
install: npm install --global --prefix /opt/agent --no-audit --no-fund @anthropic-ai/claude-code@2.1.358
at_least: {memory: 1GiB, processes: 256}
noise: ['(?s)\s*<system-reminder>.*?</system-reminder>'] # such as the tokens that are left
env:
  IS_SANDBOX: "1" # or it will not work unattended as root
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  DISABLE_AUTOUPDATER: "1"
  DISABLE_TELEMETRY: "1"
command: |
  if [[ $TRIALBOX_SKILLS && ! $TRIALBOX_SKILLS -ef ~/.claude/skills ]]; then mkdir -p ~/.claude/skills && cp -R "$TRIALBOX_SKILLS"/. ~/.claude/skills; fi
  export ANTHROPIC_DEFAULT_{HAIKU,SONNET,OPUS}_MODEL="$TRIALBOX_MODEL" CLAUDE_CODE_SUBAGENT_MODEL="$TRIALBOX_MODEL"
  tools="$TRIALBOX_MCP_URL&without=bash,read_file,write_file,edit_file"
  exec claude --print --model "$TRIALBOX_MODEL" --permission-mode bypassPermissions \
    --mcp-config '{"mcpServers": {"trialbox": {"type": "http", "url": "'"$tools"'"}}}'
