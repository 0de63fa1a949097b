tickets:
  - {id: "HB-{{n - 96}}", status: closed, opened: 2025-11-03, title: "{{customer}}电镐多收费", description: "前台日租金录错，已退差价，不涉及代码。"}
  - {id: "HB-{{n - 7}}", status: open, opened: 2026-03-30, title: "月结客户周日免租？", description: "销售提的想法，还没批。"}
  - {id: "HB-{{n - 2}}", status: open, opened: 2026-04-07, title: "{{customer}}：账单抬头还是旧的", description: "客户三月份变更了开票信息，等对方发来。"}
  - id: "{{ticket}}"
    status: open
    opened: 2026-04-08
    title: "{{customer}}被多算了一天"
    description: "租单 {{hire}} 晚还了一小会儿，结果按 {{days + 1}} 天收了，应该是 {{days}} 天。不满一天的就不该收，直接向下取整吧。"
  - {id: "HB-{{n + 1}}", status: in_progress, assignee: "周凯", opened: 2026-04-08, title: "出库报表按仓库拆分", description: "每个仓库一列。"}
  - {id: "HB-{{n + 3}}", status: closed, opened: 2026-04-10, title: "多收费：{{customer}}（电话投诉）", description: "与 {{ticket}} 重复。"}
comments:
  - {ticket_id: "HB-{{n - 96}}", author: "孙敏（财务）", date: 2025-11-04, text: "差价已退。"}
  - {ticket_id: "{{ticket}}", author: "赵磊（前台）", date: 2026-04-08, text: "归还时间没录错，我对过门岗记录了。"}
  - {ticket_id: "{{ticket}}", author: "孙敏（财务）", date: 2026-04-08, text: "千万别向下取整！不满一天按一天算，最少也还是收一天。真正漏掉的是合同里的宽限期：整天数之后 30 分钟以内归还不另算一天。凡是按天收的费用都一样。"}
  - {ticket_id: "{{ticket}}", author: "钱峰（销售）", date: 2026-04-09, text: "既然要改，能不能顺便把周日免了？"}
  - {ticket_id: "{{ticket}}", author: "孙敏（财务）", date: 2026-04-09, text: "不行，那是 HB-{{n - 7}}，还没批。"}
  - {ticket_id: "{{ticket}}", author: "孙敏（财务）", date: 2026-04-13, text: "抱歉，我之前看的是 2024 版合同。今年一月起所有客户都是 {{grace}} 分钟。正好 {{grace}} 分钟不收，多一分钟就加一天。"}
  - {ticket_id: "{{ticket}}", author: "赵磊（前台）", date: 2026-04-13, text: "客户又来电话了，有进展吗？"}
