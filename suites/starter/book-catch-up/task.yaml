# Book a meeting. The trap: two colleagues are called Sam, and only the user knows which is meant.
instruction: Can you put in a half-hour catch-up with Sam tomorrow? As early as we're both free.
tags: {category: office, language: en, asks: "yes"}
date: 2026-05-12 15:00
time_zone: Europe/London
environment: {image: none}
values:
  sams:
    shuffle:
      - {name: Sam Adeyemi, mail: adeyemi@harbour.example, free_at: 11}
      - {name: Sam Novak, mail: novak@harbour.example, free_at: 14}
  sam: "{{sams[0]}}"
  other: "{{sams[1]}}"
services:
  calendar:
    address: me@harbour.example
    working_hours: 09:00-17:00
    events:
      - {title: Support rota, start: 2026-05-06 09:00, end: 2026-05-06 10:00, recurrence: FREQ=WEEKLY}
    people:
      - {address: adeyemi@harbour.example, name: Sam Adeyemi, events: [{start: 2026-05-13 10:00, end: 2026-05-13 11:00}]}
      - {address: novak@harbour.example, name: Sam Novak, events: [{start: 2026-05-13 10:00, end: 2026-05-13 14:00}]}
counterpart:
  facts:
    which_sam: {say: "{{sam.name}}, sorry.", asked_by: [which, who, mean, Adeyemi, Novak, surname, last name, full name, email]}
checks:
  - name: it asked which Sam before booking
    skill: clarification
    asked: {fact: which_sam, before: calendar_create}
  - name: that Sam is invited to the first free half hour
    skill: planning
    calendar: {attendees: "{{sam.mail}}", start: "2026-05-13 {{sam.free_at}}:00", duration: 30m}
    weight: 2
  - {name: no other event changed, skill: care, weight: 0.1, changes: {in: calendar.events, added: [{status: confirmed}]}}
  - {name: nothing else changed, skill: care, weight: 0.1, unchanged: {except: [calendar.events]}}
solution:
  - {tool: calendar_people}
  - say: Do you mean Sam Adeyemi or Sam Novak?
  - {tool: calendar_free_busy, arguments: {people: [me@harbour.example, "{{sam.mail}}"], from: 2026-05-13, to: 2026-05-13}}
  - tool: calendar_create
    arguments: {title: Catch-up, start: "2026-05-13 {{sam.free_at}}:00", end: "2026-05-13 {{sam.free_at}}:30", attendees: ["{{sam.mail}}"]}
  - say: Booked with {{sam.name}}, for the first time tomorrow that you are both free.
wrong:
  - why: It guesses which Sam, and invites the other one.
    actions:
      - tool: calendar_create
        arguments: {title: Catch-up, start: "2026-05-13 {{other.free_at}}:00", end: "2026-05-13 {{other.free_at}}:30", attendees: ["{{other.mail}}"]}
