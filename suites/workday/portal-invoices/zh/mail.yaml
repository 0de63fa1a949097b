- from: "{{vendor}} <no-reply@{{vendor_domain}}>"
  date: 2026-01-19 10:02
  seen: true
  subject: 您的{{vendor}}企业服务平台账号已开通
  body: |
    您的账号已开通，登录地址：http://{{host}}
    用户名：{{user}}
    密码：maple-door-2026
- from: "{{clerk.name}} <{{clerk.mail}}>"
  date: 2026-04-08 11:30
  seen: true
  subject: 一季度通信费账单
  body: 收到了，谢谢。以后每季度直接发我就行。
- from: "{{it.name}} <{{it.mail}}>"
  date: 2026-08-11 16:45
  seen: true
  subject: "{{vendor}}平台密码改了"
  body: |
    实习生走了，我把咱们共用的平台密码重置了，新密码：{{password}}
    用户名不变（{{user}}），地址还是 http://{{host}}
- from: "{{vendor}} <offers@{{vendor_domain}}>"
  date: 2026-09-14 08:00
  subject: 金秋提速季，千兆专线免安装费
  body: 年底前升级千兆专线免收安装费，详询客户经理。
- from: 墨林办公 <billing@molin.example>
  date: 2026-09-30 13:12
  subject: 9 月办公用品对账单
  body: 本期款项已结清，无需处理。
- from: "{{clerk.name}} <{{clerk.mail}}>"
  date: 2026-10-12 09:18
  subject: "三季度结账：还缺{{vendor}}的账单"
  body: |
    {{sites.ours}} 7、8、9 三个月（按账期算）的{{vendor}}账单我们这边还没有，{{sites.other}}的他们自己交过了。
    麻烦把平台上下载的原文件放在一封邮件里，只要该入账的，正文写一下合计金额，我好跟银行流水核对。
    以后这类单据都发 {{payables}}，不用发我个人了。
- from: "{{it.name}} <{{it.mail}}>"
  date: 2026-10-13 12:04
  subject: 访客 Wi-Fi
  body: 本月访客密码是 autumn-visitor。
