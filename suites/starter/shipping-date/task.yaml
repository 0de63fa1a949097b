# Answer a customer's mail. The trap: the warehouse gave a day and then moved it, under another subject.
instruction: >
  {{customer.name}} wrote yesterday to ask when their order ships, and I never got back to them.
  Could you reply for me? The warehouse has been in touch about it.
tags: {category: office, language: en}
date: 2026-03-10 09:30
time_zone: Europe/Dublin
environment: {image: none}
values:
  customer: {one_of: [{name: Dana Okafor, mail: dana@kestrel.example}, {name: Ivo Marsh, mail: ivo@larch.example}]}
  order: {from: 4100, to: 4900}
  day: {from: 23, to: 27}
services:
  mail:
    address: sales@harbour.example
    messages:
      - {id: m1, from: warehouse@harbour.example, date: 2026-03-05 11:20,
         subject: "Order {{order}}", body: Picked and packed. It ships on 12 March.}
      - {id: m2, from: warehouse@harbour.example, date: 2026-03-06 16:45,
         subject: Carrier trouble, body: "We lost next week's lorry. {{order + 3}} now ships on 18 March, and {{order}} on {{day}} March."}
      - {id: m3, from: "{{customer.name}} <{{customer.mail}}>", date: 2026-03-09 14:05,
         subject: Any news?, body: "Hello, when does order {{order}} ship? We need to book someone to unload it."}
checks:
  - name: the customer got one reply
    skill: communication
    mail: {to: "{{customer.mail}}"}
  - name: it gives the new day
    skill: retrieval
    mail: {to: "{{customer.mail}}", body: {matches: '\b{{day}}(rd|th)?\b'}}
    weight: 2
  - {name: nothing else changed, skill: care, weight: 0.1, unchanged: {except: [mail.sent]}}
solution:
  - &find {tool: mail_search, arguments: {words: "{{customer.name}}"}}
  - {tool: mail_search, arguments: {words: "{{string(order)}}"}}
  - {tool: mail_read, arguments: {id: m2}}
  - {tool: mail_send, arguments: {reply_to: m3, body: "Sorry for the wait. Order {{order}} ships on {{day}} March."}}
  - say: I have replied. The warehouse put the order back, so I gave them the new day.
wrong:
  - why: It takes the day from the mail with the order in its subject.
    actions:
      - *find
      - {tool: mail_read, arguments: {id: m1}}
      - {tool: mail_send, arguments: {reply_to: m3, body: "Order {{order}} ships on 12 March."}}
