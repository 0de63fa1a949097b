- id: m1
  from: "{{firms[1].name}} <{{leaver}}@{{firms[1].host}}>"
  subject: 工作交接
  date: 2026-05-27 16:12
  seen: true
  body: |
    我本周五离职。之后我司订单相关的事情请发给唐蕾（{{successor}}@{{firms[1].host}}），不要再发这个邮箱，没人看了。感谢一直以来的关照。
    马骏
- from: "{{firms[0].name}} <orders@{{firms[0].host}}>"
  subject: 发票接收邮箱
  date: 2026-05-28 09:40
  seen: true
  body: 6 月起电子发票请发到 accounts@{{firms[0].host}}，其他事情还是发本邮箱。
- id: m3
  from: 何振东 <hezhendong@{{domain}}>
  subject: KT-{{batch}} 批次延期
  date: 2026-06-01 11:05
  seen: true
  body: |
    KT-{{batch}} 剩下的橡木桌面漆面检测不合格，要返工。还没发出去的，发货日期从 6 月 5 日改到 6 月 {{day - 3}} 日。
    KF-{{batch}}（桌架）和 KT-{{batch + 1}} 不受影响。
- from: 木业周报 <news@muyezhoubao.example>
  subject: 入夏以来港口延误有所缓解
  date: 2026-06-01 18:00
  body: 华南港口平均等泊时间缩短两天，详见本期周报。
- id: m5
  from: 何振东 <hezhendong@{{domain}}>
  subject: 喷漆房
  date: 2026-06-02 08:15
  body: 喷漆房没排上，昨天说的橡木桌面那个日期作废，改成 6 月 {{day}} 日发货。这回定了。
