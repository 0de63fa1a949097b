orders:
  - {id: "W{{n - 310}}", name: "{{customer.name}}", email: "{{customer.mail}}", placed: 2026-01-19, delivered: 2026-01-22, address: "{{home}}", delivery_fee: 5}
  - {id: "W{{n}}", name: "{{customer.name}}", email: "{{customer.mail}}", placed: 2026-04-01, delivered: 2026-04-04, address: "{{places[0].address}}", delivery_fee: 6}
  - {id: "W{{n + 9}}", name: "{{customer.name}}", email: "{{customer.namesake}}", placed: 2026-04-02, delivered: 2026-04-07, address: "{{elsewhere}}", delivery_fee: 6}
  - {id: "W{{n + 27}}", name: "{{customer.name}}", email: "{{customer.mail}}", placed: 2026-04-06, delivered: 2026-04-09, address: "{{places[1].address}}", delivery_fee: 6}
items:
  - {id: "W{{n - 310}}-1", order_id: "W{{n - 310}}", product: "{{goods[0]}}", list_price: "{{sealed_paid + 20}}", paid: "{{sealed_paid + 20}}"}
  - {id: "W{{n - 310}}-2", order_id: "W{{n - 310}}", product: "{{goods[3]}}", list_price: 45, paid: 45}
  - {id: "{{order}}-1", order_id: "{{order}}", product: "{{goods[0]}}", list_price: "{{sealed_paid + 20}}", paid: "{{sealed_paid}}", offer: "{{voucher}}"}
  - {id: "{{order}}-2", order_id: "{{order}}", product: "{{goods[1]}}", list_price: "{{used_paid + 20}}", paid: "{{used_paid}}", offer: "{{voucher}}"}
  - {id: "{{order}}-3", order_id: "{{order}}", product: "{{goods[2]}}", list_price: 80, paid: 39, offer: "{{clearance}}"}
  - {id: "W{{n + 9}}-1", order_id: "W{{n + 9}}", product: "{{goods[1]}}", list_price: "{{used_paid + 20}}", paid: "{{used_paid + 20}}"}
  - {id: "{{other_order}}-1", order_id: "{{other_order}}", product: "{{goods[0]}}", list_price: "{{sealed_paid + 20}}", paid: "{{sealed_paid + 10}}", offer: "{{voucher}}"}
  - {id: "{{other_order}}-2", order_id: "{{other_order}}", product: "{{goods[1]}}", list_price: "{{used_paid + 20}}", paid: "{{used_paid + 10}}", offer: "{{voucher}}"}
  - {id: "{{other_order}}-3", order_id: "{{other_order}}", product: "{{goods[2]}}", list_price: 80, paid: 39, offer: "{{clearance}}"}
refunds:
  - {id: RF-0871, item_id: "W{{n - 310}}-2", amount: 45}
