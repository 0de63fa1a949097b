- from: "{{vendor}} <no-reply@{{vendor_domain}}>"
  date: 2026-01-19 10:02
  seen: true
  subject: Welcome to the {{vendor}} portal
  body: |
    Your account is ready at http://{{host}}
    Username: {{user}}
    Password: maple-door-2026
- from: "{{clerk.name}} <{{clerk.mail}}>"
  date: 2026-04-08 11:30
  seen: true
  subject: Q1 phone bills
  body: Got them, thanks. Just send them straight to me each quarter.
- from: "{{it.name}} <{{it.mail}}>"
  date: 2026-08-11 16:45
  seen: true
  subject: "{{vendor}} login"
  body: |
    I had to reset our shared portal password when the temp left. It's now {{password}}
    The username is the same ({{user}}), at http://{{host}}
- from: "{{vendor}} <offers@{{vendor_domain}}>"
  date: 2026-09-14 08:00
  subject: Go faster this autumn
  body: Upgrade to 1 Gbit/s before December and the installation is free.
- from: Inkwell Office Supplies <billing@inkwell.example>
  date: 2026-09-30 13:12
  subject: Your September invoice
  body: Paid by direct debit. There is nothing that you need to do.
- from: "{{clerk.name}} <{{clerk.mail}}>"
  date: 2026-10-12 09:18
  subject: "Q3 close: {{vendor}} invoices missing"
  body: |
    We have no {{vendor}} invoices for {{sites.ours}} for July, August and September (the months of service, I mean).
    {{sites.other}} have sent their own. Please attach the files as they come from the portal, all in one mail, only
    what we should actually book, and put the total in the mail so that I can check it against the bank.
    Send them to {{payables}} from now on, and not to me.
- from: "{{it.name}} <{{it.mail}}>"
  date: 2026-10-13 12:04
  subject: Guest wifi
  body: This month's guest password is autumn-visitor.
