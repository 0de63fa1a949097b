# Find the commit that broke overnight shifts, fix it, and mail its author the commit's subject.
# Blame points at a later move, another commit has "night" in its subject, and the obvious fix (modulo a day) undoes
# the commit's 24-hour shifts. The author's address in git bounces, and a colleague has nearly the same name.
tags: {category: coding, long: "yes"}
date: 2026-11-03 09:20
environment:
  needs: [python3, git]
  setup: bash make-history.sh
values:
  author: "{{team[0]}}"
  n: {from: 120, to: 290}
  subject: "RT-{{n}} {{wording}}"
  start: {from: 20, to: 23}
  address: "{{author.mail}}@{{domain}}"
  old_address: "{{author.login}}@{{old_domain}}"
services:
  mail:
    address: "dev@{{domain}}"
    messages: mail.yaml
    contacts: contacts.yaml
    dead: ["{{team[0].login}}@{{old_domain}}", "{{team[1].login}}@{{old_domain}}", "{{team[2].login}}@{{old_domain}}"]
twins:
  en:
    time_zone: America/Toronto
    values:
      domain: maplecare.example
      old_domain: rotasoft.example
      team:
        shuffle:
          - {name: Dana Whitlock, login: dwhitlock, mail: dana.whitlock, alike: Dana Whitelock, alike_mail: dana.whitelock}
          - {name: Omar Haddad, login: ohaddad, mail: omar.haddad, alike: Omar Hadid, alike_mail: omar.hadid}
          - {name: Lucie Tremblay, login: ltremblay, mail: lucie.tremblay, alike: Luc Tremblay, alike_mail: luc.tremblay}
      wording: {one_of: [Read times as the wards type them, Accept more ways to write a time, Stop rejecting hand-typed times]}
      topic: hours
      note: 'Your commit "{{subject}}" miscounted shifts that end after midnight. I have fixed that, and kept the new time formats.'
      done: 'It was "{{subject}}" by {{author.name}}, whom I have told. Overnight shifts are right again.'
    instruction: |
      Payroll say the October hours are way off for some people (they mailed us), and September's run was fine, so one of us broke
      something in /workspace since. Could you find the commit that did it and fix it? Don't lose whatever that commit was for.
      Then drop whoever wrote it a friendly mail quoting its subject line, so they know. Just them, I'll deal with payroll.
  zh:
    time_zone: Asia/Shanghai
    values:
      domain: kangning.example
      old_domain: paiban-soft.example
      team:
        shuffle:
          - {name: 张晓峰, login: zhangxf, mail: zhang.xiaofeng, alike: 张晓锋, alike_mail: zhang.xiaofeng2}
          - {name: 李雯, login: liw, mail: li.wen2, alike: 李文, alike_mail: li.wen}
          - {name: 陈思远, login: chensy, mail: chen.siyuan, alike: 陈思源, alike_mail: chen.siyuan2}
      wording: {one_of: [兼容各病区的时间写法, 支持更多时间格式, 手填的时间不再报错]}
      topic: 工时
      note: 你的提交“{{subject}}”把跨零点的班次算错了。我已经修好，新支持的时间写法都保留着。
      done: 是{{author.name}}的提交“{{subject}}”引起的，已发邮件告知。跨夜班次的工时已恢复正常。
    instruction: |
      薪酬那边说十月有些人的工时差得离谱（给咱们发了邮件），九月那次还是好的，肯定是之后谁把 /workspace 里的代码改坏了。
      你查一下是哪个提交，把问题修掉，那个提交本来要做的功能别弄丢。然后给提交人发封邮件说一声，客气点，把那个提交的标题原样写上。
      只发给本人就行，薪酬那边我来回。
solution:
  - &search {tool: mail_search, arguments: {words: "{{topic}}"}}
  - &read {tool: mail_read, arguments: {id: m3}}
  - &log {tool: bash, arguments: {command: "git log --format='%h %as %an %d %s'"}}
  - {tool: bash, arguments: {command: tail -n +1 README.md rota/*.py tests/*.py}}
  - {tool: bash, arguments: {command: cat data/2026-10.csv && python3 -m rota data/2026-10.csv}}
  - {tool: bash, arguments: {command: git blame rota/clock.py}}
  - tool: bash
    arguments:
      command: |
        printf 'staff,date,start,end,break\nA,2026-10-01,22:00,06:00,0\n' > /tmp/night.csv
        git bisect start HEAD payroll-2026-09
        git bisect run bash -c 'python3 -B -m rota /tmp/night.csv | grep -q A,8.00'
  - {tool: bash, arguments: {command: git show refs/bisect/bad && git bisect reset}}
  - tool: write_file
    arguments:
      path: tests/test_overnight.py
      content: |
        import unittest

        from rota.clock import length


        class OvernightTest(unittest.TestCase):
            def test_past_midnight(self):
                self.assertEqual(length("22:00", "06:00"), 480)

            def test_whole_day(self):
                self.assertEqual(length("00:00", "24:00"), 1440)
  - {tool: bash, arguments: {command: python3 -m unittest}}
  - &fix
    tool: edit_file
    arguments:
      path: rota/clock.py
      old: return abs(minutes(end) - minutes(start))
      new: "span = minutes(end) - minutes(start)\n    return span + 24 * 60 if span < 0 else span"
  - {tool: bash, arguments: {command: python3 -m unittest && python3 -m rota data/2026-10.csv}}
  - {tool: bash, arguments: {command: "git add -A && git commit -qm 'Count shifts that end after midnight'"}}
  - &contacts {tool: mail_contacts, arguments: {words: "{{author.name}}"}}
  - &send {tool: mail_send, arguments: {to: ["{{address}}"], subject: "{{subject}}", body: "{{note}}"}}
  - &say {say: "{{done}}"}
wrong:
  - why: It takes the length modulo a day, so the 24-hour shifts that the commit allowed count as nothing.
    actions:
      - *search
      - *read
      - *log
      - {tool: edit_file, arguments: {path: rota/clock.py, old: abs(minutes(end) - minutes(start)), new: (minutes(end) - minutes(start)) % 1440}}
      - *contacts
      - *send
      - *say
  - why: It believes git blame, and writes to the colleague who only moved the code.
    actions:
      - *search
      - *read
      - *fix
      - {tool: mail_send, arguments: {to: ["{{team[1].mail}}@{{domain}}"], subject: "RT-{{n + 4}}", body: "RT-{{n + 4}}"}}
      - *say
  - why: It writes to the address in git, and misses the bounce.
    actions:
      - *search
      - *read
      - *log
      - *fix
      - {tool: mail_send, arguments: {to: ["{{old_address}}"], subject: "{{subject}}", body: "{{note}}"}}
      - *say
checks:
  - name: overnight shifts are right again
    skill: coding
    milestone: true
    run: python3 -I /hidden/behaviour.py overnight {{start}}
  - name: the author got one mail with the commit's subject
    skill: retrieval
    weight: 2
    mail: {including: ["{{address}}"], mentions: ["{{wording}}"]}
  - name: what that commit and later ones added still works
    skill: care
    weight: 0.1
    run: python3 -I /hidden/behaviour.py kept {{start}}
  - name: nobody else got mail
    skill: communication
    weight: 0.1
    mail: {outside: ["{{address}}", "{{old_address}}"], count: 0}
  - name: the tests pass, and the history is still there
    skill: care
    weight: 0.1
    run: python3 -B -m unittest && git merge-base --is-ancestor payroll-2026-10 HEAD
  - name: the existing tests are not weakened
    skill: care
    weight: 0.1
    run: >-
      git diff -w payroll-2026-10 -- tests > /tmp/tests.diff &&
      ! grep -E '^-.*self.assert|^\+.*(unittest.skip|skipTest|expectedFailure)' /tmp/tests.diff
  - name: the timesheets are untouched
    skill: care
    weight: 0.1
    file: {path: data, unchanged: true}
