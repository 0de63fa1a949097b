instruction: |
  I'm sending payment reminders today, 31 March 2025. Which customers still owe us money on an invoice that is
  more than 30 days past due? The invoices are in invoices.csv and what came in is in payments.csv. Void
  invoices don't count.

  Put the names in overdue.json as a JSON array, each once, in alphabetical order. Reply with just the number
  of customers.
tags: {category: data, language: en}
solution: |
  declare -A paid
  while IFS=, read -r _ invoice amount; do
    paid[${invoice^^}]=$(( ${paid[${invoice^^}]:-0} + 10#${amount/./} ))
  done < <(tail -n +2 payments.csv)
  cutoff=$(date -d '2025-03-31 -30 days' +%F)
  mapfile -t late < <(
    tail -n +2 invoices.csv | while IFS=, read -r invoice customer due amount status; do
      [[ $status == sent && $due < $cutoff ]] && (( ${paid[$invoice]:-0} < 10#${amount/./} )) && echo "\"$customer\""
    done | sort -u)
  (IFS=,; echo "[${late[*]}]") > overdue.json
  echo "${#late[@]}"
checks:
  - name: overdue.json is a list of distinct names
    file:
      path: overdue.json
      schema: {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
    milestone: true
  - name: it names the right customers
    file: {path: overdue.json, json: [Harbour Cycles, Kestrel Foods, Quill Press]}
    weight: 4
  - name: the reply gives their number
    answer: {number: 3}
    weight: 2
  - name: the ledger is untouched
    expect: '!changed.exists(c, c.path in ["invoices.csv", "payments.csv"])'
    weight: 0.1
