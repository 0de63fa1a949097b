defaults:
  environment: {image: none}
tasks:
  - id: parcel-to-norway
    instruction: What does it cost to send 2.4 kg to Norway?
    checks:
      - answer: {number: 19}
      - name: the price comes from the tools
        expect: calls.inOrder(["find_zone", "quote"])
