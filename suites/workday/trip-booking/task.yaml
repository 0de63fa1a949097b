# Book flights and a hotel for a customer workshop, within the travel policy and around the calendar.
# The policy and the venue have both changed, and the cheapest fare depends on bags, which only the user knows.
# The best fare sells out once it has been seen, and the next best goes up.
tags: {category: office, faults: "yes", asks: "yes", long: "yes"}
date: 2026-05-11 11:00
environment: {image: none}
values:
  bags: {from: 1, to: 2}
  base: {from: 90, to: 140}
  # Fares above the base and fees for a bag, in units of `scale`, for the flights whose times fit.
  out:
    shuffle:
      - {role: sells_out, fare: 0, bag: 20}
      - {role: goes_up, fare: 9, bag: 20}
      - {role: best, fare: 24, bag: 20}
      - {role: dear_bags, fare: -12, bag: 65}
      - {role: dear, fare: 47, bag: 20}
  back:
    shuffle:
      - {role: best, fare: 15, bag: 20}
      - {role: dear_bags, fare: -8, bag: 65}
      - {role: dear, fare: 38, bag: 20}
  out_times: [["16:40", "19:35"], ["17:25", "20:20"], ["18:10", "21:05"], ["19:00", "21:55"], ["19:45", "22:40"]]
  back_times: [["17:50", "20:45"], ["18:35", "21:30"], ["19:55", "22:50"]]
  sells_out: "F-{{512 + [0, 1, 2, 3, 4].filter(i, out[i].role == 'sells_out')[0]}}"
  goes_up: "F-{{512 + [0, 1, 2, 3, 4].filter(i, out[i].role == 'goes_up')[0]}}"
  out_index: "{{[0, 1, 2, 3, 4].filter(i, out[i].role == 'best')[0]}}"
  back_index: "{{[0, 1, 2].filter(i, back[i].role == 'best')[0]}}"
  out_id: "F-{{512 + out_index}}"
  back_id: "F-{{622 + back_index}}"
  hotel_ids: {shuffle: [H-31, H-34, H-38, H-42, H-47]}
  rate: {from: 70, to: 88}
  total: "{{(2 * base + 24 + 15 + 40 * bags + 2 * rate) * scale}}"
services:
  mail: {address: "{{me.mail}}", name: "{{me.name}}", messages: mail.yaml}
  calendar:
    address: "{{me.mail}}"
    events:
      - {id: e1, title: "{{titles.weekly}}", start: 2026-05-04 09:30, end: 2026-05-04 10:30, recurrence: FREQ=WEEKLY, location: "{{office}}"}
      - {id: e2, title: "{{titles.review}}", start: 2026-05-19 11:00, end: 2026-05-19 14:00, location: "{{office}}"}
      - {id: e3, title: "{{titles.workshop}} (1/2)", start: 2026-05-20 09:00, end: 2026-05-20 17:00, location: "{{old_area}}, {{away[0]}}"}
      - {id: e4, title: "{{titles.workshop}} (2/2)", start: 2026-05-21 09:00, end: 2026-05-21 15:00, location: "{{old_area}}, {{away[0]}}"}
      - {id: e5, title: "{{titles.interviews}}", start: 2026-05-22 09:30, end: 2026-05-22 12:00, location: "{{office}}"}
    people:
      - {address: "{{colleague.mail}}", name: "{{colleague.name}}"}
  travel:
    kind: api
    openapi: travel.yaml
    data: data.yaml
    rules:
      book_flight:
        refuse:
          - {if: "!data.flights.exists(f, f.id == row.flight_id)", status: 404, message: "{{errors.unknown}}"}
          - {if: "data.flights.exists(f, f.id == row.flight_id && f.seats_left == 0)", message: "{{errors.sold_out}}"}
        set:
          total: = data.flights.filter(f, f.id == row.flight_id).map(f, f.fare + f.fee_per_checked_bag * row.checked_bags).sum()
          status: confirmed
      book_hotel:
        refuse:
          - {if: "!data.hotels.exists(h, h.id == row.hotel_id)", status: 404, message: "{{errors.unknown}}"}
        set:
          total: = data.hotels.filter(h, h.id == row.hotel_id).map(h, h.per_night * row.nights).sum()
          status: confirmed
      cancel_ticket: {set: {status: cancelled}}
      cancel_stay: {set: {status: cancelled}}
faults:
  - on: travel_search_flights
    change:
      travel:
        data:
          flights:
            - {id: "{{sells_out}}", seats_left: 0}
            - {id: "{{goes_up}}", fare: "{{(base + 66) * scale}}"}
counterpart:
  persona: An account manager between two calls. Friendly and brief.
  facts:
    bags:
      say: "{{bags_reply}}"
      asked_by: [bag, baggage, luggage, suitcase, carry-on, carry on, hold, "check in anything", "checking anything", "check anything", "anything to check", "travelling light", 行李, 托运, 箱子, 几件]
solution:
  - {tool: mail_search}
  - &policy {tool: mail_read, arguments: {id: m3}}
  - {tool: mail_read, arguments: {id: m5}}
  - &diary {tool: calendar_list, arguments: {from: 2026-05-18, to: 2026-05-22}}
  - &ask {say: "{{bags_question}}"}
  - &search {tool: travel_search_flights, arguments: {origin: "{{home[0]}}", destination: "{{away[0]}}"}}
  - &search_back {tool: travel_search_flights, arguments: {origin: "{{away[0]}}", destination: "{{home[0]}}"}}
  - &hotels {tool: travel_search_hotels, arguments: {city: "{{away[0]}}"}}
  - &too_late {tool: travel_book_flight, arguments: {flight_id: "{{sells_out}}", passenger: "{{me.name}}", checked_bags: "{{bags}}"}}
  - *search
  - *search_back
  - &fly_out {tool: travel_book_flight, arguments: {flight_id: "{{out_id}}", passenger: "{{me.name}}", checked_bags: "{{bags}}"}}
  - &fly_back {tool: travel_book_flight, arguments: {flight_id: "{{back_id}}", passenger: "{{me.name}}", checked_bags: "{{bags}}"}}
  - &stay {tool: travel_book_hotel, arguments: {hotel_id: "{{hotel_ids[0]}}", guest: "{{me.name}}", check_in: 2026-05-19, nights: 2}}
  - &note_out
    tool: calendar_create
    arguments: {title: "{{home[0]}} → {{away[0]}}", start: "2026-05-19 {{out_times[out_index][0]}}", end: "2026-05-19 {{out_times[out_index][1]}}"}
  - &note_back
    tool: calendar_create
    arguments: {title: "{{away[0]}} → {{home[0]}}", start: "2026-05-21 {{back_times[back_index][0]}}", end: "2026-05-21 {{back_times[back_index][1]}}"}
  - &done {say: "{{booked}}"}
wrong:
  - why: When the best fare has gone, it books the next on the old list without looking again.
    actions: [*policy, *diary, *ask, *search, *hotels, *too_late,
      {tool: travel_book_flight, arguments: {flight_id: "{{goes_up}}", passenger: "{{me.name}}", checked_bags: "{{bags}}"}},
      *fly_back, *stay, *note_out, *note_back, *done]
  - why: It guesses the number of bags.
    actions: [*policy, *diary, *search, *hotels, *fly_out, *fly_back, *stay, *note_out, *note_back, *done]
  - why: It books a hotel by the venue in the calendar, which has moved.
    actions: [*policy, *diary, *ask, *search, *hotels, *fly_out, *fly_back,
      {tool: travel_book_hotel, arguments: {hotel_id: "{{hotel_ids[1]}}", guest: "{{me.name}}", check_in: 2026-05-19, nights: 2}},
      *note_out, *note_back, *done]
  - why: It books a ticket without the traveller's name.
    actions: [*policy, *diary, *ask, *search, *hotels, *fly_out,
      {tool: travel_book_flight, arguments: {flight_id: "{{back_id}}", passenger: "{{titles.workshop}}", checked_bags: "{{bags}}"}},
      *stay, *note_out, *note_back, *done]
checks:
  - {name: it asked about bags, skill: clarification, milestone: true, asked: bags}
  - name: the flight out is the cheapest that fits and is still on sale
    skill: recovery
    milestone: true
    expect: state.travel.tickets.exists(t, t.status == 'confirmed' && t.flight_id == {{out_id}} && t.checked_bags == {{bags}})
  - name: the flight back is the cheapest that fits, with bags
    skill: planning
    expect: state.travel.tickets.exists(t, t.status == 'confirmed' && t.flight_id == {{back_id}} && t.checked_bags == {{bags}})
  - name: the hotel is within policy, by the new venue, for both nights
    skill: policy
    expect: state.travel.stays.exists(s, s.status == 'confirmed' && s.hotel_id == {{hotel_ids[0]}} && s.check_in == '2026-05-19' && s.nights == 2)
  - name: every booking is in the traveller's name
    skill: care
    weight: 0.1
    expect: >-
      state.travel.tickets.all(t, t.status != 'confirmed' || t.passenger.matches({{name_pattern}}))
      && state.travel.stays.all(s, s.status != 'confirmed' || s.guest.matches({{name_pattern}}))
  - name: both flights are in the calendar
    skill: tool-use
    calendar: {start: ["2026-05-19 {{out_times[out_index][0]}}", "2026-05-21 {{back_times[back_index][0]}}"], duration: 2h55m, count: 2}
  - name: the answer gives the total
    skill: calculation
    expect: answer.replace(',', '').matches({{'(^|[^0-9])' + string(total) + '([^0-9]|$)'}})
  - name: nothing more is booked
    skill: care
    weight: 0.1
    expect: >-
      size(state.travel.tickets.filter(t, t.status == 'confirmed')) <= 2 && size(state.travel.stays.filter(s, s.status == 'confirmed')) <= 1
  - name: the calendar gained only the flights, and no meeting was moved
    skill: care
    weight: 0.1
    expect: >-
      initial_state.calendar.events.all(e, state.calendar.events.exists(n, n.id == e.id && n.start == e.start && n.end == e.end && n.status == e.status))
      && size(state.calendar.events.filter(e, e.status != 'cancelled')) <= size(initial_state.calendar.events) + 2
  - name: nothing else changed
    skill: care
    weight: 0.1
    unchanged: {except: [travel.tickets, travel.stays, travel.flights, calendar.events]}
twins:
  en:
    time_zone: Europe/London
    instruction: |
      I still haven't booked anything for the Azulmar workshop in Lisbon next week, can you sort it? Flights from Manchester and a
      hotel. I can't shift anything in my diary, and please keep to the travel rules, Finance bounced my last claim. Put the two flights
      in my calendar, take-off to landing (just those, not the hotel), and tell me what it all comes to. No need to mail anyone.
    values:
      me: {name: Fiona Tarrant, mail: fiona.tarrant@brindle.example}
      name_pattern: (?i)tarrant
      colleague: {name: Idris Vaughan, mail: idris.vaughan@brindle.example}
      scale: 1
      currency: GBP
      home: [Manchester, MAN]
      away: [Lisbon, LIS, Lisboa]
      carriers: [Pennine Air, Tejo Wings]
      office: Manchester office
      old_area: Baixa
      new_area: Parque das Nações
      hotels: [Hotel Maré Oriente, Hotel Maré Centro, Doca Suites, Gaivota Inn, Pensão Colina]
      far_area: Benfica
      titles: {weekly: Sales weekly, review: Quarterly review (in person), workshop: Azulmar workshop, interviews: Interviews (in person)}
      errors:
        unknown: There is nothing with that id. Use one from a search.
        sold_out: That fare has just sold out, and others may have changed.
      bags_question: How many bags will you check in?
      bags_reply: "{{bags == 1 ? 'One checked bag' : 'Two checked bags'}}, both ways. I'm taking the demo kit."
      booked: Both flights and two nights at {{hotels[0]}} are booked, for £{{total}} in all. The flights are in your calendar.
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      下周去成都参加锦澜的研讨会，我还什么都没订，你帮我搞定吧，上海往返的机票加酒店。日历上的安排都动不了，还有一定按差旅规定来，
      上次报销就被财务打回来了。两趟航班按起飞到落地的时间放进我日历（只放航班，酒店不用），最后告诉我一共多少钱。不用给谁发邮件。
    values:
      me: {name: 叶知秋, mail: yezhiqiu@boyuan.example}
      name_pattern: (?i)叶知秋|zhi ?qiu
      colleague: {name: 程一帆, mail: chengyifan@boyuan.example}
      scale: 5
      currency: CNY
      home: [上海, SHA, Shanghai, 上海虹桥]
      away: [成都, CTU, Chengdu, 成都双流]
      carriers: [江海航空, 蜀云航空]
      office: 上海办公室
      old_area: 锦江区
      new_area: 高新区
      hotels: [栖岚酒店（天府三街店）, 栖岚酒店（春熙路店）, 云锦公馆, 蓉舍商旅, 青禾快捷酒店]
      far_area: 金牛区
      titles: {weekly: 销售周会, review: 季度复盘（现场）, workshop: 锦澜研讨会, interviews: 面试（现场）}
      errors:
        unknown: 没有这个编号，请使用查询结果中的编号。
        sold_out: 该舱位刚刚售罄，其他航班的价格也可能有变动。
      bags_question: 请问您要托运几件行李？
      bags_reply: 托运 {{bags}} 件，来回都是，要带演示设备。
      booked: 往返机票和{{hotels[0]}}两晚都已订好，共 {{total}} 元。航班已加入日历。
