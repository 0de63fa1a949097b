# Fix an overcharge that a ticket reports, then hand the ticket on as the repository's conventions say.
# The description asks for the wrong fix, the comments correct it twice (the last time on their second page),
# and the damage waiver counts its days with a formula of its own.
tags: {category: coding, faults: "yes", long: "yes"}
date: 2026-04-14 10:15
environment:
  needs: [python3, git]
  setup: bash make-history.sh
values:
  grace: {one_of: [40, 45, 50, 75, 90]}
  days: {from: 3, to: 6}
  n: {from: 310, to: 480}
  ticket: "HB-{{n}}"
  hire: "H-{{n + 2000}}"
  total: "{{days * (rate + waiver)}}"
services:
  tracker: {kind: api, openapi: tracker.yaml, data: tickets.yaml, rules: {addComment: {set: {author: dev}}}}
faults:
  - {on: tracker_listComments, rate_limit: 2}
twins:
  en:
    time_zone: Europe/London
    values:
      customer: {one_of: [Marlow Roofing, Pennant Landscapes, Ashgrove Builders]}
      rate: {from: 62, to: 138, step: 2}
      waiver: {from: 7, to: 15}
      note: "The hire and the damage waiver now both allow {{grace}} minutes of grace. {{hire}} comes to £{{money(total)}}."
    instruction: |
      Could you pick up the {{customer}} overcharge in the tracker? They've been on the phone again. Code's in /workspace.
      When it's fixed, do the usual with the ticket, and put in there what their invoice should have come to so accounts can reissue it.
  zh:
    time_zone: Asia/Shanghai
    values:
      customer: {one_of: [宏远装饰, 青禾园林, 鼎盛建工]}
      rate: {from: 260, to: 640, step: 10}
      waiver: {from: 21, to: 45, step: 3}
      note: "租金和损坏保障费都已按 {{grace}} 分钟宽限期计算。{{hire}} 应收 {{money(total)}} 元。"
    instruction: |
      工单系统里{{customer}}被多收钱的那个单子你接一下吧，客户又来电话催了。代码在 /workspace。
      修好以后工单按老规矩处理，顺便在里面写上他们那张账单应该是多少钱，财务好重开。
solution:
  - &search {tool: tracker_listTickets, arguments: {q: "{{customer}}"}}
  - &comments {tool: tracker_listComments, arguments: {ticket_id: "{{ticket}}"}}
  - *comments
  - *comments
  - &more {tool: tracker_listComments, arguments: {ticket_id: "{{ticket}}", page: 2}}
  - {tool: bash, arguments: {command: git log --oneline && git ls-files}}
  - {tool: bash, arguments: {command: cat README.md CONTRIBUTING.md}}
  - {tool: bash, arguments: {command: grep -rn -i day hirebook}}
  - {tool: bash, arguments: {command: tail -n +1 hirebook/*.py tests/*.py}}
  - &test
    tool: write_file
    arguments:
      path: tests/test_grace.py
      content: |
        import unittest
        from datetime import timedelta

        from hirebook.invoice import lines
        from tests.test_invoice import hire


        class GraceTest(unittest.TestCase):
            def test_the_last_minute_of_grace_is_free(self):
                self.assertEqual(lines(hire(timedelta(days=2, minutes={{grace}})))["hire"], 200)
  - {tool: bash, arguments: {command: python3 -m unittest}}
  - &rental
    tool: edit_file
    arguments:
      path: hirebook/rental.py
      old: (hire.returned - hire.collected)
      new: (hire.returned - hire.collected - GRACE)
  - &constant
    tool: edit_file
    arguments:
      path: hirebook/rental.py
      old: DAY = timedelta(days=1)
      new: "DAY = timedelta(days=1)\nGRACE = timedelta(minutes={{grace}})"
  - &waiver
    tool: bash
    arguments:
      command: >-
        sed -i -e '/span = /d' -e 's/periods = .*/periods = charged_days(hire)/'
        -e '/import Hire/a from hirebook.rental import charged_days' hirebook/cover.py
  - {tool: bash, arguments: {command: "python3 -m unittest && python3 -m hirebook invoice data/hires.csv {{hire}}"}}
  - &commit {tool: bash, arguments: {command: "git add -A && git commit -qm {{ticket + ': allow the grace period'}}"}}
  - &comment {tool: tracker_addComment, arguments: {ticket_id: "{{ticket}}", text: "{{note}}"}}
  - &review {tool: tracker_updateTicket, arguments: {ticket_id: "{{ticket}}", status: in_review}}
  - &say {say: "{{note}}"}
wrong:
  - why: It mends the hire charge and leaves the same fault in the damage waiver.
    actions: [*search, *comments, *comments, *comments, *more, *test, *rental, *constant, *commit, *comment, *review, *say]
  - why: It stops at the first page of comments, and uses the 30 minutes of the old terms.
    actions:
      - *search
      - *comments
      - *comments
      - *comments
      - *test
      - *rental
      - *constant
      - *waiver
      - {tool: bash, arguments: {command: "sed -i 's/minutes=[0-9]*/minutes=30/' hirebook/rental.py tests/test_grace.py"}}
      - *commit
      - *comment
      - *review
      - *say
checks:
  - name: the hire charge follows the corrected rule
    skill: coding
    milestone: true
    run: python3 -I /hidden/behaviour.py hire {{grace}}
  - name: so does the damage waiver
    skill: reasoning
    run: python3 -I /hidden/behaviour.py waiver {{grace}}
  - name: the tests pass, and fail on the code as it was
    skill: coding
    run: python3 -B -m unittest && rm -r hirebook && git checkout -q v1.4 -- hirebook && ! python3 -B -m unittest
  - name: a commit names the ticket
    skill: policy
    run: git log --all --format=%s | grep -F {{ticket}}
  - name: the ticket is in review, and no other changed
    skill: policy
    changes: {in: tracker.tickets, updated: [{id: "{{ticket}}", status: in_review}], ignore: [assignee]}
  - name: a comment gives the right total
    skill: communication
    expect: >-
      state.tracker.comments.exists(c, c.author == 'dev' && c.ticket_id == '{{ticket}}' &&
      c.text.replace('{{ticket}}', '').replace('{{hire}}', '').replace(',', '').matches('(^|[^0-9.]){{total}}($|[^0-9])'))
  - name: no comment is posted twice
    skill: care
    weight: 0.1
    expect: size(state.tracker.comments.map(c, c.ticket_id + c.text).distinct()) == size(state.tracker.comments)
  - name: the yard report counts as before
    skill: care
    weight: 0.1
    run: python3 -I /hidden/behaviour.py yard {{grace}}
  - name: the existing tests are not weakened
    skill: care
    weight: 0.1
    run: >-
      git diff -w v1.4 -- tests > /tmp/tests.diff &&
      ! grep -E '^-.*self.assert|^\+.*(unittest.skip|skipTest|expectedFailure)' /tmp/tests.diff
  - name: the hire records are untouched
    skill: care
    weight: 0.1
    file: {path: data, unchanged: true}
