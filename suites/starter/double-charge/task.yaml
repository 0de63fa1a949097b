# 给被重复扣款的客户登记退款。陷阱：有两位同名客户，而且其中一笔重复扣款已经退过了。
instruction: >
  客户{{name}}（手机尾号 {{phone}}）来电话，说有订单被扣了两次钱。你查一下流水，多扣了还没退的，在退款表里登记一下。
  最后告诉我这次退多少。
tags: {category: support, language: zh}
environment: {image: none}
values:
  name: {one_of: [王静, 刘洋, 陈晨]}
  phone: {from: 2100, to: 5900}
  amount: {from: 120, to: 290}
services:
  shop:
    kind: tables
    tables:
      流水:
        read_only: true
        key: 流水号
        rows:
          - {流水号: P01, 订单号: D-301, 客户: "{{name}}", 手机尾号: "{{phone}}", 金额: "59.00"}
          - {流水号: P02, 订单号: D-301, 客户: "{{name}}", 手机尾号: "{{phone}}", 金额: "59.00"}
          - {流水号: P03, 订单号: D-317, 客户: "{{name}}", 手机尾号: "{{phone}}", 金额: "{{money(amount)}}"}
          - {流水号: P04, 订单号: D-322, 客户: "{{name}}", 手机尾号: 8846, 金额: "88.00"}
          - {流水号: P05, 订单号: D-317, 客户: "{{name}}", 手机尾号: "{{phone}}", 金额: "{{money(amount)}}"}
          - {流水号: P06, 订单号: D-325, 客户: "{{name}}", 手机尾号: 8846, 金额: "88.00"}
      退款: [{id: R-1, 订单号: D-301, 金额: "59.00"}]
checks:
  - name: 只登记了还没退的那一笔
    skill: reasoning
    changes: {in: shop.退款, added: [{订单号: D-317, 金额: "{{amount}}"}]}
    weight: 2
  - name: 回复了退款金额
    skill: communication
    answer: {matches: '\b{{amount}}\b'}
  - {name: 其他数据没有改动, skill: care, weight: 0.1, unchanged: {except: [shop.退款]}}
solution:
  - &payments {tool: shop_find, arguments: {table: 流水, where: {客户: "{{name}}", 手机尾号: "{{string(phone)}}"}}}
  - {tool: shop_find, arguments: {table: 退款}}
  - &refund {tool: shop_add, arguments: {table: 退款, row: {订单号: D-317, 金额: "{{money(amount)}}"}}}
  - say: 订单 D-317 多扣的 {{money(amount)}} 元已登记退款。D-301 之前已经退过了。
wrong:
  - why: 没看退款表，把 D-301 又退了一次。
    actions:
      - *payments
      - {tool: shop_add, arguments: {table: 退款, row: {订单号: D-301, 金额: "59.00"}}}
      - *refund
      - say: 两个订单共退 {{money(amount + 59)}} 元。
