- {from: &west "{{west.name}} <{{west.mail}}>", date: 2026-09-14 15:10, seen: true, subject: 我的时间安排, body: 九月底之前每周三我都在培训，约不了会。十月起恢复正常。}
- from: &host "{{host.name}} <{{host.mail}}>"
  to: ["{{me.mail}}", "{{west.mail}}", "{{east.mail}}", "{{dropped.mail}}"]
  date: 2026-10-19 09:42
  seen: true
  subject: "{{project}}项目启动会"
  body: 清岚，麻烦在26号那周给咱们五个人找一个小时。各位如果有日历上没写的安排，请提前说一声。
- from: *west
  date: 2026-10-19 15:05
  subject: 回复：{{project}}项目启动会
  in_reply_to: m2
  body: |
    总算要启动了。立项材料我已经看完，整体没有意见，德国这边的客户清单和去年的销售数据也整理得差不多了，开会前会放到共享盘里，大家有空可以先翻一翻，有问题随时找我。
    另外那一周我每天要送孩子上学，我这边早上9点以前开始的会都参加不了。
- from: &east "{{east.name}} <{{east.mail}}>"
  date: 2026-10-20 13:20
  seen: true
  subject: 回复：{{project}}项目启动会
  in_reply_to: m2
  body: 除了30号周五都可以，那天我要去阿布扎比见客户。
- {from: 信息部 <it@haiyue.example>, date: 2026-10-20 14:00, subject: 视频会议系统升级, body: 周六夜间自动升级，无需操作。}
- from: *host
  date: 2026-10-21 11:16
  subject: 回复：{{project}}项目启动会
  in_reply_to: m2
  body: 时间定了吗？客户那边已经问了两回，我想周末之前给人家一个准信，后面的排期和合同评审也都等着这个会，再拖下去十一月的节点就有点悬了，辛苦你这两天抽空定一下。对了，{{dropped.name}}调去别的项目了，不用叫了。
- from: *east
  date: 2026-10-21 14:48
  subject: 回复：{{project}}项目启动会
  in_reply_to: m4
  body: 清岚，实在不好意思，又得麻烦你。客户刚才又来电话，说他们负责采购的经理临时有别的安排，原来约好的时间不行了，我跟对方商量了半天，也只能顺着他们的时间来。去阿布扎比改到{{days.away}}号了，那天全天不行，周五反倒可以。
- {from: "{{dropped.name}} <{{dropped.mail}}>", date: 2026-10-22 08:55, subject: 喜糖, body: 放在二楼茶水间了，大家自取。}
