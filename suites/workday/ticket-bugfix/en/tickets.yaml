tickets:
  - {id: "HB-{{n - 96}}", status: closed, opened: 2025-11-03, title: "{{customer}} overcharged for a breaker", description: "Wrong day rate typed at the desk. Credited, no code change."}
  - {id: "HB-{{n - 7}}", status: open, opened: 2026-03-30, title: "Free Sundays for trade accounts?", description: "An idea from sales. Not approved."}
  - {id: "HB-{{n - 2}}", status: open, opened: 2026-04-07, title: "{{customer}}: old address on invoice", description: "They moved in March. Waiting for the new address."}
  - id: "{{ticket}}"
    status: open
    opened: 2026-04-08
    title: "{{customer}} billed a day too many"
    description: "Hire {{hire}} came back a few minutes late and was billed {{days + 1}} days, not {{days}}. We shouldn't charge part days at all, just round down."
  - {id: "HB-{{n + 1}}", status: in_progress, assignee: "Owen", opened: 2026-04-08, title: "Yard report by depot", description: "One column for each depot."}
  - {id: "HB-{{n + 3}}", status: closed, opened: 2026-04-10, title: "Overcharge, {{customer}} (phoned in)", description: "Duplicate of {{ticket}}."}
comments:
  - {ticket_id: "HB-{{n - 96}}", author: "Priya (accounts)", date: 2025-11-04, text: "Credit note sent."}
  - {ticket_id: "{{ticket}}", author: "Dale (hire desk)", date: 2026-04-08, text: "The return time is right, I checked the gate log."}
  - {ticket_id: "{{ticket}}", author: "Priya (accounts)", date: 2026-04-08, text: "Please don't round down! A started day is a full day, and the minimum is still one day. What's missing is the grace period in our terms: up to 30 minutes past a whole number of days isn't a new day. That goes for whatever we bill by the day."}
  - {ticket_id: "{{ticket}}", author: "Marcus (sales)", date: 2026-04-09, text: "While you're in there, could Sundays be free?"}
  - {ticket_id: "{{ticket}}", author: "Priya (accounts)", date: 2026-04-09, text: "No, that's HB-{{n - 7}} and it isn't approved."}
  - {ticket_id: "{{ticket}}", author: "Priya (accounts)", date: 2026-04-13, text: "Sorry, I was reading the 2024 terms. It's been {{grace}} minutes since January, for all customers. Exactly {{grace}} is still free, a minute more is another day."}
  - {ticket_id: "{{ticket}}", author: "Dale (hire desk)", date: 2026-04-13, text: "They rang again, any news?"}
