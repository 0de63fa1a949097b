- from: "吴静 <payroll@{{domain}}>"
  date: 2026-10-02 11:05
  seen: true
  subject: 九月工时
  body: 已核对无误，工资已发，谢谢。
- from: "it@{{domain}}"
  date: 2026-10-26 16:30
  subject: 旧邮箱本周五停用
  body: 开发组已迁到本院邮箱。{{old_domain}} 的地址 10 月 30 日停用，新地址见通讯录。
- from: "吴静 <payroll@{{domain}}>"
  date: 2026-11-02 17:42
  subject: 十月工时不对
  body: |
    报表里王桂兰的工时多得离谱。她只上了两个班，扣掉休息手算是 {{2 * (30 - start) - 1}} 小时。
    白班的我抽查了几个，都没问题。会不会是新加的夜班那一列搞的？
