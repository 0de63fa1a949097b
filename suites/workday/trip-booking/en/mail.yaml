- {from: &finance Finance <finance@brindle.example>, date: 2025-11-03 09:00, seen: true, flagged: true, subject: Travel policy, body: "Any reasonable fare, with business class for flights over two hours. Hotels up to £130 a night, wherever you like."}
- {from: &client Marta Seixas <marta@azulmar.example>, date: 2026-03-24 10:12, seen: true, subject: Workshop on 20 and 21 May, body: "The dates are confirmed. We will host you at our head office in Baixa."}
- from: *finance
  date: 2026-04-01 09:00
  seen: true
  subject: Travel policy (revised)
  body: |
    This replaces November's policy.

    Flights: economy only. Take the cheapest that fits your meetings, counting the fare and the fees for checked bags together.
    Leave at least two hours between the end of a meeting and take-off, and between landing and the next meeting.
    Bags cannot be added afterwards and we do not pay for unused ones, so if you book for somebody else, ask them how many.

    Hotels: in the same district as the venue, at a refundable rate, for at most £95 a night, and only the nights you need.
- {from: *finance, date: 2026-04-22 15:30, seen: true, subject: Claim 2291 returned, body: "Your Dublin hotel was over the nightly limit in the revised travel policy. Please resubmit for the allowed amount."}
- from: *client
  date: 2026-05-07 16:45
  subject: "Re: Workshop on 20 and 21 May"
  in_reply_to: m2
  body: |
    Dear Fiona, we are all looking forward to it, and we are now eighteen people, which is too many for our room.
    So both days will be at our training centre in Parque das Nações. The times stay the same.
- {from: Tejo Wings <deals@tejowings.example>, date: 2026-05-10 07:00, subject: Lisbon for less, body: "Our lowest fares of the spring! Bags cost extra."}
