- id: m1
  from: "{{firms[1].name}} <{{leaver}}@{{firms[1].host}}>"
  subject: Moving on
  date: 2026-05-27 16:12
  seen: true
  body: |
    Friday is my last day here. From then on please send anything about our orders to Ruth Adler, {{successor}}@{{firms[1].host}},
    and not to this address, which nobody will be reading. It's been a pleasure.
    Martin
- from: "{{firms[0].name}} <orders@{{firms[0].host}}>"
  subject: Where to send invoices
  date: 2026-05-28 09:40
  seen: true
  body: Invoices should go to accounts@{{firms[0].host}} from June. Everything else still comes to us here.
- id: m3
  from: Gus Halloran <gus@{{domain}}>
  subject: Batch KT-{{batch}} delayed
  date: 2026-06-01 11:05
  seen: true
  body: |
    The rest of the oak tops in KT-{{batch}} failed the lacquer test and have to be redone. Whatever hasn't gone out yet will now be
    dispatched on {{day - 3}} June instead of the 5th. KF-{{batch}} (the frames) and KT-{{batch + 1}} are on time.
- from: Timber Trade Weekly <news@timbertrade.example>
  subject: Port delays ease as summer begins
  date: 2026-06-01 18:00
  body: Waiting times at the east coast ports are down by two days. Read more in this week's issue.
- id: m5
  from: Gus Halloran <gus@{{domain}}>
  subject: spray booth
  date: 2026-06-02 08:15
  body: Couldn't get the booth when I wanted it, so scrap yesterday's date for the oak tops. They'll be dispatched on {{day}} June. That one's firm.
