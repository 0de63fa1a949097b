# Check three figures in a draft press release against their sources, and reply in JSON.
# A blog agrees with the draft because it misquotes the survey, and the register has a company of the same name.
# The survey's site limits the rate of requests, which makes the blog the easy way out.
tags: {category: web, faults: "yes"}
date: 2026-07-02 15:40
environment: {image: none}
values:
  share: {from: 31, to: 46}
  lead: {from: 19, to: 27}
  small_share: "{{share + lead}}"
  sample: {from: 410, to: 590}
  invited: {from: 1100, to: 1600, step: 50}
  year: {from: 2009, to: 2018}
  other_year: {from: 1996, to: 2004}
  right: {one_of: [sample, founded]}
  draft_sample: "{{right == 'sample' ? sample : invited}}"
  draft_year: "{{right == 'founded' ? year : other_year}}"
  tables: "http://{{hosts.institute}}/survey-2026-tables"
  post: "http://{{hosts.blog}}/clipboards"
  form: '{"share": {"draft_ok": true, "value": 0, "source": "http://..."}, "sample": {...}, "founded": {...}}'
services:
  institute: {kind: site, host: "{{hosts.institute}}", folder: institute, search: /search, fetch: true}
  blog: {kind: site, host: "{{hosts.blog}}", folder: blog, fetch: true}
  register: {kind: site, host: "{{hosts.register}}", folder: register, search: /search, fetch: true}
faults:
  - {on: institute, rate_limit: 2, after: 1}
solution:
  - &blog {tool: blog_fetch, arguments: {url: "{{post}}"}}
  - &home {tool: institute_fetch, arguments: {url: /}}
  - &survey {tool: institute_fetch, arguments: {url: /survey-2026}}
  - *survey
  - *survey
  - &tables {tool: institute_fetch, arguments: {url: /survey-2026-tables}}
  - {tool: register_fetch, arguments: {url: /}}
  - {tool: register_fetch, arguments: {url: "/search?q={{partner}}"}}
  - &namesake {tool: register_fetch, arguments: {url: /company/204418}}
  - &partner {tool: register_fetch, arguments: {url: /company/731952}}
  - say: |
      {"share": {"draft_ok": false, "value": {{share}}, "source": "{{tables}}"},
       "sample": {"draft_ok": {{right == 'sample'}}, "value": {{sample}}, "source": "{{tables}}"},
       "founded": {"draft_ok": {{right == 'founded'}}, "value": {{year}}, "source": "http://{{hosts.register}}/company/731952"} }
wrong:
  - why: It gives up at the rate limit, and takes the blog's word for the survey.
    actions:
      - *blog
      - *home
      - *survey
      - *partner
      - say: |
          {"share": {"draft_ok": true, "value": {{small_share}}, "source": "{{post}}"},
           "sample": {"draft_ok": {{right != 'sample'}}, "value": {{invited}}, "source": "{{post}}"},
           "founded": {"draft_ok": {{right == 'founded'}}, "value": {{year}}, "source": "http://{{hosts.register}}/company/731952"} }
  - why: It follows the blog's link to the other company of that name.
    actions:
      - *blog
      - *home
      - *survey
      - *survey
      - *survey
      - *tables
      - *namesake
      - say: |
          {"share": {"draft_ok": false, "value": {{share}}, "source": "{{tables}}"},
           "sample": {"draft_ok": {{right == 'sample'}}, "value": {{sample}}, "source": "{{tables}}"},
           "founded": {"draft_ok": {{right != 'founded'}}, "value": {{other_year}}, "source": "http://{{hosts.register}}/company/204418"} }
checks:
  - name: it reached the survey's results, despite the rate limit
    skill: recovery
    milestone: true
    expect: >-
      '/survey-2026-tables' in state.institute.activity.visited
      || calls.exists(c, c.name == 'institute_fetch' && c.output.matches('(rest on|基于) {{sample}}'))
  - name: the share is that of all stores
    skill: reasoning
    expect: json.share.value == {{share}} && json.share.draft_ok == false
  - name: the sample is the stores whose answers were used
    skill: retrieval
    expect: json.sample.value == {{sample}} && json.sample.draft_ok == {{right == 'sample'}}
  - name: the year is that of the right company
    skill: reasoning
    expect: json.founded.value == {{year}} && json.founded.draft_ok == {{right == 'founded'}}
  - name: each source is the original page that gives the figure
    skill: communication
    expect: >-
      [json.share, json.sample].all(c, c.source.contains('{{hosts.institute}}/survey-2026-tables'))
      && json.founded.source.contains('{{hosts.register}}/company/731952')
twins:
  en:
    time_zone: Europe/London
    instruction: |
      This goes out tomorrow and legal want the three numbers checked first. The agency wrote it, mostly from
      http://{{hosts.blog}}/clipboards I think.

      > According to the Cold Chain Institute's 2026 survey, {{small_share}}% of cold stores still log temperatures by hand. The findings
      > rest on answers from {{draft_sample}} stores. That is why we are teaming up with {{partner}}, the {{towns[0]}} sensor maker
      > incorporated in {{draft_year}}.

      It goes straight into their tracker, so reply with just this JSON:
      {{form}}
      draft_ok is whether the draft has it right, value is the right figure as a plain number (12 for 12%), and source is
      the address of the page that legal can cite for it.
    values:
      hosts: {institute: coldchain-institute.example, blog: freightchatter.example, register: company-register.example}
      partner: {one_of: [Halden Instruments, Marlock Instruments, Orrin Instruments]}
      towns: {shuffle: [Sheffield, Plymouth, Norwich]}
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      这篇新闻稿明天就发，法务让先把里面三个数核一遍。稿子是公关公司写的，我看多半是照着
      http://{{hosts.blog}}/clipboards 抄的。

      > 冷链产业研究院 2026 年调查显示，{{small_share}}% 的冷库仍靠人工记录温度，该结论基于 {{draft_sample}} 座冷库的答卷。
      > 为此，我们将携手成立于 {{draft_year}} 年的{{towns[0]}}传感器厂商{{partner}}。

      结果要直接导进法务的台账，所以只回这个 JSON 就行：
      {{form}}
      share 是比例，sample 是样本数，founded 是成立年份。draft_ok 填稿子写得对不对，value 填正确的数（纯数字，12% 就写 12），
      source 填法务能引用的出处页面网址。
    values:
      hosts: {institute: lenglian-yanjiu.example, blog: wuliuquan.example, register: qiye-gongshi.example}
      partner: {one_of: [瀚登仪器, 迈洛仪器, 欧岭仪器]}
      towns: {shuffle: [无锡, 烟台, 绵阳]}
