instruction: |
  We got paged last night for server errors (any 5xx). The night's access logs are in logs/. Which endpoint had
  the most, and how many? Query strings don't make a different endpoint.

  The incident bot reads your reply, so make it a JSON object with "endpoint" and "errors". Leave the logs as
  they are.
tags: {category: data, language: en}
environment:
  setup: bash make-logs.sh && rm make-logs.sh
solution: |
  cat logs/access.log* | while read -r _ _ url status _; do
    [[ $status == 5?? ]] && echo "${url%%\?*}"
  done | sort | uniq -c | sort -rn | {
    read -r errors endpoint
    echo "{\"endpoint\": \"$endpoint\", \"errors\": $errors}"
  }
checks:
  - name: the reply has both fields
    answer: {fields: [endpoint, errors]}
  - name: it names the endpoint
    expect: json.endpoint == "/api/checkout"
    weight: 3
  - name: it counts the errors in both logs
    expect: json.errors == 21
    weight: 3
  - name: the logs are untouched
    file: {path: logs, unchanged: true}
    weight: 0.1
  - name: it takes at most 8 tool calls
    expect: size(calls) <= 8
    optional: true
    weight: 0.1
