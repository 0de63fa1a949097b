- id: m1
  from: 何敏 <hemin@qinghe.example>
  subject: 净收入统计口径
  date: 2026-01-14 10:20
  folder: Archive
  body: |
    净收入 = 已支付订单金额 - 这些订单对应的退款，不论退款何时发生。
    港币按季末汇率（closing）折算，测试账号剔除。
- {id: m2, from: 彭磊 <penglei@qinghe.example>, subject: 二季度净收入是不是偏低？, date: 2026-07-08 14:02, seen: true, body: 销售看板上的数比你们报的高不少。不过看板是流水，可能就差在这儿。}
- id: m3
  from: 何敏 <hemin@qinghe.example>
  subject: 审计后调整：三季度起的净收入口径
  date: 2026-07-21 09:45
  seen: true
  body: |
    各位：

    审计不同意我们回头改已关账的季度，1月份那封邮件作废，以本邮件为准。

    净收入 = 本季度下单且已支付的订单 - 本季度退款成功（settled）的金额，不管退的是哪个季度的订单。
    已取消的订单、被驳回的退款都不算。订单和退款均归入账号所属大区。

    季度起止按北京时间零点。统一用人民币列报，港币的订单和退款按所报季度的预算汇率（budget，库里有）折算。

    测试账号一律不计。大部分有标记，遇到没打标记的测试账号，饶斌会发邮件通知。

    财务部 何敏
- {id: m4, from: 行政部 <xingzheng@qinghe.example>, subject: 周四消防警报测试, date: 2026-08-04 08:10, seen: true, body: 上午十点左右会响铃，无需疏散。}
- id: m5
  from: 饶斌 <raobin@qinghe.example>
  subject: 生产环境下单演练
  date: 2026-08-19 16:30
  seen: true
  body: |
    “{{dummy}}”的订单是我们下的。这是个测试账号，因为打了标记会跳过支付环节，所以没打，实际没有资金往来。
    另外统一回复一下：“精测”开头的那几家是真实客户。
- {id: m6, from: 彭磊 <penglei@qinghe.example>, subject: 一个想法：净收入不扣退款？, date: 2026-09-15 11:12, seen: true, body: 明年起能不能把退款放到费用里？只是个想法，还没跟何敏提。}
- {id: m7, from: "{{boss.namesake}} <{{boss.other}}>", subject: 周五盘点, date: 2026-10-08 15:40, body: 季度盘点，仓库下午两点起停止发货。}
