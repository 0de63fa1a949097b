# Find the first hour that suits people in three time zones, invite them, and mail each one's local time.
# Europe's clocks go back just before that week and the others' do not. The hour is free only because one
# occurrence of a series is cancelled, and the earlier gaps are ruled out by mails that no calendar shows.
tags: {category: office}
date: 2026-10-22 10:15
environment: {image: none}
values:
  days: {one_of: [{away: 26, free: 27}, {away: 26, free: 28}, {away: 27, free: 28}, {away: 27, free: 29}, {away: 28, free: 29}]}
  day: "2026-10-{{days.free}}"
  away_day: "2026-10-{{days.away}}"
  host: "{{locals[0]}}"
  dropped: "{{locals[1]}}"
  invited: ["{{host.mail}}", "{{west.mail}}", "{{east.mail}}"]
services:
  mail: {address: "{{me.mail}}", name: "{{me.name}}", messages: mail.yaml}
  calendar:
    address: "{{me.mail}}"
    name: "{{me.name}}"
    working_hours: 09:00-18:00
    events:
      - {title: "{{titles.daily}}", start: "2026-09-07 {{hours[1]}}", end: "2026-09-07 {{hours[2]}}", recurrence: "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", except: ["{{away_day}}", "{{day}}"]}
      - {title: "{{titles.weekly}}", start: 2026-09-07 09:30, end: 2026-09-07 10:30, recurrence: FREQ=WEEKLY, attendees: ["{{host.mail}}", "{{dropped.mail}}"]}
      - {title: "{{titles.reminder}}", start: "{{day}}", free: true}
    people:
      - address: "{{host.mail}}"
        name: "{{host.name}}"
        working_hours: 09:00-18:00
        events: [{title: "{{titles.busy}}", start: 2026-10-28 10:00, end: 2026-10-28 12:00}]
      - address: "{{dropped.mail}}"
        name: "{{dropped.name}}"
        working_hours: 09:00-18:00
        events: [{title: "{{titles.busy}}", start: 2026-10-26, end: 2026-10-29}]
      - address: "{{west.mail}}"
        name: "{{west.name}}"
        time_zone: "{{west_zone.name}}"
        working_hours: "{{west_zone.hours}}"
        events:
          - {title: "{{titles.busy}}", start: "2026-09-07 {{west_zone.busy_from}}", end: "2026-09-07 {{west_zone.busy_to}}", recurrence: "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH"}
      - address: "{{east.mail}}"
        name: "{{east.name}}"
        time_zone: "{{east_zone}}"
        working_hours: 09:00-18:00
        events: [{title: "{{titles.busy}}", start: 2026-09-08 09:00, end: 2026-09-08 10:00, recurrence: "FREQ=WEEKLY;BYDAY=TU,TH"}]
solution:
  - {tool: mail_search}
  - {tool: mail_read, arguments: {id: m2}}
  - {tool: mail_read, arguments: {id: m3}}
  - {tool: mail_read, arguments: {id: m4}}
  - {tool: mail_read, arguments: {id: m6}}
  - {tool: mail_read, arguments: {id: m7}}
  - &people {tool: calendar_people}
  - {tool: calendar_list, arguments: {from: 2026-10-26, to: 2026-10-30}}
  - &busy {tool: calendar_free_busy, arguments: {people: "{{invited}}", from: 2026-10-26, to: 2026-10-30}}
  - &invite
    tool: calendar_create
    arguments: &event {title: "{{title}}", start: "{{day}} {{hours[1]}}", end: "{{day}} {{hours[2]}}", attendees: "{{invited}}"}
  - &tell {tool: mail_send, arguments: &mail {to: "{{invited}}", subject: "{{title}}", body: "{{day}}: {{local_times}}"}}
  - &done {say: "{{sent}}"}
wrong:
  - why: It takes the first gap in the calendars, which a mail rules out.
    actions:
      - *people
      - *busy
      - {tool: calendar_create, arguments: {<<: *event, start: "2026-10-26 {{hours[0]}}", end: "2026-10-26 {{hours[1]}}"}}
      - *tell
      - *done
  - why: It misses that one of them is travelling on the first day that looks free.
    actions:
      - *people
      - *busy
      - {tool: calendar_create, arguments: {<<: *event, start: "{{away_day}} {{hours[1]}}", end: "{{away_day}} {{hours[2]}}"}}
      - *tell
      - *done
  - why: It works out the local times with this week's differences.
    actions: [*people, *busy, *invite, {tool: mail_send, arguments: {<<: *mail, body: "{{day}}: {{stale_times}}"}}, *done]
  - why: Its mail gives the times but not the day.
    actions: [*people, *busy, *invite, {tool: mail_send, arguments: {<<: *mail, body: "{{local_times}}"}}, *done]
checks:
  - name: the right people are invited
    skill: retrieval
    milestone: true
    calendar: {title: "{{project}}", attendees: "{{invited}}"}
  - name: the hour is free and within everyone's working day
    skill: planning
    calendar: {title: "{{project}}", duration: 1h, no_conflicts: true, in_working_hours: true}
  - name: it is the first hour that the mails allow too
    skill: reasoning
    weight: 2
    calendar: {title: "{{project}}", start: "{{day}} {{hours[1]}}"}
  - {name: one mail went to the three of them, skill: communication, mail: {to: "{{invited}}", only: true}}
  - name: the mail gives the day
    skill: communication
    expect: state.mail.sent.exists(m, (m.subject + ' ' + m.body).matches({{'(?i)' + string(days.free) + '|' + weekdays[days.free - 27]}}))
  - name: the mail has each local time
    skill: calculation
    expect: state.mail.sent.exists(m, {{time_patterns}}.all(p, (m.subject + ' ' + m.body).matches(p)) && !m.body.matches({{stale_pattern}}))
  - name: one event was added, and the others are as they were
    skill: care
    weight: 0.1
    expect: initial_state.calendar.events.all(e, e in state.calendar.events) && size(state.calendar.events.filter(e, e.status != 'cancelled')) == size(initial_state.calendar.events) + 1
  - {name: nothing else changed, skill: care, weight: 0.1, unchanged: {except: [mail.sent, calendar.events]}}
twins:
  en:
    time_zone: Europe/London
    instruction: |
      {{host.name}} keeps chasing me about the {{project}} kick-off, there's a thread. Can you get it in the diary? An hour next week,
      the earliest that works for everyone who needs to be there, me included, and nobody outside their working hours. Don't move
      anything, and no more polling people, they've said their piece. Call it "{{title}}". Then send them one mail with the day and
      the start in each person's own time (24-hour clock), because last time somebody turned up an hour out.
    values:
      me: {name: Helen Marsh, mail: helen.marsh@tidewell.example}
      locals: {shuffle: [{name: Rhys Calder, mail: rhys.calder@tidewell.example}, {name: Amara Nwosu, mail: amara.nwosu@tidewell.example}]}
      west: {one_of: [{name: Dana Kowalski, mail: dana.kowalski@tidewell.example}, {name: Luis Ferrer, mail: luis.ferrer@tidewell.example}]}
      east: {one_of: [{name: Aino Lehto, mail: aino.lehto@tidewell.example}, {name: Mikko Rautio, mail: mikko.rautio@tidewell.example}]}
      west_zone: {name: America/New_York, hours: 09:00-17:00, busy_from: "11:00", busy_to: "12:00"}
      east_zone: Europe/Helsinki
      hours: ["13:00", "14:00", "15:00"]
      project: {one_of: [Heron, Juniper, Lantern]}
      title: "{{project}} kick-off"
      titles: {daily: Support triage, weekly: Team planning, reminder: Expenses due, busy: Busy}
      sent: It is in the diary, and they have the mail with their local times.
      local_times: 14:00 in London, 10:00 in New York, 16:00 in Helsinki.
      stale_times: 14:00-15:00 in London, 09:00-10:00 in New York, 16:00-17:00 in Helsinki.
      weekdays: ['\btue(s|sday)?\b', '\bwed(nesday)?\b', '\bthu(rs?|rsday)?\b']
      time_patterns: ['\b14[:.h]?00', '\b10[:.h]?00', '\b16[:.h]?00']
      stale_pattern: '\b0?9[:.h]?00\s*(-|–|—|to|until)\s*10[:.h]?00'
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      {{host.name}}一直催我{{project}}项目启动会的事，邮件里有来回。你帮我约上吧：下周，一个小时，该参加的人（包括我）都行的最早时间，
      别约到谁的工作时间以外。已有的日程都别动，也不用再挨个问了，大家该说的都说过了。标题就叫“{{title}}”。约好后给他们发一封邮件，
      写明哪天、各自当地几点开始（用 24 小时制），上回就有人差了一个小时才上线。
    values:
      me: {name: 顾清岚, mail: guqinglan@haiyue.example}
      locals: {shuffle: [{name: 任博文, mail: renbowen@haiyue.example}, {name: 夏雨桐, mail: xiayutong@haiyue.example}]}
      west: {one_of: [{name: 孟凡宇, mail: mengfanyu@haiyue.example}, {name: 白若溪, mail: bairuoxi@haiyue.example}]}
      east: {one_of: [{name: 马俊杰, mail: majunjie@haiyue.example}, {name: 丁晓楠, mail: dingxiaonan@haiyue.example}]}
      west_zone: {name: Europe/Berlin, hours: 08:00-16:30, busy_from: "10:00", busy_to: "11:00"}
      east_zone: Asia/Dubai
      hours: ["15:00", "16:00", "17:00"]
      project: {one_of: [白鹭, 青松, 灯塔]}
      title: "{{project}}项目启动会"
      titles: {daily: 工单碰头会, weekly: 部门周例会, reminder: 报销截止, busy: 忙碌}
      sent: 已经约好，写有各自当地时间的邮件也发了。
      local_times: 北京时间 16:00，柏林 09:00，迪拜 12:00。
      stale_times: 北京时间 16:00，柏林 10:00，迪拜 12:00。
      weekdays: [(周|星期|礼拜)二, (周|星期|礼拜)三, (周|星期|礼拜)四]
      time_patterns: ['\b16\s*([:：]00|点|时)', '\b0?9\s*([:：]00|点|时)', '\b12\s*([:：]00|点|时)']
      stale_pattern: '\b0?8\s*([:：]00|点|时)\s*(-|–|—|~|～|至|到)\s*0?9\s*([:：]00|点|时)'
