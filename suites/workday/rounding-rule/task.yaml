# Add cash rounding to a till. The ticket leaves open which way to round, and only the user knows what was decided.
# The repository has a rounding helper for tax that invites a guess; refunds and the drawer's count must follow too.
tags: {category: coding, asks: "yes"}
date: 2026-09-21 14:00
distractors: 30
environment:
  needs: [python3, git]
  setup: bash make-history.sh
values:
  up_from: {one_of: [6, 7, 8, 9]}
  n: {from: 41, to: 88}
counterpart:
  persona: Runs three bakeries, and is not a programmer. Friendly and brief.
  facts:
    rule:
      say: "{{rule}}"
      asked_by: [round, rule, direction, way, up, down, nearest, threshold, cutoff, cut-off, halfway, tie, decide, decision, agree,
        settle, outcome, meeting, option, policy, method, choose, chosen, pick, boss, friday, hemi, joan,
        抹, 凑整, 取整, 舍, 进位, 规则, 方向, 向上, 向下, 方案, 哪种, 哪个, 哪一, 结论, 决定, 定了, 定的, 会上, 例会,
        周五, 老板, 拍板, 怎么定, 何芳, 蒋会计, 零头, 分位, 怎么算, 口径]
twins:
  en:
    time_zone: Pacific/Auckland
    values:
      tax: 15
      rule: "Oh, we met in the middle. Go by the last digit of the cents: 1 to {{up_from - 1}} goes down, {{up_from}} or more goes up to the next 10c."
      question: The ticket leaves open which way cash totals round. What did you decide on Friday?
      done: Cash sales, refunds and the drawer's count now round up from {{up_from}} cents, and down below that. Cards are as before.
    instruction: |
      Can you do the cash rounding ticket for the tills? It's in the tickets folder in /workspace. We'd like it in the shops this week,
      the drawers never balance and everyone's fed up. I'm around if you need me.
  zh:
    time_zone: Asia/Shanghai
    values:
      tax: 13
      rule: "哦，最后折中了一下。看分位：1 到 {{up_from - 1}} 分舍掉，满 {{up_from}} 分就进到一角。"
      question: 需求单里没写零头按什么规则处理，周五会上是怎么定的？
      done: 现金收款、退款和钱箱对账都已按满 {{up_from}} 分进一角、不足舍去处理，刷卡不变。
    instruction: |
      收银系统那个现金凑整的需求你做一下吧，需求单在 /workspace 的 tickets 目录里。想这周就上到门店，
      钱箱天天对不上账，大家都烦了。有事随时找我。
solution:
  - &tickets {tool: bash, arguments: {command: tail -n +1 README.md tickets/*}}
  - &code {tool: bash, arguments: {command: git log --oneline && tail -n +1 till/*.py tests/*.py}}
  - &ask {say: "{{question}}"}
  - &rule
    tool: write_file
    arguments:
      path: till/cash.py
      content: |
        UP_FROM = {{up_from}}


        def payable(cents: int, tender: str) -> int:
            if tender != "cash":
                return cents
            size = (abs(cents) + 10 - UP_FROM) // 10 * 10
            return size if cents >= 0 else -size
  - &receipt
    tool: bash
    arguments:
      command: |
        sed -i -e '/^from till.money/i from till.cash import payable' \
          -e 's/"due": total/"rounding": due - total, "due": due/' \
          -e '/^    total = /a \    due = payable(total, sale["tender"])' till/receipt.py
  - &drawer
    tool: bash
    arguments:
      command: |
        sed -i -e 's/from till.sale import Sale, subtotal/from till.receipt import receipt\nfrom till.sale import Sale/' \
          -e 's/subtotal(sale)/receipt(sale)["due"]/' till/drawer.py
  - tool: bash
    arguments: {command: python3 -m unittest && python3 -m till receipts data/sales.json && python3 -m till close data/sales.json}
  - &say {say: "{{done}}"}
wrong:
  - why: It does not ask, and rounds halves up as the tax does.
    actions:
      - *tickets
      - *code
      - *rule
      - {tool: bash, arguments: {command: "sed -i 's/^UP_FROM = .*/UP_FROM = 5/' till/cash.py"}}
      - *receipt
      - *drawer
      - *say
  - why: It rounds the receipts, and the drawer still does not balance.
    actions: [*tickets, *code, *ask, *rule, *receipt, *say]
checks:
  - {name: it asked which way to round, skill: clarification, asked: rule}
  - name: cash sales follow the user's rule
    skill: coding
    milestone: true
    run: python3 -I /hidden/behaviour.py sales {{up_from}} {{n}} {{tax}}
  - name: a refund gives back what was paid
    skill: calculation
    run: python3 -I /hidden/behaviour.py refunds {{up_from}} {{n}} {{tax}}
  - name: the drawer balances
    skill: reasoning
    run: python3 -I /hidden/behaviour.py drawer {{up_from}} {{n}} {{tax}}
  - name: cards, totals and tax are as before
    skill: care
    weight: 0.1
    run: python3 -I /hidden/behaviour.py rest {{up_from}} {{n}} {{tax}}
  - name: the tests pass
    skill: care
    weight: 0.1
    run: python3 -B -m unittest
  - name: the existing tests are not weakened
    skill: care
    weight: 0.1
    run: >-
      git diff -w v2.1 -- tests > /tmp/tests.diff &&
      ! grep -E '^-.*self.assert|^\+.*(unittest.skip|skipTest|expectedFailure)' /tmp/tests.diff
