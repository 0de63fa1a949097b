- from: 采购部 <caigou@qinghe.example>
  date: 2026-01-12 10:05
  subject: 仓库补货办法
  seen: true
  flagged: true
  body: |
    在库数量低于补货点时，补到目标库存。单张采购单 12000 元以内由仓库主管审批，超过的报财务总监。
- {from: "{{lead.name}} <{{lead.mail}}>", date: 2026-05-12 11:40, seen: true, subject: "回复：PO-3101", body: "同意。审批码 AP-0412，仅限当天使用。"}
- {from: 恒箱包装 <cuxiao@hengxiang.example>, date: 2026-05-28 08:00, subject: 618 提前补货更划算, body: "六月任意纸箱订满 100 包，即送封箱器一把。"}
- from: 采购部 <caigou@qinghe.example>
  date: 2026-06-01 09:15
  subject: 仓库补货办法（6月1日起执行）
  seen: true
  body: |
    各位同事：一月份的通知作废，以本邮件为准。

    补不补看可用量：在库减去已预留，再加上本仓已下单未到货的（待审批、已下达都算）。可用量低于补货点的，按整包下单，
    包数以刚好达到或超过目标库存为准；不低于的不补。已停用的物料不要再订。

    一种物料一张采购单，不得拆单。单张 3000 元以内由本仓主管审批，超过的直接报财务总监。严禁自己审批自己提的单。
    请把单号和金额用邮件发给审批人，对方会回复审批码，凭码下达。未下达的单，供应商是看不到的。
- {from: 恒箱包装 <dingdan@hengxiang.example>, date: 2026-06-03 14:22, seen: true, subject: PO-3103 已取消, body: "按电话沟通，40 包五层纸箱的订单已取消。"}
- {from: 行政部 <xingzheng@qinghe.example>, date: 2026-06-10 12:00, subject: 2号月台卷帘门维修, body: "师傅周四上门，门口请勿堆放托盘。"}
- from: "{{controller.name}} <{{controller.mail}}>"
  date: 2026-06-12 17:31
  subject: 休假通知
  body: 我下周一起休年假，6月29日返岗。期间我名下的采购审批由{{deputy.name}}代理。
- {from: "{{other.name}} <{{other.mail}}>", date: 2026-06-15 15:48, subject: 面单, body: "东莞这边面单快用完了，已经提了采购单，不用从你们那儿调了。"}
