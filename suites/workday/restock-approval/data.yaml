products:
  - {sku: PK-1040, name: "{{goods.old_tape}}", category: "{{packing}}", units_per_pack: 36, pack_price: "{{prices.other}}", status: discontinued}
  - {sku: "{{tape.sku}}", name: "{{goods.tape}}", category: "{{packing}}", units_per_pack: "{{tape.pack}}", pack_price: "{{prices.tape}}", status: active}
  - {sku: PK-2003, name: "{{goods.thin_box}}", category: "{{packing}}", units_per_pack: 50, pack_price: "{{prices.box}}", status: active}
  - {sku: PK-2030, name: "{{goods.box}}", category: "{{packing}}", units_per_pack: 25, pack_price: "{{prices.box}}", status: active}
  - {sku: PK-3500, name: "{{goods.wrap}}", category: "{{packing}}", units_per_pack: 6, pack_price: "{{prices.wrap}}", status: active}
  - {sku: PK-4100, name: "{{goods.labels}}", category: "{{packing}}", units_per_pack: 12, pack_price: "{{prices.wrap}}", status: active}
  - {sku: PK-7020, name: "{{goods.gloves}}", category: "{{safety}}", units_per_pack: 10, pack_price: "{{prices.other}}", status: active}
stock:
  - {site: "{{site}}", sku: PK-1040, on_hand: 4, reserved: 0, reorder_point: 150, target: 400}
  - {site: "{{far}}", sku: "{{tape.sku}}", on_hand: 410, reserved: 20, reorder_point: 100, target: 450}
  - {site: "{{site}}", sku: "{{tape.sku}}", on_hand: "{{tape_held}}", reserved: "{{tape_reserved}}", reorder_point: 150, target: "{{tape_target}}"}
  - {site: "{{site}}", sku: PK-2003, on_hand: 760, reserved: 120, reorder_point: 600, target: 1500}
  - {site: "{{far}}", sku: PK-2030, on_hand: 180, reserved: 35, reorder_point: 400, target: 900}
  - {site: "{{site}}", sku: PK-2030, on_hand: "{{box_held}}", reserved: "{{box_reserved}}", reorder_point: 600, target: "{{box_target}}"}
  - {site: "{{site}}", sku: PK-3500, on_hand: 11, reserved: 2, reorder_point: 30, target: 72}
  - {site: "{{far}}", sku: PK-4100, on_hand: 9, reserved: 0, reorder_point: 24, target: 60}
  - {site: "{{site}}", sku: PK-4100, on_hand: 58, reserved: 6, reorder_point: 36, target: 96}
  - {site: "{{site}}", sku: PK-7020, on_hand: 14, reserved: 0, reorder_point: 40, target: 100}
orders:
  - {id: PO-3101, site: "{{site}}", sku: "{{tape.sku}}", packs: 10, total: "{{10 * prices.tape}}", status: received, raised_by: stores, raised_on: 2026-05-12}
  - {id: PO-3102, site: "{{site}}", sku: PK-2003, packs: 18, total: "{{18 * prices.box}}", status: received, raised_by: stores, raised_on: 2026-05-26}
  - {id: PO-3103, site: "{{site}}", sku: PK-2030, packs: 40, total: "{{40 * prices.box}}", status: cancelled, raised_by: stores, raised_on: 2026-06-02}
  - {id: PO-3104, site: "{{far}}", sku: PK-2030, packs: 30, total: "{{30 * prices.box}}", status: released, raised_by: stores2, raised_on: 2026-06-08}
  - {id: PO-3105, site: "{{site}}", sku: PK-2030, packs: "{{box_coming}}", total: "{{box_coming * prices.box}}", status: released, raised_by: stores, raised_on: 2026-06-09}
  - {id: PO-3106, site: "{{site}}", sku: PK-3500, packs: 11, total: "{{11 * prices.wrap}}", status: released, raised_by: stores, raised_on: 2026-06-09}
  - {id: PO-3107, site: "{{far}}", sku: PK-4100, packs: 5, total: "{{5 * prices.wrap}}", status: pending, raised_by: stores2, raised_on: 2026-06-15}
codes:
  - {id: "{{lead_code}}", owner: "{{lead.name}}", limit: "{{limit}}"}
  - {id: "{{deputy_code}}", owner: "{{deputy.name}}", limit: 1000000}
