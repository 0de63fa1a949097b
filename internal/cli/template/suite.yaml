# yaml-language-server: $schema=.schemas/suite.json

# Every task starts from these. Each folder below that holds a task.yaml is a task.
defaults:
  limits: {steps: 20, time: 5m}

# Short tasks can be written here instead.
tasks:
  - id: working-days
    instruction: A parcel leaves on Thursday and takes three working days. On which day does it arrive? Reply with the day alone.
    environment: {image: none} # no sandbox and no tools
    solution:
      - say: Tuesday
    checks:
      - answer: Tuesday
