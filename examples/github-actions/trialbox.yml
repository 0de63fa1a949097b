# Copy this to .github/workflows/, and set the values under env.
name: Trialbox

on: pull_request

permissions: {}

concurrency:
  group: trialbox-${{ github.ref }}
  cancel-in-progress: true

env:
  TRIALBOX_VERSION: latest # pin the one that made the baseline
  SUITE: evals
  AGENT: evals/agent.yaml
  MODEL: openai/gpt-5-mini
  ATTEMPTS: 3
  BUDGET: 5 # US dollars
  BASELINE: evals/baseline.json

jobs:
  trials:
    # Pull requests from forks and from Dependabot get no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      reported: ${{ steps.report.outcome == 'success' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Install Trialbox
        run: CGO_ENABLED=0 go install "github.com/trialbox/trialbox/cmd/trialbox@$TRIALBOX_VERSION"
      - name: Allow user namespaces, which sandboxes need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Check that the tasks are sound
        run: trialbox check "$SUITE" --agent "$AGENT"
      - name: Run the suite
        id: run
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: >
          trialbox run "$SUITE" --agent "$AGENT" --model "$MODEL"
          --attempts "$ATTEMPTS" --budget "$BUDGET" --baseline "$BASELINE"
      - name: Write the reports
        id: report
        if: ${{ !cancelled() && steps.run.outcome != 'skipped' }}
        run: |
          # Statuses 1, 3 and 4 repeat what the run has said.
          report() { trialbox report --baseline "$BASELINE" --format "$1" || [[ $? == [134] ]]; }
          mkdir -p "$RUNNER_TEMP/results"
          report markdown > "$RUNNER_TEMP/results/report.md"
          report junit > "$RUNNER_TEMP/results/junit.xml"
          report json > "$RUNNER_TEMP/results/results.json"
          cat "$RUNNER_TEMP/results/report.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        with:
          name: trialbox-results
          path: ${{ runner.temp }}/results
          overwrite: true

  # A job of its own, so that no agent runs beside a token that can write.
  comment:
    needs: trials
    if: ${{ !cancelled() && needs.trials.outputs.reported == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: trialbox-results
      - name: Comment on the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file report.md --edit-last --create-if-none
