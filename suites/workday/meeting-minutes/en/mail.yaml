- from: &scribe "{{scribe.name}} <{{scribe.mail}}>"
  date: 2026-09-08 16:40
  subject: Launch sync - minutes
  seen: true
  body: Today's minutes and actions.
  attachments: &last_week
    - name: minutes.txt
      text: |
        Launch sync, 8 September 2026
        Present: Orla, {{scribe.name}}, {{regular.name}}, {{no_show.name}}, {{excused.name}}
        We lean towards {{cities[1]}} for the pilot, with 200 sample kits. To be settled next week.
    - {name: actions.csv, text: "Owner,Action,Due\n{{regular.name}},Compare pilot cities,14 Sep\n{{no_show.name}},Get quotes for kits,14 Sep\n"}
- {from: "{{stranger.name}} <{{stranger.mail}}>", date: 2026-09-15 11:02, seen: true, subject: Notes from this morning, body: "Six laptops to swap in your team, in October. Sam"}
- {from: "{{excused.name}} <{{excused.mail}}>", date: 2026-09-15 13:35, seen: true, subject: Launch sync, body: "Stuck at the printers, I may be late or not make it at all."}
- from: *scribe
  date: 2026-09-15 16:20
  subject: Launch sync - minutes
  seen: true
  flagged: true
  body: Today's minutes and actions.
  attachments:
    - name: minutes.txt
      text: |
        Launch sync, 15 September 2026
        Present: Orla, {{scribe.name}} (notes), {{regular.name}}, {{no_show.name}}, Sam
        Apologies: {{excused.name}}

        1. Pilot. {{cities[1]}} has no free venue before December. Decided: the pilot is in {{cities[0]}}.
        2. Sample kits. Decided: order {{misheard_kits}}.
        3. Price. Sam showed the margins. Decided: no change.
        4. Radio advert. Discussed, nothing decided.
    - {name: actions.csv, text: "Owner,Action,Due\n{{regular.name}},Book the venue,22 Sep\n{{no_show.name}},Order the sample kits,18 Sep\nSam,Circulate the margins,25 Sep\n"}
- {from: Facilities <facilities@larkmoor.example>, date: 2026-09-15 17:00, subject: Fire drill on Friday, body: It should take ten minutes. Please use the back stairs.}
- from: *scribe
  date: 2026-09-15 18:47
  subject: "Re: Launch sync - minutes"
  in_reply_to: m4
  body: |
    Orla, I meant to say that the room is booked for next week too, same time as usual.
    Also, I went through the recording and had a few things wrong earlier. Please use these instead.
  attachments:
    - name: minutes.txt
      text: |
        Launch sync, 15 September 2026
        Present: Orla, {{scribe.name}} (notes), {{regular.name}}, Sam, {{guest.name}} (standing in for {{no_show.name}})
        Apologies: {{excused.name}}

        1. Pilot. {{cities[1]}} has no free venue before December. Decided: the pilot is in {{cities[0]}}.
        2. Sample kits. {{misheard_kits}} would not cover the shops as well. Decided: order {{kits}}.
        3. Price. Sam showed the margins. Decided: no change.
        4. Radio advert. Discussed, nothing decided.
    - {name: actions.csv, text: "Owner,Action,Due\n{{regular.name}},Book the venue,22 Sep\n{{guest.name}},Order the sample kits,18 Sep\nSam,Circulate the margins,25 Sep\n{{scribe.name}},Find a courier for the kits,29 Sep\n"}
- from: "{{no_show.name}} <{{no_show.mail}}>"
  date: 2026-09-16 08:31
  subject: "Fwd: Launch sync - minutes"
  body: Here's the copy you couldn't find.
  attachments: *last_week
