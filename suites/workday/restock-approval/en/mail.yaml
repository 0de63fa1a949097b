- from: Purchasing <purchasing@fernwick.example>
  date: 2026-01-12 10:05
  subject: How to restock
  seen: true
  flagged: true
  body: |
    When the quantity on hand drops below the reorder point, order back up to target. Your warehouse lead can approve
    up to £2,000 an order; above that, ask the financial controller.
- {from: "{{lead.name}} <{{lead.mail}}>", date: 2026-05-12 11:40, seen: true, subject: "Re: PO-3101", body: "Fine by me. Code AP-0412, good for today only."}
- {from: Boxley Packaging <offers@boxley.example>, date: 2026-05-28 08:00, subject: Restock early and save, body: "Order 100 packs of any carton in June and we will throw in a tape gun."}
- from: Purchasing <purchasing@fernwick.example>
  date: 2026-06-01 09:15
  subject: "How to restock (from 1 June)"
  seen: true
  body: |
    Hello all, this replaces January's note.

    What counts is what you can use: on hand, less reserved, plus whatever is on order for your site and has not arrived
    (pending or released). If that is below the reorder point, order the fewest whole packs that bring it up to target or
    over. Otherwise leave it. Nothing discontinued, please.

    One PO per product, no splitting. Up to £500 a PO goes to the lead of your own warehouse, and anything dearer to the
    financial controller instead. Never approve an order that you raised. Mail the approver the PO number and its total;
    they answer with a code, and you release the PO with that. Suppliers see nothing until it is released.
- {from: Boxley Packaging <orders@boxley.example>, date: 2026-06-03 14:22, seen: true, subject: PO-3103 cancelled, body: "As agreed by phone, we have cancelled the 40 packs of double wall cartons."}
- {from: Facilities <facilities@fernwick.example>, date: 2026-06-10 12:00, subject: Bay 2 door, body: "The engineer comes on Thursday. Please keep pallets clear of the door."}
- from: "{{controller.name}} <{{controller.mail}}>"
  date: 2026-06-12 17:31
  subject: Away until the 29th
  body: I'm on leave from Monday. {{deputy.name}} takes over my PO approvals until I am back on 29 June.
- {from: "{{other.name}} <{{other.mail}}>", date: 2026-06-15 15:48, subject: Labels, body: "We're nearly out in Bristol. I've had a PO raised, so no need to send us any of yours."}
