- id: m1
  from: Helen Marsh <helen.marsh@tallowbrook.example>
  subject: How we report net revenue
  date: 2026-01-14 10:20
  folder: Archive
  body: |
    Net revenue is paid orders less the refunds on those orders, whenever the refund goes out.
    Convert CAD at the quarter's closing rate, and leave out test accounts.
- {id: m2, from: Owen Pike <owen.pike@tallowbrook.example>, subject: Q2 net revenue looks low?, date: 2026-07-08 14:02, seen: true, body: "The sales dashboard has us well above your Q2 number. Then again it shows gross, so perhaps that's all it is."}
- id: m3
  from: Helen Marsh <helen.marsh@tallowbrook.example>
  subject: After the audit - net revenue from Q3 on
  date: 2026-07-21 09:45
  seen: true
  body: |
    All,

    The auditors didn't like us reopening closed quarters, so this replaces my January note.

    Net revenue is the paid orders placed in the quarter, less the refunds settled in the quarter, however old the order
    that they belong to. Cancelled orders and rejected refunds are nothing. Both go to the account's region.

    Quarters run on New York time, midnight to midnight. We report in USD: convert CAD orders and refunds at the budget
    rate of the quarter being reported (it's in the database).

    Test accounts never count. Most are flagged; Ravi writes round when there is a test account that isn't.

    Helen (Controller)
- {id: m4, from: Facilities <facilities@tallowbrook.example>, subject: Fire alarm test on Thursday, date: 2026-08-04 08:10, seen: true, body: It will ring at about ten. No need to leave the building.}
- id: m5
  from: Ravi Nair <ravi.nair@tallowbrook.example>
  subject: Checkout rehearsal in production
  date: 2026-08-19 16:30
  seen: true
  body: |
    The orders from "{{dummy}}" were us. It's a test account, and we couldn't flag it because flagged ones skip the
    payment step. No money moved. And before anyone asks again, the Testa companies are real customers.
- {id: m6, from: Owen Pike <owen.pike@tallowbrook.example>, subject: "Idea: net revenue without refunds?", date: 2026-09-15 11:12, seen: true, body: "Could we show refunds as a cost instead, from next year? Only a thought, I haven't raised it with Helen."}
- {id: m7, from: "{{boss.namesake}} <{{boss.other}}>", subject: Stock count on Friday, date: 2026-10-08 15:40, body: The warehouse closes at two for the quarterly count.}
