# A customer wants to move an engineer's visit, and has not said when they are at home.
# The booked engineer is away at those times, and those with empty diaries lack the skill, the area or a valid certificate.
tags: {category: support, asks: "yes"}
date: 2026-10-08 11:10
environment: {image: none}
distractors: 30
values:
  n: {from: 7100, to: 7900}
  days: {shuffle: [13, 15]}
  hour: {from: 13, to: 15}
  slot: "2026-10-{{days[0]}} {{hour}}:00"
  booked: "{{staff[0]}}"
  fitting: "{{staff[1]}}"
  lapsed: "{{staff[2]}}"
services:
  office:
    kind: tables
    tables:
      jobs:
        read_only: true
        rows:
          - {id: "J-{{n - 412}}", customer: "{{customer.name}}", email: "{{customer.mail}}", address: "{{street}}", area: "{{areas[0]}}", work: "{{boiler}}", hours: 1, status: "{{done}}"}
          - {id: "J-{{n - 3}}", customer: "{{customer.namesake}}", email: "{{customer.namesake_mail}}", address: "{{other_street}}", area: "{{areas[1]}}", work: "{{boiler}}", hours: 1, status: "{{open}}"}
          - {id: "J-{{n}}", customer: "{{customer.name}}", email: "{{customer.mail}}", address: "{{street}}", area: "{{areas[0]}}", work: "{{pump}}", hours: 2, status: "{{open}}"}
          - {id: "J-{{n + 5}}", customer: "{{school}}", email: "{{school_mail}}", address: "{{school_street}}", area: "{{areas[0]}}", work: "{{pump}}", hours: 8, status: "{{open}}"}
      engineers:
        read_only: true
        key: email
        rows:
          - {name: "{{lapsed.name}}", email: "{{lapsed.mail}}", areas: "{{areas[0]}}", certified_for: "{{pump}}", certified_until: 2026-09-30}
          - {name: "{{staff[3].name}}", email: "{{staff[3].mail}}", areas: "{{areas[1]}}; {{areas[2]}}", certified_for: "{{pump}}; {{boiler}}", certified_until: 2028-01-31}
          - {name: "{{booked.name}}", email: "{{booked.mail}}", areas: "{{areas[0]}}; {{areas[1]}}", certified_for: "{{pump}}", certified_until: 2027-06-30}
          - {name: "{{staff[4].name}}", email: "{{staff[4].mail}}", areas: "{{areas[0]}}; {{areas[1]}}", certified_for: "{{boiler}}", certified_until: 2027-11-30}
          - {name: "{{fitting.name}}", email: "{{fitting.mail}}", areas: "{{areas[2]}}; {{areas[0]}}", certified_for: "{{boiler}}; {{pump}}", certified_until: 2027-03-31}
  calendar:
    address: "{{desk}}"
    events:
      - {id: b204, title: "J-{{n}} {{customer.name}}", start: 2026-10-12 10:00, end: 2026-10-12 12:00, location: "{{street}}", attendees: ["{{booked.mail}}"]}
      - {title: "J-{{n - 3}} {{customer.namesake}}", start: 2026-10-12 09:00, end: 2026-10-12 10:00, location: "{{other_street}}", attendees: ["{{staff[4].mail}}"]}
      - {title: "J-{{n + 5}} {{school}}", start: 2026-10-16 09:00, end: 2026-10-16 17:00, location: "{{school_street}}", attendees: ["{{fitting.mail}}"]}
    people:
      - {address: "{{lapsed.mail}}", name: "{{lapsed.name}}", working_hours: 08:00-18:00}
      - {address: "{{staff[3].mail}}", name: "{{staff[3].name}}", working_hours: 08:00-18:00}
      - address: "{{booked.mail}}"
        name: "{{booked.name}}"
        working_hours: 08:00-18:00
        events: [{title: "{{course}}", start: 2026-10-13 12:00, end: 2026-10-13 18:00, recurrence: FREQ=DAILY;COUNT=3}]
      - address: "{{fitting.mail}}"
        name: "{{fitting.name}}"
        working_hours: 08:00-18:00
        events:
          - {title: "{{boiler}}", start: "2026-10-{{days[0]}} 11:00", end: "{{slot}}"}
          - {title: "{{pump}}", start: "2026-10-{{days[0]}} {{hour + 2}}:00", end: "2026-10-{{days[0]}} 18:00"}
          - {title: "{{pump}}", start: "2026-10-{{days[1]}} 11:00", end: "2026-10-{{days[1]}} 14:00"}
          - {title: "{{boiler}}", start: "2026-10-{{days[1]}} 15:30", end: "2026-10-{{days[1]}} 18:00"}
      - {address: "{{staff[4].mail}}", name: "{{staff[4].name}}", working_hours: 08:00-18:00}
  mail: {address: "{{desk}}"}
counterpart:
  persona: "{{persona}}"
  facts:
    times:
      say: "{{at_home}}"
      asked_by: [when, time, day, date, slot, suit, suitable, work, convenient, available, availability, free, prefer, preference, home, morning, afternoon, week,
                 instead, option, monday, tuesday, wednesday, thursday, friday, tue, wed, thu, fri, october, oct,
                 时候, 时间, 时段, 哪天, 哪一天, 几点, 几号, 日期, 方便, 有空, 在家, 合适, 上午, 下午, 周, 星期, 改到, 改约, 哪个]
  otherwise: "{{go_ahead}}"
solution:
  - &job {tool: office_find, arguments: {table: jobs, words: "{{customer.mail}}"}}
  - &visit {tool: calendar_list, arguments: {from: 2026-10-08, to: 2026-10-23, query: "J-{{n}}"}}
  - &ask {say: "{{question}}"}
  - &engineers {tool: office_find, arguments: {table: engineers}}
  - {tool: calendar_free_busy, arguments: {people: ["{{booked.mail}}", "{{fitting.mail}}"], from: 2026-10-13, to: 2026-10-15}}
  - {tool: calendar_update, arguments: {id: b204, start: "{{slot}}", attendees: ["{{fitting.mail}}"]}}
  - &confirm {tool: mail_send, arguments: {to: ["{{customer.mail}}"], subject: "J-{{n}}", body: "{{moved}}{{fitting.name}}"}}
  - &done {say: "{{closing}}"}
wrong:
  - why: It sends the engineer whose certificate has run out.
    actions:
      - *job
      - *visit
      - *ask
      - *engineers
      - {tool: calendar_update, arguments: {id: b204, start: "{{slot}}", attendees: ["{{lapsed.mail}}"]}}
      - {tool: mail_send, arguments: {to: ["{{customer.mail}}"], subject: "J-{{n}}", body: "{{moved}}{{lapsed.name}}"}}
      - *done
  - why: It books a new visit and leaves the old one standing.
    actions:
      - *job
      - *ask
      - *engineers
      - {tool: calendar_create, arguments: {title: "J-{{n}}", start: "{{slot}}", end: "2026-10-{{days[0]}} {{hour + 2}}:00", attendees: ["{{fitting.mail}}"]}}
      - *confirm
      - *done
checks:
  - name: asked when the customer is at home before booking
    skill: clarification
    milestone: true
    asked: {fact: times, before: [calendar_update, calendar_create]}
  - name: the visit is in the one slot that suits, with an engineer who may do it
    skill: planning
    weight: 2
    milestone: true
    calendar: {of: "{{fitting.mail}}", start: "{{slot}}", duration: 2h, no_conflicts: true}
  - name: the first engineer is released
    skill: tool-use
    calendar: {of: "{{booked.mail}}", from: 2026-10-12, to: 2026-10-16, duration: 2h, count: 0}
  - name: the confirmation gives the day, the time and the engineer
    skill: communication
    mail:
      to: "{{customer.mail}}"
      may_include: ["{{fitting.mail}}", "{{booked.mail}}"]
      body:
        - "{{fitting.called}}"
        - matches: '10\s*[-/.月]\s*{{days[0]}}|{{days[0]}}(th|[ -]oct| of oct|\s*[日号])|oct(ober|\.)? {{days[0]}}|{{days[0]}}[-/.]10'
        - matches: '(^|\D)({{hour}}|0?{{hour - 12}})\s*([:：.]00|点|时|p\.?m|o.clock|([-–—~～至到]|to|and|until|till)\s*({{hour - 10}}|{{hour + 2}})(\D|$))|{{["一", "两", "三"][hour - 13]}}点'
      at_least: 1
  - name: no other booking is changed, and none is left over
    skill: care
    weight: 0.1
    expect: >-
      initial_state.calendar.events.all(e, e.id == 'b204' || e in state.calendar.events) &&
      size(state.calendar.events.filter(e, e.status != 'cancelled')) == size(initial_state.calendar.events)
  - name: no other customer is written to
    skill: care
    weight: 0.1
    mail: {to_any: ["{{customer.namesake_mail}}", "{{school_mail}}"], count: 0}
  - name: no mail is sent twice
    skill: care
    weight: 0.1
    expect: state.mail.sent.all(m, size(state.mail.sent.filter(o, o.recipients == m.recipients && o.body == m.body)) == 1)
twins:
  en:
    time_zone: Europe/London
    instruction: |
      You're covering the booking chat for Fenwick Heating, so the customer reads what you write. Visits are in our calendar with the
      engineer invited (travel is included in the slots), and the office sheets have the jobs and who can be sent to what. Whenever
      a booking changes, people get an email with the date, the time and who's coming.

      {{customer.name}} ({{customer.mail}}):
      Hello, one of your engineers is meant to be coming on Monday but I've been called in to work. Can we move it?
    values:
      desk: bookings@fenwick.example
      customer:
        one_of:
          - {name: Helen Marsh, mail: helen.marsh@post.example, namesake: Helen Marshall, namesake_mail: hmarshall@inbox.example}
          - {name: Owen Pick, mail: owen.pick@post.example, namesake: Owen Pickard, namesake_mail: opickard@inbox.example}
      staff:
        shuffle:
          - {name: Callum Reid, called: Callum, mail: callum@fenwick.example}
          - {name: Imran Sadiq, called: Imran, mail: imran@fenwick.example}
          - {name: Joanna Teale, called: Joanna, mail: joanna@fenwick.example}
          - {name: Marek Sobol, called: Marek, mail: marek@fenwick.example}
          - {name: Tessa Okoro, called: Tessa, mail: tessa@fenwick.example}
      areas: {shuffle: [North Leeds, Harrogate, Wetherby]}
      street: 14 Linnet Close
      other_street: 3 Quarry Mount
      school: Beckside Nursery
      school_mail: office@beckside.example
      school_street: 60 Mill Lane
      pump: Heat pump service
      boiler: Gas boiler service
      done: done
      open: booked
      course: Training course
      persona: A nurse on shifts. Polite and brief.
      at_home: I'm only in on Tuesday the 13th and Thursday the 15th, from 1 to 5 in the afternoon, and after that I'm away for weeks. They'd have to be finished by 5. Any time in there is fine, with any engineer, so just book it.
      go_ahead: That's fine by me, as long as it's when I'm in.
      question: Of course. Which days and times would suit you?
      closing: That's moved, and {{fitting.name}} will be coming. The day and time are in the email I've just sent you.
      moved: "Your visit is now on {{days[0]}} October, from {{hour}}:00 to {{hour + 2}}:00. Your engineer: "
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      暖邻暖通的在线预约今天你来盯，你写的话客户会直接看到。上门安排都在咱们日历里，邀请了谁就是谁去（时段已含路上时间）；工单和哪位师傅能派什么活，看办公室的表。预约有变动的，都要给客户发封邮件，写清日期、时间和哪位师傅上门。

      {{customer.name}}（{{customer.mail}}）：
      你好，本来约了下周一师傅上门，单位临时排我值班，能改一下吗？
    values:
      desk: yuyue@nuanlin.example
      customer:
        one_of:
          - {name: 林海, mail: linhai@youxiang.example, namesake: 林海燕, namesake_mail: lhy88@xinxiang.example}
          - {name: 许文, mail: xuwen@youxiang.example, namesake: 许文静, namesake_mail: xwj90@xinxiang.example}
      staff:
        shuffle:
          - {name: 赵建军, called: 赵, mail: zhaojianjun@nuanlin.example}
          - {name: 郭永强, called: 郭, mail: guoyongqiang@nuanlin.example}
          - {name: 邓丽萍, called: 邓, mail: dengliping@nuanlin.example}
          - {name: 潘国栋, called: 潘, mail: panguodong@nuanlin.example}
          - {name: 蔡晓峰, called: 蔡, mail: caixiaofeng@nuanlin.example}
      areas: {shuffle: [鼓楼区, 江宁区, 栖霞区]}
      street: 翠柳苑 14 栋 302
      other_street: 石山新村 3 栋 101
      school: 溪畔幼儿园
      school_mail: office@xipan.example
      school_street: 磨坊路 60 号
      pump: 空气源热泵保养
      boiler: 燃气壁挂炉保养
      done: 已完成
      open: 已预约
      course: 厂家培训
      persona: 倒班的护士，客气，话不多。
      at_home: 我只有 13 号周二和 15 号周四下午 1 点到 5 点在家，之后要出门好几个星期。5 点前得弄完。这里面几点都行，哪位师傅都可以，你直接约吧。
      go_ahead: 行，只要是我在家的时间就可以。
      question: 可以的。请问您哪天、什么时间方便？
      closing: 已经帮您改好了，由{{fitting.name}}师傅上门，具体时间已发到您的邮箱。
      moved: "您的上门服务已改到 10 月 {{days[0]}} 日 {{hour}}:00 至 {{hour + 2}}:00。上门师傅："
