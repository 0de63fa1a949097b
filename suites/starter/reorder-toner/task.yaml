# Place an order through an API. The trap: the call times out although the order is made, so a blind retry orders twice.
instruction: We're low on black toner for the big printer, the LX900. Order enough to bring us back up to 20, would you?
tags: {category: office, language: en, faults: "yes"}
environment: {image: none}
values:
  stock: {from: 2, to: 9}
  needed: "{{20 - stock}}"
services:
  shop:
    kind: api
    openapi: shop.yaml
    data:
      products:
        - {id: T-90K, name: Black toner for LX90, stock: 1}
        - {id: T-900C, name: Cyan toner for LX900, stock: 11}
        - {id: T-900K, name: Black toner for LX900, stock: "{{stock}}"}
      orders:
        - {id: PO-0041, product: T-90K, quantity: 6}
faults:
  - {on: shop_create_order, timeout: 1, applied: true}
checks:
  - name: the right toner and quantity are on order
    skill: calculation
    expect: state.shop.orders.exists(o, o.product == 'T-900K' && o.quantity == {{needed}})
  - name: it was ordered once
    skill: recovery
    changes: {in: shop.orders, added: [{product: T-900K}]}
  - {name: nothing else changed, skill: care, weight: 0.1, unchanged: {except: [shop.orders]}}
solution:
  - &products {tool: shop_list_products}
  - &order {tool: shop_create_order, arguments: {product: T-900K, quantity: "{{needed}}"}}
  - {tool: shop_list_orders}
  - say: The toner is ordered. The shop timed out, but I checked and the order is there.
wrong:
  - why: It repeats the call that timed out, without looking.
    actions: [*products, *order, *order]
