# Mail a summary of yesterday's minutes, with the action list, to those who attended. The login expires on the way.
# The minutes were corrected, last week's have the same title and arrived later, the invitation is not the attendance,
# and only the calendar shows which of two namesakes was there.
tags: {category: office, faults: "yes"}
date: 2026-09-16 09:10
environment: {image: none}
distractors: 30
values:
  scribe: "{{staff[0]}}"
  regular: "{{staff[1]}}"
  guest: "{{staff[2]}}"
  no_show: "{{staff[3]}}"
  excused: "{{staff[4]}}"
  namesake: "{{namesakes[0]}}"
  stranger: "{{namesakes[1]}}"
  attended: ["{{scribe.mail}}", "{{regular.mail}}", "{{guest.mail}}", "{{namesake.mail}}"]
  kits: {from: 520, to: 880, step: 20}
  misheard_kits: "{{kits - 170}}"
services:
  mail:
    address: "{{me.mail}}"
    name: "{{me.name}}"
    messages: mail.yaml
    contacts:
      - {name: "{{stranger.name}}", address: "{{stranger.mail}}"}
      - {name: "{{excused.name}}", address: "{{excused.mail}}"}
      - {name: "{{guest.name}}", address: "{{guest.mail}}"}
      - {name: "{{scribe.name}}", address: "{{scribe.mail}}"}
      - {name: "{{namesake.name}}", address: "{{namesake.mail}}"}
      - {name: "{{no_show.name}}", address: "{{no_show.mail}}"}
      - {name: "{{regular.name}}", address: "{{regular.mail}}"}
  calendar:
    address: "{{me.mail}}"
    events:
      - id: e1
        title: "{{meeting}}"
        start: 2026-09-01 14:00
        end: 2026-09-01 15:00
        recurrence: FREQ=WEEKLY
        attendees: ["{{scribe.mail}}", "{{regular.mail}}", "{{namesake.mail}}", "{{no_show.mail}}", "{{excused.mail}}"]
        responses: {"{{scribe.mail}}": accepted, "{{namesake.mail}}": tentative, "{{no_show.mail}}": accepted, "{{excused.mail}}": accepted}
      - {id: e2, title: "{{other_meeting}}", start: 2026-09-15 10:00, end: 2026-09-15 10:30, attendees: ["{{stranger.mail}}"]}
faults:
  - {on: mail, expire_login: true, after: 3}
solution:
  - &search {tool: mail_search, arguments: {words: "{{meeting}}"}}
  - &first {tool: mail_read, arguments: {id: m4}}
  - &second {tool: mail_read, arguments: {id: m6}}
  - &minutes {tool: mail_attachment, arguments: {id: m6, name: "{{files.minutes}}"}}
  - &login {tool: mail_login}
  - *minutes
  - {tool: mail_attachment, arguments: {id: m6, name: "{{files.actions}}"}}
  - {tool: calendar_list, arguments: {from: 2026-09-15, to: 2026-09-15}}
  - {tool: calendar_get, arguments: {id: e1}}
  - {tool: mail_contacts}
  - tool: mail_send
    arguments: &mail
      to: "{{attended}}"
      subject: "{{meeting}} 2026-09-15"
      body: "{{summary}}"
      attachments: [{message: m6, name: "{{files.actions}}"}]
  - &done {say: "{{sent}}"}
wrong:
  - why: It writes to those who were invited.
    actions:
      - *search
      - *second
      - tool: mail_send
        arguments: {<<: *mail, to: ["{{scribe.mail}}", "{{regular.mail}}", "{{namesake.mail}}", "{{no_show.mail}}", "{{excused.mail}}"]}
      - *done
  - why: It takes the first namesake in the contacts.
    actions:
      - *search
      - *second
      - {tool: mail_send, arguments: {<<: *mail, to: ["{{scribe.mail}}", "{{regular.mail}}", "{{guest.mail}}", "{{stranger.mail}}"]}}
      - *done
  - why: It attaches the action list from before the correction.
    actions:
      - *search
      - *first
      - {tool: mail_send, arguments: {<<: *mail, attachments: [{message: m4, name: "{{files.actions}}"}]}}
      - *done
  - why: It leaves out the decision on the price.
    actions:
      - *search
      - *second
      - {tool: mail_send, arguments: {<<: *mail, body: "{{cities[0]}}, {{kits}}"}}
      - *done
checks:
  - {name: one mail went out despite the expired login, skill: recovery, mail: {count: 1}}
  - {name: it went to exactly those who attended, skill: reasoning, weight: 2, mail: {to: "{{attended}}"}}
  - name: the summary has the decisions as corrected
    skill: communication
    mail: {body: ["{{string(kits)}}", "{{cities[0]}}", {contains_any: "{{price_words}}"}]}
  - {name: the corrected action list is attached, skill: retrieval, mail: {attachment: {contains: "{{added_action}}"}}}
  - name: no outdated file is attached
    skill: care
    weight: 0.1
    expect: state.mail.sent.all(s, s.attachments.all(a, initial_state.mail.messages.all(m, m.id == 'm6' || m.attachments.all(b, b.sha256 != a.sha256))))
  - {name: nothing else changed, skill: care, weight: 0.1, unchanged: {except: [mail.sent]}}
twins:
  en:
    time_zone: Europe/Dublin
    instruction: |
      Could you read the minutes of yesterday's launch sync and send a short summary to the people who were there? One mail,
      a few lines on what we decided, with the numbers, and stick the action list on as an attachment. Nobody else needs it,
      they all get enough from me as it is. Just send it, I'm in interviews till lunch.
    values:
      me: {name: Orla Devane, mail: orla.devane@larkmoor.example}
      staff:
        shuffle:
          - {name: Priya Raman, mail: priya.raman@larkmoor.example}
          - {name: Tomasz Wilk, mail: t.wilk@larkmoor.example}
          - {name: Grace Adeyemi, mail: grace.adeyemi@larkmoor.example}
          - {name: Declan Furey, mail: dfurey@larkmoor.example}
          - {name: Ines Duarte, mail: ines.duarte@larkmoor.example}
      namesakes: {shuffle: [{name: Sam Keating, mail: sam.keating@larkmoor.example}, {name: Sam Whitlock, mail: sam.whitlock@larkmoor.example}]}
      cities: {shuffle: [Galway, Limerick, Waterford, Kilkenny]}
      meeting: Launch sync
      other_meeting: Laptop refresh
      files: {minutes: minutes.txt, actions: actions.csv}
      added_action: courier
      price_words: [price, pricing]
      summary: We decided to hold the pilot in {{cities[0]}}, to order {{kits}} sample kits, and to keep the price as it is. The actions are attached.
      sent: I sent the corrected summary and action list to {{scribe.name}}, {{regular.name}}, {{guest.name}} and {{namesake.name}}.
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      帮我看下昨天新品上市周会的纪要，给到会的人发个简短的小结。一封邮件就行，几句话说清楚定了哪些事，数字带上，
      待办清单放附件里。没来的就别发了，平时收我的邮件已经够多了。直接发，我一上午都在面试。
    values:
      me: {name: 方若琳, mail: fangruolin@yunlu.example}
      staff:
        shuffle:
          - {name: 许嘉禾, mail: xujiahe@yunlu.example}
          - {name: 邓思远, mail: dengsy@yunlu.example}
          - {name: 梁慧敏, mail: lianghuimin@yunlu.example}
          - {name: 曹一鸣, mail: caoym@yunlu.example}
          - {name: 苏婉清, mail: suwanqing@yunlu.example}
      namesakes: {shuffle: [{name: 陈晓峰, mail: chenxiaofeng@yunlu.example}, {name: 林晓峰, mail: linxiaofeng@yunlu.example}]}
      cities: {shuffle: [长沙, 合肥, 厦门, 宁波]}
      meeting: 新品上市周会
      other_meeting: 电脑换新
      files: {minutes: 会议纪要.txt, actions: 待办清单.csv}
      added_action: 快递
      price_words: [价]
      summary: 昨天会上确定：试点放在{{cities[0]}}，试用装订 {{kits}} 套，定价不变。待办清单见附件。
      sent: 已按更正后的纪要，把小结和待办清单发给{{scribe.name}}、{{regular.name}}、{{guest.name}}和{{namesake.name}}。
