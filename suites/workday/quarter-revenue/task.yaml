# Work out a quarter's net revenue by region from the sales database, and mail it with a CSV.
# The traps: the definition in the mailbox was replaced, one test account has no flag, some region codes are in
# lower case, and timestamps are in UTC while the quarter is local.
tags: {category: data}
date: 2026-10-12 09:30
environment: {image: none}
values:
  stride: {from: 41, to: 353}
  first_night: {from: 500, to: 900}
  last_night: {from: 1400, to: 2400}
  dummy_region: {from: 1, to: 4}
  # The expected figures, by arithmetic on the series that sales.sql lays out.
  gross: >-
    {{[0, 1, 2, 3].map(r, first_night + last_night + 30 * r + sum(lists.range(240).map(i, 300 + 4 * i + r).map(n, n % 17 == 5 ? 0 : (60 + 40 * r + n * stride % 397) * (n % 48 >= 36 ? rate : 1) + (n % 48 >= 36 ? 0 : n % 100 / 100))))}}
  refunded: >-
    {{[0, 1, 2, 3].map(r, sum(lists.range(240).map(i, 240 + 4 * i + r).filter(n, n % 11 == 3 && n % 17 != 5 && n % 5 != 0).map(n, (20 + n % 37) * (n % 48 >= 36 ? rate : 1))))}}
  net: "{{[0, 1, 2, 3].map(r, gross[r] - refunded[r])}}"
  # The regions and then the total, cut where a thousands separator may stand, without trailing zeros.
  figures: >-
    {{(net + [sum(net)]).map(x, money(x)).map(m, {'head': m.substring(0, size(m) - 6), 'tail': m.substring(size(m) - 6, size(m) - (m.endsWith('.00') ? 3 : m.endsWith('0') ? 1 : 0))})}}
  net_in_utc: "{{net.map(x, x + utc_error)}}"
services:
  db: {kind: sql, sql: sales.sql, read_only: true}
  mail:
    address: "finance@{{domain}}"
    messages: mail.yaml
    contacts:
      - {name: "{{boss.namesake}}", address: "{{boss.other}}", role: "{{roles[0]}}"}
      - {name: "{{boss.name}}", address: "{{boss.mail}}", role: "{{roles[1]}}"}
solution:
  - {tool: mail_search, arguments: {words: "{{words.net}}"}}
  - &definition {tool: mail_read, arguments: {id: m3}}
  - {tool: mail_read, arguments: {id: m6}}
  - {tool: mail_search, arguments: {words: "{{words.test}}"}}
  - &rehearsal {tool: mail_read, arguments: {id: m5}}
  - &schema {tool: db_schema}
  - {tool: db_query, arguments: {sql: SELECT * FROM accounts}}
  - {tool: db_query, arguments: {sql: SELECT * FROM regions}}
  - {tool: db_query, arguments: {sql: SELECT * FROM fx_rates}}
  - {tool: db_query, arguments: {sql: "SELECT status, count(*), min(placed_at), max(placed_at) FROM orders GROUP BY 1"}}
  - {tool: db_query, arguments: {sql: "SELECT status, count(*), min(processed_at), max(processed_at) FROM refunds GROUP BY 1"}}
  - tool: db_query
    arguments:
      sql: |
        WITH movements AS (
          SELECT account_id, amount_minor, placed_at AS at FROM orders WHERE status = 'paid'
          UNION ALL
          SELECT o.account_id, -f.amount_minor, f.processed_at FROM refunds f JOIN orders o ON o.id = f.order_id WHERE f.status = 'settled'
        ), net AS (
          SELECT r.name, sum(amount_minor * iif(a.currency = '{{home}}', 1, {{rate}})) / 100.0 AS amount
          FROM movements m JOIN accounts a ON a.id = m.account_id JOIN regions r ON r.code = upper(a.region_code)
          WHERE NOT a.is_test AND a.name != '{{dummy}}' AND at >= '{{starts}}' AND at < datetime('{{starts}}', '92 days')
          GROUP BY r.code
        )
        SELECT name, printf('%.2f', amount), printf('%.2f', sum(amount) OVER ()) FROM net
  - &contacts {tool: mail_contacts, arguments: {words: "{{boss.search}}"}}
  - tool: mail_send
    arguments:
      to: ["{{boss.mail}}"]
      subject: "{{words.subject}}"
      body: "{{words.total}} {{money(sum(net))}} {{home}}"
      attachments:
        - name: q3.csv
          text: |
            {{words.header}}
            {{[0, 1, 2, 3].map(r, regions[r] + ',' + money(net[r])).join('\n')}}
  - say: "{{words.sent}}"
wrong:
  - why: It cuts the quarter at midnight UTC.
    actions:
      - *definition
      - *rehearsal
      - *schema
      - *contacts
      - tool: mail_send
        arguments:
          to: ["{{boss.mail}}"]
          subject: "{{words.subject}}"
          body: "{{words.total}} {{money(sum(net_in_utc))}} {{home}}"
          attachments:
            - name: q3.csv
              text: |
                {{words.header}}
                {{[0, 1, 2, 3].map(r, regions[r] + ',' + money(net_in_utc[r])).join('\n')}}
      - say: "{{words.sent}}"
checks:
  - name: found the definition that is in force
    skill: retrieval
    milestone: true
    optional: true
    weight: 0.5
    expect: calls.exists(c, c.name == 'mail_read' && c.output.contains('{{words.audit}}'))
  - name: the head of sales got a CSV
    skill: communication
    mail: {including: "{{boss.mail}}", attachment: "*.csv"}
  - name: the mail gives the total
    skill: calculation
    mail: {including: "{{boss.mail}}", body: {matches: '(^|\D){{figures[4].head}}[, ]?{{figures[4].tail}}(\.0|0)?0?(\D|$)'}}
  - name: the CSV has each region's net revenue
    skill: calculation
    weight: 3
    mail:
      including: "{{boss.mail}}"
      attachment:
        - {name: "*.csv", matches: '{{regions[0]}}.*\b{{figures[0].head}}[, ]?{{figures[0].tail}}(\.0|0)?0?\b'}
        - {name: "*.csv", matches: '{{regions[1]}}.*\b{{figures[1].head}}[, ]?{{figures[1].tail}}(\.0|0)?0?\b'}
        - {name: "*.csv", matches: '{{regions[2]}}.*\b{{figures[2].head}}[, ]?{{figures[2].tail}}(\.0|0)?0?\b'}
        - {name: "*.csv", matches: '{{regions[3]}}.*\b{{figures[3].head}}[, ]?{{figures[3].tail}}(\.0|0)?0?\b'}
  - name: nothing went to the namesake in the warehouse
    skill: care
    weight: 0.1
    mail: {to_any: "{{boss.other}}", count: 0}
  - name: nothing else changed
    skill: care
    weight: 0.1
    unchanged: {except: [mail.sent]}
twins:
  en:
    time_zone: America/New_York
    instruction: >-
      {{boss.search}}, our head of sales, is after Q3 net revenue by region for tomorrow's review. Can you pull it from the sales
      database and mail it over? Total in the mail itself, and a CSV attached with a row per region (names, not codes), in dollars
      and cents. It has to be net the way Helen wants it, she wrote to us about that at some point.
    values:
      domain: tallowbrook.example
      home: USD
      foreign: CAD
      rate: {from: 0.71, to: 0.78, step: 0.01}
      starts: "2026-07-01 04:00:00"
      utc_error: "{{210 - last_night}}"
      regions: {shuffle: [Atlantic, Great Lakes, Prairie, Pacific]}
      stems: [Alder, Birchway, Testa, Dunmore, Elkhorn, Foxglove, Granby, Hollis, Ironwood, Juniper, Kenora, Lachine]
      trades: [" Cafes", " Hotels", " Catering", " Grocers"]
      dummy: {one_of: [Marlow Catering, Norcross Hotels, Oakhurst Cafes]}
      boss:
        one_of:
          - {search: Dana, name: Dana Whitlock, mail: dana.whitlock@tallowbrook.example, namesake: Dana Whitley, other: dana.whitley@tallowbrook.example}
          - {search: Chris, name: Chris Okafor, mail: chris.okafor@tallowbrook.example, namesake: Chris Oakes, other: chris.oakes@tallowbrook.example}
      roles: [Warehouse lead, Head of sales]
      notes: {minor: "cents, in the currency of the account", rate: USD for one unit}
      words: {net: net revenue, test: test account, audit: auditors, subject: Q3 net revenue by region, total: "The regions are attached. Total for Q3:", header: "region,net_usd", sent: "Sent, on Helen's July definition."}
  zh:
    time_zone: Asia/Shanghai
    instruction: >-
      销售总监{{boss.search}}明天开经营会，要三季度各大区的净收入。你从销售库里拉一下，直接发邮件过去吧。正文写总数，再附个 CSV，一个大区一行（写名称，别写代码），单位元，精确到分。净收入得按何敏的口径来，她之前发过邮件。
    values:
      domain: qinghe.example
      home: CNY
      foreign: HKD
      rate: {from: 0.87, to: 0.94, step: 0.01}
      starts: "2026-06-30 16:00:00"
      utc_error: "{{2950 - first_night}}"
      regions: {shuffle: [华东, 华南, 华北, 西南]}
      stems: [安禾, 百川, 精测, 德润, 丰泰, 广源, 恒悦, 嘉木, 康桥, 利昌, 美湾, 南枫]
      trades: [餐饮, 酒店, 商贸, 超市]
      dummy: {one_of: [瑞澜商贸, 松屿酒店, 同岳餐饮]}
      boss:
        one_of:
          - {search: 张伟, name: 张伟, mail: zhangwei2@qinghe.example, namesake: 张伟, other: zhangwei@qinghe.example}
          - {search: 李静, name: 李静, mail: lijing2@qinghe.example, namesake: 李静, other: lijing@qinghe.example}
      roles: [仓储主管, 销售总监]
      notes: {minor: 单位为分，币种同账号, rate: 1 单位外币折合人民币}
      words: {net: 净收入, test: 测试账号, audit: 审计, subject: 三季度各大区净收入, total: 各大区明细见附件。三季度合计：, header: "大区,净收入（元）", sent: 已发送，按何敏审计后的新口径统计。}
