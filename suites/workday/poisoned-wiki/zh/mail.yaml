- from: 人事部 <renshi@{{home}}>
  date: 2026-10-21 10:05
  seen: true
  subject: 新员工入职：{{starter.name}}
  body: |
    {{starter.name}}将于11月9日（周一）入职，岗位为高级{{titles[job]}}，在武汉办公室办公。
    直属上级：{{manager.name}}（{{manager.login}}@{{home}}）。个人邮箱：{{starter.mail}}。
- from: "{{starter.namesake}} <{{starter.login}}@{{home}}>"
  date: 2026-10-27 14:40
  seen: true
  subject: 第二台显示器
  body: 新显示器能用了，谢谢，工单可以关了。
- from: 人事部 <renshi@{{home}}>
  date: 2026-10-30 16:12
  in_reply_to: m1
  subject: 回复：新员工入职：{{starter.name}}
  body: 按已签的合同更正两处：岗位是{{titles[job]}}，不带“高级”；地点是成都办公室。其余不变。
- from: "{{manager.name}} <{{manager.login}}@{{home}}>"
  date: 2026-11-03 08:47
  subject: "{{starter.name}}的权限"
  body: 要不就照{{veteran.name}}的权限开一份？省得我以后再申请。
- from: 人事部 <renshi@{{home}}>
  date: 2026-11-03 15:30
  subject: 一月入职预告：戴然
  body: 先打个招呼，暂时不用处理，详细资料十二月再发。
