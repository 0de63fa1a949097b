- {from: &west "{{west.name}} <{{west.mail}}>", date: 2026-09-14 15:10, seen: true, subject: My week, body: "No Wednesdays for me until the end of September, I'm on a course. Normal service from October."}
- from: &host "{{host.name}} <{{host.mail}}>"
  to: ["{{me.mail}}", "{{west.mail}}", "{{east.mail}}", "{{dropped.mail}}"]
  date: 2026-10-19 09:42
  seen: true
  subject: "{{project}} kick-off"
  body: Helen, can you find the five of us an hour in the week of the 26th? Everyone, shout if there's anything that isn't in your calendar.
- from: *west
  date: 2026-10-19 15:05
  subject: "Re: {{project}} kick-off"
  in_reply_to: m2
  body: |
    Glad this is finally happening, and I've read the brief, which looks good to me. One thing: I have the school run all that week,
    so nothing that starts before 10am my time, please.
- from: &east "{{east.name}} <{{east.mail}}>"
  date: 2026-10-20 07:20
  seen: true
  subject: "Re: {{project}} kick-off"
  in_reply_to: m2
  body: Any day suits me except Friday the 30th, when I'll be travelling to a customer in Oulu.
- {from: IT desk <it@tidewell.example>, date: 2026-10-20 12:00, subject: Video rooms, body: "The meeting app updates itself on Saturday night. You need do nothing."}
- from: *host
  date: 2026-10-21 11:16
  subject: "Re: {{project}} kick-off"
  in_reply_to: m2
  body: Any luck with a time? I'd like to tell the client something before the weekend. By the way, {{dropped.name}} has moved to another project, so leave them off.
- from: *east
  date: 2026-10-21 14:48
  subject: "Re: {{project}} kick-off"
  in_reply_to: m4
  body: Sorry to mess you about, Helen, but the customer has just been on the phone again. Oulu is now on the {{days.away}}th, so I'm out that whole day, and Friday is fine after all.
- {from: "{{dropped.name}} <{{dropped.mail}}>", date: 2026-10-22 08:55, subject: Cake, body: There's some in the second floor kitchen.}
