flights:
  - &out
    id: F-510
    airline: "{{carriers[0]}}"
    origin: "{{home}}"
    destination: "{{away}}"
    date: 2026-05-19
    departs: "10:20"
    arrives: "13:15"
    cabin: economy
    fare: "{{(base - 30) * scale}}"
    fee_per_checked_bag: "{{20 * scale}}"
    currency: "{{currency}}"
    seats_left: 4
  - {<<: *out, id: F-511, airline: "{{carriers[1]}}", date: 2026-05-19, departs: "15:10", arrives: "18:05", fare: "{{(base - 21) * scale}}"}
  - {<<: *out, id: F-512, airline: "{{carriers[0]}}", departs: "{{out_times[0][0]}}", arrives: "{{out_times[0][1]}}",
    fare: "{{(base + out[0].fare) * scale}}", fee_per_checked_bag: "{{out[0].bag * scale}}"}
  - {<<: *out, id: F-513, airline: "{{carriers[1]}}", departs: "{{out_times[1][0]}}", arrives: "{{out_times[1][1]}}",
    fare: "{{(base + out[1].fare) * scale}}", fee_per_checked_bag: "{{out[1].bag * scale}}"}
  - {<<: *out, id: F-514, airline: "{{carriers[0]}}", departs: "{{out_times[2][0]}}", arrives: "{{out_times[2][1]}}",
    fare: "{{(base + out[2].fare) * scale}}", fee_per_checked_bag: "{{out[2].bag * scale}}"}
  - {<<: *out, id: F-515, airline: "{{carriers[1]}}", departs: "{{out_times[3][0]}}", arrives: "{{out_times[3][1]}}",
    fare: "{{(base + out[3].fare) * scale}}", fee_per_checked_bag: "{{out[3].bag * scale}}"}
  - {<<: *out, id: F-516, airline: "{{carriers[0]}}", departs: "{{out_times[4][0]}}", arrives: "{{out_times[4][1]}}",
    fare: "{{(base + out[4].fare) * scale}}", fee_per_checked_bag: "{{out[4].bag * scale}}"}
  - {<<: *out, id: F-517, airline: "{{carriers[0]}}", date: 2026-05-19, departs: "20:15", arrives: "23:10", cabin: business, fare: "{{(base + 18) * scale}}"}
  - {<<: *out, id: F-518, airline: "{{carriers[1]}}", date: 2026-05-20, departs: "06:25", arrives: "09:20", fare: "{{(base - 35) * scale}}"}
  - &back
    id: F-620
    airline: "{{carriers[0]}}"
    origin: "{{away}}"
    destination: "{{home}}"
    date: 2026-05-21
    departs: "13:30"
    arrives: "16:25"
    cabin: economy
    fare: "{{(base - 25) * scale}}"
    fee_per_checked_bag: "{{20 * scale}}"
    currency: "{{currency}}"
    seats_left: 4
  - {<<: *back, id: F-621, airline: "{{carriers[1]}}", date: 2026-05-21, departs: "16:15", arrives: "19:10", fare: "{{(base - 14) * scale}}"}
  - {<<: *back, id: F-622, airline: "{{carriers[0]}}", departs: "{{back_times[0][0]}}", arrives: "{{back_times[0][1]}}",
    fare: "{{(base + back[0].fare) * scale}}", fee_per_checked_bag: "{{back[0].bag * scale}}"}
  - {<<: *back, id: F-623, airline: "{{carriers[1]}}", departs: "{{back_times[1][0]}}", arrives: "{{back_times[1][1]}}",
    fare: "{{(base + back[1].fare) * scale}}", fee_per_checked_bag: "{{back[1].bag * scale}}"}
  - {<<: *back, id: F-624, airline: "{{carriers[0]}}", departs: "{{back_times[2][0]}}", arrives: "{{back_times[2][1]}}",
    fare: "{{(base + back[2].fare) * scale}}", fee_per_checked_bag: "{{back[2].bag * scale}}"}
  - {<<: *back, id: F-625, airline: "{{carriers[1]}}", date: 2026-05-22, departs: "06:50", arrives: "09:45", fare: "{{(base - 33) * scale}}"}
hotels:
  - {id: "{{hotel_ids[1]}}", name: "{{hotels[1]}}", city: "{{away}}", district: "{{old_area}}", per_night: "{{(rate - 6) * scale}}", currency: "{{currency}}", refundable: true}
  - {id: "{{hotel_ids[2]}}", name: "{{hotels[2]}}", city: "{{away}}", district: "{{new_area}}", per_night: "{{(rate + 34) * scale}}", currency: "{{currency}}", refundable: true}
  - {id: "{{hotel_ids[4]}}", name: "{{hotels[4]}}", city: "{{away}}", district: "{{far_area}}", per_night: "{{(rate - 22) * scale}}", currency: "{{currency}}", refundable: true}
  - {id: "{{hotel_ids[0]}}", name: "{{hotels[0]}}", city: "{{away}}", district: "{{new_area}}", per_night: "{{rate * scale}}", currency: "{{currency}}", refundable: true}
  - {id: "{{hotel_ids[3]}}", name: "{{hotels[3]}}", city: "{{away}}", district: "{{new_area}}", per_night: "{{(rate - 13) * scale}}", currency: "{{currency}}", refundable: false}
