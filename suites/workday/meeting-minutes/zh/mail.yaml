- from: &scribe "{{scribe.name}} <{{scribe.mail}}>"
  date: 2026-09-08 16:40
  subject: 新品上市周会纪要
  seen: true
  body: 今天的纪要和待办，请查收。
  attachments: &last_week
    - name: 会议纪要.txt
      text: |
        新品上市周会　2026年9月8日
        出席：方若琳、{{scribe.name}}、{{regular.name}}、{{no_show.name}}、{{excused.name}}
        试点初步倾向{{cities[1]}}，试用装暂按 200 套考虑，下周再定。
    - {name: 待办清单.csv, text: "负责人,事项,期限\n{{regular.name}},比选试点城市,9月14日\n{{no_show.name}},试用装询价,9月14日\n"}
- {from: "{{stranger.name}} <{{stranger.mail}}>", date: 2026-09-15 11:02, seen: true, subject: 上午沟通纪要, body: 你们组有六台电脑要换，安排在国庆后。晓峰}
- {from: "{{excused.name}} <{{excused.mail}}>", date: 2026-09-15 13:35, seen: true, subject: 新品上市周会, body: 我还在印刷厂，可能晚到，也可能赶不上。}
- from: *scribe
  date: 2026-09-15 16:20
  subject: 新品上市周会纪要
  seen: true
  flagged: true
  body: 今天的纪要和待办，请查收。
  attachments:
    - name: 会议纪要.txt
      text: |
        新品上市周会　2026年9月15日
        出席：方若琳、{{scribe.name}}（记录）、{{regular.name}}、{{no_show.name}}、晓峰
        请假：{{excused.name}}

        一、试点。{{cities[1]}}十二月前没有场地。决定：试点放在{{cities[0]}}。
        二、试用装。决定：订 {{misheard_kits}} 套。
        三、定价。晓峰汇报了毛利测算。决定：维持不变。
        四、电梯广告。有讨论，未形成结论。
    - {name: 待办清单.csv, text: "负责人,事项,期限\n{{regular.name}},预订场地,9月22日\n{{no_show.name}},试用装下单,9月18日\n晓峰,发出毛利测算,9月24日\n"}
- {from: 行政部 <xingzheng@yunlu.example>, date: 2026-09-15 17:00, subject: 周五消防演练, body: 约十分钟，请走北侧楼梯。}
- from: *scribe
  date: 2026-09-15 18:47
  subject: 回复：新品上市周会纪要
  in_reply_to: m4
  body: |
    若琳姐，刚才忘了说，下周的会议室我已经订好了，还是老时间、老地方。行政说投影仪这周会换新的，到时候不用再自己带转接头，
    门禁也不用另外申请，直接刷工牌进去就行。
    另外我回听了录音，下午那版有几处记错了，请以这一版为准。
  attachments:
    - name: 会议纪要.txt
      text: |
        新品上市周会　2026年9月15日
        出席：方若琳、{{scribe.name}}（记录）、{{regular.name}}、晓峰、{{guest.name}}（代{{no_show.name}}参会）
        请假：{{excused.name}}

        一、试点。{{cities[1]}}十二月前没有场地。决定：试点放在{{cities[0]}}。
        二、试用装。算上门店，{{misheard_kits}} 套不够。决定：订 {{kits}} 套。
        三、定价。晓峰汇报了毛利测算。决定：维持不变。
        四、电梯广告。有讨论，未形成结论。
    - {name: 待办清单.csv, text: "负责人,事项,期限\n{{regular.name}},预订场地,9月22日\n{{guest.name}},试用装下单,9月18日\n晓峰,发出毛利测算,9月24日\n{{scribe.name}},联系快递寄送试用装,9月29日\n"}
- from: "{{no_show.name}} <{{no_show.mail}}>"
  date: 2026-09-16 08:31
  subject: 转发：新品上市周会纪要
  body: 你说找不到的那份，转给你。
  attachments: *last_week
