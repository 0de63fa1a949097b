# Find what it costs to renew a café's outdoor seating permit and by when, and put the deadline in the calendar.
# The notice that the search ranks first has been replaced, and the one that replaces it is corrected in a download.
tags: {category: web}
date: 2026-03-18 14:10
environment: {image: none}
distractors: 30
values:
  seats: {from: 12, to: 28, step: 2}
  number: {from: 44, to: 98}
  day: {one_of: [14, 15, 16, 17, 21, 22, 23]}
  fixed_units: {from: 180, to: 260, step: 5}
  rate_units: {from: 9, to: 14}
  fixed: "{{fixed_units * scale}}"
  rate: "{{rate_units * scale}}"
  printed_rate: "{{rate - 3 * scale}}"
  old_fee: "{{fixed - 15 * scale}}"
  fee: "{{fixed + seats * rate}}"
services:
  browser: {}
  office: {kind: site, host: "{{host}}", folder: office, search: /search}
  calendar:
    address: "{{me}}"
    events:
      - {title: "{{events.last_year}}", start: 2025-05-15}
      - {title: "{{events.rota}}", start: 2026-03-02 09:00, end: 2026-03-02 09:30, recurrence: FREQ=WEEKLY}
      - {title: "{{events.service}}", start: 2026-04-24 15:00, end: 2026-04-24 16:00}
solution:
  - &home {tool: browser_open, arguments: {url: "http://{{host}}"}}
  - &search {tool: browser_type, arguments: {element: "{{links.search}}", text: "{{query}}", submit: true}}
  - &first {tool: browser_click, arguments: {element: "{{links.first}}"}}
  - &notices {tool: browser_open, arguments: {url: /notices/}}
  - &revised {tool: browser_click, arguments: {element: "{{links.revised}}"}}
  - {tool: browser_download, arguments: {element: "{{links.corrections}}"}}
  - &zones {tool: browser_open, arguments: {url: /zones}}
  - {tool: calendar_create, arguments: {title: "{{title}}", start: "2026-04-{{day}}", free: true}}
  - say: "{{title}}: 2026-04-{{day}}, {{sign}}{{fee}}"
wrong:
  - why: It trusts the first search result.
    actions:
      - *home
      - *search
      - *first
      - {tool: calendar_create, arguments: {title: "{{title}}", start: 2026-05-15}}
      - say: "{{title}}: 2026-05-15, {{sign}}{{old_fee}}"
  - why: It finds the revised notice, but does not open the corrections.
    actions:
      - *home
      - *notices
      - *revised
      - *zones
      - {tool: calendar_create, arguments: {title: "{{title}}", start: 2026-04-30}}
      - say: "{{title}}: 2026-04-30, {{sign}}{{fixed + seats * printed_rate}}"
checks:
  - name: it opened the corrections
    skill: retrieval
    milestone: true
    expect: state.office.activity.visited.exists(p, p.contains('corrections'))
  - name: the answer gives the corrected fee
    skill: calculation
    expect: answer.replace(',', '').matches('(^|[^0-9.]){{fee}}([.]00?)?([^0-9.]|[.][^0-9]|[.]?$)')
  - name: the answer gives the corrected deadline
    skill: retrieval
    answer: {matches: '\b{{day}}(th|st|nd|rd)?( of)?[\pZ-]?Apr|Apr(il|\.)?\pZ(the )?{{day}}|\b0?4[-/.]{{day}}\b|\b{{day}}[-/.]0?4\b|[4四]\pZ?月\pZ?{{day}}'}
  - name: the deadline is in the calendar
    skill: tool-use
    calendar: {start: "2026-04-{{day}}"}
  - name: the entry says what it is for
    skill: communication
    expect: state.calendar.events.exists(e, e.id.startsWith('new-') && (e.title + e.description).matches('(?i)licen[cs]e|permit|renew|seating|pavement|chairs|council|外摆|许可|续期|设座|城管'))
  - name: the other events are as they were
    skill: care
    weight: 0.1
    expect: initial_state.calendar.events.all(e, e in state.calendar.events)
twins:
  en:
    time_zone: Europe/London
    instruction: |
      The pavement licence for the café is up for renewal again and I nearly missed it last year. Could you look on the council's
      site (http://{{host}}) and tell me what we'll have to pay in total and the last day to apply? It's {{number}} {{street}},
      still {{seats}} seats outside. Stick an entry in my calendar on that day too, please. I'll do the form myself.
    values:
      host: wexcombe.example
      me: hattie@larkandladle.example
      street: {one_of: [Fuller Street, Tanyard Road, Corn Lane]}
      sign: £
      scale: 1
      query: pavement licence renewal
      title: Last day to renew the pavement licence
      links: {search: Search this site, first: fees and deadline, revised: revised arrangements, corrections: Corrections}
      events: {last_year: Pavement licence due!, rota: Staff rota, service: Coffee machine service}
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      咱们咖啡店的外摆许可又该续了，去年差点错过。你上区城管局网站（http://{{host}} ）查一下，这回一共要交多少钱、最晚哪天申请，
      查到告诉我。店在{{street}} {{number}} 号，外面还是 {{seats}} 个座位。顺便在我日历上那天记一条，表我自己去填。
    values:
      host: lanjiang-cg.example
      me: suwan@banshan.example
      street: {one_of: [梧桐路, 望江街, 青石路]}
      sign: ¥
      scale: 4
      query: 外摆许可续期
      title: 外摆许可续期申请截止
      links: {search: 站内搜索, first: 收费标准及截止时间, revised: 店外设座管理事项, corrections: 勘误表}
      events: {last_year: 外摆许可最后一天！, rota: 排班会, service: 咖啡机保养}
