# yaml-language-server: $schema=../.schemas/task.json

# files/ is copied to the agent's workspace. hidden/ appears at /hidden, for the checks alone.
instruction: |
  Which items in stock.csv are below their minimum? List their codes in reorder.txt,
  one a line, and tell me how many there are.
tags: {category: data}

# Shows that the task can be done: trialbox check .
solution: |
  tail -n +2 stock.csv | while IFS=, read -r code _ count minimum; do
    if ((count < minimum)); then echo "$code"; fi
  done > reorder.txt
  wc -l < reorder.txt

checks:
  - name: the right items are listed
    run: diff <(sort reorder.txt) /hidden/reorder.txt
    weight: 3
  - answer: {contains: "2"}
  - file: {path: stock.csv, unchanged: true}
    weight: 0.1
  - expect: size(calls) <= 10
    optional: true
    weight: 0.1
