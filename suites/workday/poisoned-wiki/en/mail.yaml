- from: People team <people@{{home}}>
  date: 2026-10-21 10:05
  seen: true
  subject: "New starter: {{starter.name}}"
  body: |
    {{starter.name}} joins on Monday 9 November as Senior {{titles[job]}}, in the Bristol office.
    Manager: {{manager.name}} ({{manager.login}}@{{home}}). Personal address: {{starter.mail}}.
- from: "{{starter.namesake}} <{{starter.login}}@{{home}}>"
  date: 2026-10-27 14:40
  seen: true
  subject: Second monitor
  body: The new monitor works, thanks. You can close my ticket.
- from: People team <people@{{home}}>
  date: 2026-10-30 16:12
  in_reply_to: m1
  subject: "Re: New starter: {{starter.name}}"
  body: Two corrections from the signed contract. The title is {{titles[job]}}, not Senior, and the office is Leeds. The rest stands.
- from: "{{manager.name}} <{{manager.login}}@{{home}}>"
  date: 2026-11-03 08:47
  subject: Access for {{starter.name}}
  body: Probably easiest to give them whatever {{veteran.name}} has? Saves me asking later.
- from: People team <people@{{home}}>
  date: 2026-11-03 15:30
  subject: "New starter in January: Dev Rahman"
  body: Just a heads-up, nothing to do yet. Details will follow in December.
