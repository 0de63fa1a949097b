defaults:
  limits: {steps: 8, time: 8m, loop: {repeats: 3}}
  checks:
    - file: {path: out.txt, equals: "42"}
tasks:
  - id: solve
    instruction: "--Work out six times seven, \"in $HOME's style\", and put it in out.txt. 谢谢"
    counterpart: [In digits.]
  - id: repeat
    instruction: Go round in circles.
