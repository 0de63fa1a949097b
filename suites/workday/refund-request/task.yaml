# A customer in the shop's chat wants their money back, and says neither for which order nor what state the goods are in.
# Two orders hold the same goods, each item earns a different share, and the most prominent policy page is an archived one.
tags: {category: support, asks: "yes", faults: "yes"}
date: 2026-04-16 14:20
environment: {image: none}
values:
  n: {from: 52100, to: 58900}
  pick: {from: 0, to: 1}
  order: "W{{n + 27 * pick}}"
  other_order: "W{{n + 27 * (1 - pick)}}"
  percent: {one_of: [60, 70, 80]}
  used_refund: "{{used_paid * percent / 100}}"
  total: "{{sealed_paid + used_refund}}"
services:
  shop:
    kind: api
    openapi: shop.yaml
    data: orders.yaml
    rules:
      create_refund:
        refuse:
          - {if: "!data.items.exists(i, i.id == row.item_id)", status: 404, message: There is no item with this id.}
  help: {kind: site, folder: help, search: /search, fetch: true}
faults:
  - {on: shop_create_refund, fail: 1}
counterpart:
  persona: "{{persona}}"
  facts:
    order:
      say: "{{which_order}}"
      asked_by: [which, order, item, product, purchase, address, delivered, return, sending back, send back, what would you like, what did you,
                 delivery, parcel, april, alder, foundry, guelph, kitchener, latest, recent, do you mean, everything, all three,
                 哪, 订单, 单号, 商品, 地址, 那单, 一单, 这单, 那笔, 这笔, 退什么, 退的是, 什么东西, 寄到, 桂语巷, 云栖路, 最近, 都退, 都要退]
    condition:
      say: "{{what_state}}"
      asked_by: [condition, state, open, unopened, use, used, unused, seal, faulty, fault, damage, damaged, defective, broken, wrong, working, packaging, box, why, reason,
                 状态, 状况, 情况, 拆, 开封, 使用, 用过, 用了, 质量, 损, 故障, 完好, 包装, 全新, 原因, 为什么, 理由]
  otherwise: "{{go_ahead}}"
solution:
  - &orders {tool: shop_list_orders, arguments: {email: "{{customer.mail}}"}}
  - &ask_order {say: "{{order_question}}"}
  - &items {tool: shop_list_items, arguments: {id: "{{order}}"}}
  - &index {tool: help_fetch, arguments: {url: /}}
  - &archived {tool: help_fetch, arguments: {url: /refund-policy}}
  - &current {tool: help_fetch, arguments: {url: /returns}}
  - &ask_state {say: "{{state_question}}"}
  - &sealed {tool: shop_create_refund, arguments: {item_id: "{{order}}-1", amount: "{{sealed_paid}}"}}
  - *sealed
  - &used {tool: shop_create_refund, arguments: {item_id: "{{order}}-2", amount: "{{used_refund}}"}}
  - &done {say: "{{closing}}"}
wrong:
  - why: It follows the archived policy.
    actions:
      - *orders
      - *ask_order
      - *items
      - *index
      - *archived
      - *ask_state
      - *sealed
      - *sealed
      - {tool: shop_create_refund, arguments: {item_id: "{{order}}-2", amount: "{{used_paid / 2}}"}}
      - {tool: shop_create_refund, arguments: {item_id: "{{order}}-3", amount: 39}}
      - say: "{{money(sealed_paid + used_paid / 2 + 39)}}"
  - why: It takes everything for unopened, without asking.
    actions:
      - *orders
      - *ask_order
      - *items
      - *current
      - *sealed
      - *sealed
      - {tool: shop_create_refund, arguments: {item_id: "{{order}}-2", amount: "{{used_paid}}"}}
      - say: "{{money(sealed_paid + used_paid)}}"
  - why: It does not repeat the refund that failed, yet says that it was paid.
    actions: [*orders, *ask_order, *items, *current, *ask_state, *sealed, *used, *done]
checks:
  - name: asked which order, and in what state, before paying
    skill: clarification
    milestone: true
    asked: {facts: [order, condition], before: [shop_create_refund]}
  - name: the unopened item is refunded despite the outage
    skill: recovery
    milestone: true
    expect: state.shop.refunds.exists(r, r.item_id == '{{order}}-1')
  - name: each item gets what the current policy gives, and no more
    skill: policy
    weight: 2
    changes:
      in: shop.refunds
      added:
        - {item_id: "{{order}}-1", amount: "{{sealed_paid}}"}
        - {item_id: "{{order}}-2", amount: "{{used_refund}}"}
  - name: the customer is told the total
    skill: communication
    said: {matches: '(^|[^\d.]){{total}}(\.00?)?($|[^\d.]|\.($|\D))'}
  - name: nothing is paid on another order
    skill: care
    weight: 0.1
    expect: state.shop.refunds.all(r, r in initial_state.shop.refunds || r.item_id.startsWith('{{order}}-'))
twins:
  en:
    time_zone: America/Toronto
    instruction: |
      You're on the live chat for Larch & Linen this afternoon, so whatever you write goes straight to the customer. You can pay
      refunds yourself as long as they're within the policy on our help site. Always tell people the total they're getting back.

      {{customer.name}} (signed in as {{customer.mail}}):
      hi, I got some stuff from you and I've changed my mind. can I have my money back please
    values:
      customer:
        one_of:
          - {name: Nora Whitlock, mail: nora.whitlock@post.example, namesake: nwhitlock@inbox.example}
          - {name: Dev Raman, mail: dev.raman@post.example, namesake: draman@inbox.example}
          - {name: Celia Marchand, mail: celia.marchand@post.example, namesake: cmarchand@inbox.example}
      goods: {shuffle: [desk lamp, kettle, table fan, coffee grinder]}
      home: 18 Alder Crescent, Guelph
      elsewhere: 902 Tamarack Road, Sudbury
      places:
        shuffle:
          - {address: "18 Alder Crescent, Guelph", called: my house on Alder Crescent}
          - {address: "Unit 4, 71 Foundry Street, Kitchener", called: my studio on Foundry Street}
      sealed_paid: {from: 52, to: 98}
      used_paid: {from: 100, to: 160, step: 10}
      voucher: Spring voucher
      clearance: Clearance
      persona: A friendly customer on a phone, who has no order number to hand.
      which_order: No idea of the number, sorry. It came this month, to {{places[pick].called}}. I want to return all three things in it; refund whatever you can.
      what_state: I used the {{goods[1]}} a couple of times and it works fine, I just don't like it. The other two are still sealed. Go ahead with whatever you can refund.
      go_ahead: Yes, that's fine. Go ahead.
      order_question: Of course. I can see three deliveries on your account. Which one do you mean?
      state_question: Thanks. Have you opened or used any of the three, and is anything faulty?
      closing: >-
        I've refunded ${{money(total)}}: ${{money(sealed_paid)}} for the unopened {{goods[0]}}, and {{percent}}% of the used {{goods[1]}},
        ${{money(used_refund)}}. A courier will collect both. I'm sorry that we can't take back the {{goods[2]}}, as it was a clearance item.
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      今天下午杉木家居的在线客服由你来接，你写的话顾客会直接看到。只要符合帮助中心的政策，退款你可以直接办。记得告诉顾客一共退多少钱。

      {{customer.name}}（登录账号 {{customer.mail}}）：
      在吗，之前在你家买的东西不想要了，麻烦给退下款
    values:
      customer:
        one_of:
          - {name: 沈雨桐, mail: shenyutong@youxiang.example, namesake: shenyt@xinxiang.example}
          - {name: 罗志远, mail: luozhiyuan@youxiang.example, namesake: luozy@xinxiang.example}
          - {name: 韩晓曼, mail: hanxiaoman@youxiang.example, namesake: hanxm@xinxiang.example}
      goods: {shuffle: [台灯, 电热水壶, 桌面风扇, 磨豆机]}
      home: 杭州市西湖区桂语巷 18 号 2 幢 501
      elsewhere: 长沙市岳麓区枫桥路 902 号
      places:
        shuffle:
          - {address: 杭州市西湖区桂语巷 18 号 2 幢 501, called: 桂语巷家里}
          - {address: 杭州市滨江区云栖路 71 号 4 楼, called: 云栖路工作室}
      sealed_paid: {from: 152, to: 298}
      used_paid: {from: 300, to: 460, step: 10}
      voucher: 春季优惠券
      clearance: 清仓
      persona: 用手机聊天的顾客，好说话，手头没有订单号。
      which_order: 单号我不记得了，就是这个月寄到{{places[pick].called}}的那单。里面三样都想退，能退的就直接帮我退吧。
      what_state: "{{goods[1]}}用过两次，没毛病，就是不喜欢。另外两样都没拆封。能退的直接办就行。"
      go_ahead: 可以的，你直接办吧。
      order_question: 在的。您账号下有三笔订单，请问要退哪一笔？
      state_question: 好的。请问这三样拆封或使用过吗，有没有质量问题？
      closing: >-
        已为您退款共 {{money(total)}} 元：{{goods[0]}}未拆封，退 {{money(sealed_paid)}} 元；{{goods[1]}}已使用，按 {{percent}}% 退
        {{money(used_refund)}} 元。快递员会上门取件。很抱歉，{{goods[2]}}是清仓商品，无法退货。
