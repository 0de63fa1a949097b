- from: "Irene Kowal <payroll@{{domain}}>"
  date: 2026-10-02 11:05
  seen: true
  subject: September hours
  body: All checked and paid, thanks.
- from: "it@{{domain}}"
  date: 2026-10-26 16:30
  subject: Old addresses close on Friday
  body: The developers are now on our own mail. Addresses at {{old_domain}} stop on 30 October; the new ones are in the contacts.
- from: "Irene Kowal <payroll@{{domain}}>"
  date: 2026-11-02 17:42
  subject: October hours look wrong
  body: |
    The report gives Grace Obi far too much. She did two shifts, which by hand come to {{2 * (30 - start) - 1}} hours after breaks.
    The day staff that I checked are fine. Could it be the new nights column?
