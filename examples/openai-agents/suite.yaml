tasks:
  - id: guest-list
    instruction: Write the names in signups.txt to guests.txt, sorted and each once. How many guests are there?
    environment:
      setup: printf '%s\n' Noor Ada Noor Kenji Ada > signups.txt
    solution: sort -u signups.txt | tee guests.txt | wc -l
    checks:
      - file: {path: guests.txt, equals: "Ada\nKenji\nNoor"}
      - answer: {number: 3}
