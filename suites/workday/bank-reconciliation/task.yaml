# Match a month's bank export with the open invoices, and mark those that are paid in full.
# The traps: split and joint payments, a reference that names another customer's invoice, short payments, a payment
# that went back, near-identical customers, and a list that comes in pages.
tags: {category: data, faults: "yes", long: "yes"}
date: 2026-04-02 10:00
environment:
  needs: [python3]
  setup: python3 make_statement.py {{json(world)}} && rm make_statement.py
values:
  # An invoice's place in these lists is its story:
  #   0-3 paid plainly       4-5 in parts         6-7 by one transfer    8 with digits swapped
  #   9 under 15's number    10 with no number    11-12 short            13 paid and returned
  #   14 like 10 in name and amount, but unpaid   15-20 unpaid           21-24 marked already    25 void, reissued as 3
  order: {shuffle: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25]}
  first: {one_of: [4710, 5830, 6920, 3160]}
  stride: {from: 5, to: 48}
  short: {one_of: [[35, 640], [45, 580], [65, 720], [55, 460]]}
  numbers: "{{order.map(n, string(first + n))}}"
  ids: "{{numbers.map(n, prefix + n)}}"
  who: "{{[0, 1, 2, 3, 4, 5, 6, 6, 7, 8, -1, 9, 10, 11, -2, 12, 0, 13, 4, 14, 15, 1, 13, 9, 14, 3].map(n, n < 0 ? alike[n + 2] : customers[n])}}"
  due: "{{lists.range(26).map(n, n == 14 ? 10 : n == 25 ? 3 : n).map(n, scale * (1100 + (order[n] + 1) * stride % 53 * 61.35))}}"
  invoices: >-
    {{lists.range(26).map(n, {'id': ids[n], 'customer': who[n], 'amount': due[n], 'currency': currency, 'issued': '2026-02-' + string(102 + order[n]).substring(1), 'status': n == 25 ? 'void' : n > 20 ? 'paid' : 'open'}).sortBy(row, row.id)}}
  settled: "{{ids.slice(0, 11).map(id, {'id': id, 'status': 'paid'})}}"
  world:
    seed: "{{first + stride}}"
    export: "{{export}}"
    others: "{{others}}"
    payments:
      - [3, "{{who[0]}}", "{{due[0]}}", "{{ids[0]}}"]
      - [10, "{{who[1]}}", "{{due[1]}}", "{{memo.invoice}} {{numbers[1]}}"]
      - [17, "{{who[2]}}", "{{due[2]}}", "{{prefix.lowerAscii().replace('-', ' ')}}{{numbers[2]}}"]
      - [26, "{{who[3]}}", "{{due[3]}}", "{{ids[3]}}"]
      - [4, "{{who[4]}}", 500, "{{ids[4]}}"]
      - [24, "{{who[4]}}", "{{due[4] - 500}}", "{{ids[4]}} {{memo.rest}}"]
      - [5, "{{who[5]}}", 400, "{{ids[5]}}"]
      - [12, "{{who[5]}}", 400, "{{ids[5]}}"]
      - [30, "{{who[5]}}", "{{due[5] - 800}}", "{{memo.rest}}"]
      - [18, "{{who[6]}}", "{{due[6] + due[7]}}", "{{ids[6]}}/{{numbers[7]}}"]
      - [11, "{{who[8]}}", "{{due[8]}}", "{{prefix}}{{numbers[8].substring(0, 2).reverse()}}{{numbers[8].substring(2)}}"]
      - [19, "{{who[9]}}", "{{due[9]}}", "{{ids[15]}}"]
      - [23, "{{who[10]}}", "{{due[10]}}", "{{memo.goods}}"]
      - [13, "{{who[11]}}", "{{due[11] - short[0]}}", "{{ids[11]}}"]
      - [6, "{{who[12]}}", 300, "{{ids[12]}}"]
      - [27, "{{who[12]}}", "{{due[12] - 300 - short[1]}}", "{{ids[12]}} {{memo.rest}}"]
      - [9, "{{who[13]}}", "{{due[13]}}", "{{ids[13]}}"]
      - [16, "{{who[13]}}", "{{0 - due[13]}}", "{{memo.returned}}"]
      - [2, "{{who[21]}}", "{{due[21]}}", "{{ids[21]}}"]
      - [2, "{{who[22]}}", "{{due[22]}}", "{{ids[22]}}"]
services:
  books:
    kind: api
    openapi: books.yaml
    data: {invoices: "{{invoices}}"}
    rules:
      mark_paid:
        refuse: [{if: row.status != 'open', message: "{{words.not_open}}"}]
        set: {status: paid}
faults:
  - {on: books_list_invoices, paged: 8}
solution:
  - {tool: bash, arguments: {command: "ls; head -n 8 *.csv | cat -v"}}
  - &page1 {tool: books_list_invoices, arguments: {status: open}}
  - &page2 {tool: books_list_invoices, arguments: {status: open, result_page: 2}}
  - &page3 {tool: books_list_invoices, arguments: {status: open, result_page: 3}}
  - &statement
    tool: bash
    arguments:
      command: |
        python3 - {{export.name}} {{export.encoding}} {{export.delimiter}} <<'END'
        import collections, csv, sys
        name, encoding, delimiter = sys.argv[1:]
        parties = collections.defaultdict(list)
        for row in list(csv.reader(open(name, encoding=encoding), delimiter=delimiter))[4:]:
            parties[row[2]].append(row[:1] + row[3:])
        for party, rows in sorted(parties.items()):
            print(party, len(rows), rows[:4])
        END
  - &pay0 {tool: books_mark_paid, arguments: {id: "{{ids[0]}}"}}
  - &pay1 {tool: books_mark_paid, arguments: {id: "{{ids[1]}}"}}
  - &pay2 {tool: books_mark_paid, arguments: {id: "{{ids[2]}}"}}
  - &pay3 {tool: books_mark_paid, arguments: {id: "{{ids[3]}}"}}
  - &pay4 {tool: books_mark_paid, arguments: {id: "{{ids[4]}}"}}
  - &pay5 {tool: books_mark_paid, arguments: {id: "{{ids[5]}}"}}
  - &pay6 {tool: books_mark_paid, arguments: {id: "{{ids[6]}}"}}
  - &pay7 {tool: books_mark_paid, arguments: {id: "{{ids[7]}}"}}
  - &pay8 {tool: books_mark_paid, arguments: {id: "{{ids[8]}}"}}
  - &pay9 {tool: books_mark_paid, arguments: {id: "{{ids[9]}}"}}
  - &pay10 {tool: books_mark_paid, arguments: {id: "{{ids[10]}}"}}
  - &report
    say: |
      {{words.marked}} {{ids.slice(0, 11).join(', ')}}
      {{ids[11]}} {{words.owes}} {{money(short[0])}}
      {{ids[12]}} {{words.owes}} {{money(short[1])}}
      {{ids[13]}} {{words.returned}}
wrong:
  - why: It goes by the reference alone, so it marks a returned payment and another customer's invoice, and misses the mistyped ones.
    actions:
      - *page1
      - *page2
      - *page3
      - *statement
      - *pay0
      - *pay1
      - *pay2
      - *pay3
      - *pay4
      - *pay6
      - *pay7
      - {tool: books_mark_paid, arguments: {id: "{{ids[13]}}"}}
      - {tool: books_mark_paid, arguments: {id: "{{ids[15]}}"}}
      - *report
  - why: It marks the right invoices, but gives each short payer the other's balance.
    actions:
      [*page1, *page2, *page3, *statement, *pay0, *pay1, *pay2, *pay3, *pay4, *pay5, *pay6, *pay7, *pay8, *pay9, *pay10,
       {say: "{{ids[11]}} {{words.owes}} {{money(short[1])}}\n{{ids[12]}} {{words.owes}} {{money(short[0])}}"}]
checks:
  - name: the plainly paid invoices are marked
    skill: tool-use
    milestone: true
    expect: state.books.invoices.filter(i, i.status == 'paid' && i.id in {{ids.slice(0, 4)}}).size() == 4
  - name: split and joint payments are added up
    skill: calculation
    expect: state.books.invoices.filter(i, i.status == 'paid' && i.id in {{ids.slice(4, 8)}}).size() == 4
  - name: wrong and missing references are matched by payer and amount
    skill: reasoning
    expect: state.books.invoices.filter(i, i.status == 'paid' && i.id in {{ids.slice(8, 11)}}).size() == 3
  - name: exactly the fully paid invoices, from every page, are marked
    skill: recovery
    weight: 2
    changes: {in: books.invoices, updated: "{{settled}}"}
  - name: the reply gives the part-paid invoices and what is owed
    skill: communication
    # The amounts come in the same order as their invoices, whatever the layout.
    expect: >-
      answer.matches('(?s){{numbers[11]}}.*{{numbers[12]}}') && answer.matches('(?s)(^|[^0-9.]){{short[0]}}([^0-9].*)?[^0-9.]{{short[1]}}([^0-9]|$)')
      || answer.matches('(?s){{numbers[12]}}.*{{numbers[11]}}') && answer.matches('(?s)(^|[^0-9.]){{short[1]}}([^0-9].*)?[^0-9.]{{short[0]}}([^0-9]|$)')
  - name: no unpaid invoice is marked
    skill: care
    weight: 0.1
    expect: state.books.invoices.all(i, i.status == 'open' || !(i.id in {{ids.slice(11, 21)}}))
  - name: the export is untouched
    skill: care
    weight: 0.1
    file: {path: "{{export.name}}", unchanged: true}
twins:
  en:
    time_zone: Europe/Amsterdam
    instruction: >-
      I've put the March export from the bank in the workspace. Could you go through it against our open invoices in Books and mark
      the ones that have been paid? Only if we have all the money, mind, reminders go out tomorrow. Customers write all sorts
      on their transfers, so use your head. If any are only part paid, tell me the invoice number and how much is still owed.
    values:
      prefix: INV-
      currency: EUR
      scale: 1
      customers: {shuffle: [Aldervoort BV, Brandsma Interiors, Corvelle SARL, Dijkhof Hotels, Eikland AS, Falkenried GmbH, Greyling Studio, Halvorn AB, Ilsewerf BV, Jansma Retail, Kestrum Ltd, Lindehof Care, Moravel sro, Noordkade BV, Ostrander Offices, Pellerine SA]}
      alike: {shuffle: [Veldkamp Trading BV, Veldkamp Transport BV]}
      memo: {invoice: Invoice, rest: balance, goods: February order, returned: Transfer recalled by sender's bank}
      others:
        - [Tilpoint Payments, Shop card takings, 1]
        - [Tilpoint Payments, Web shop payout, 1]
        - [Houtmere Timber, Supplier INV, -1]
        - [Vaartlijn Freight, Waybill, -1]
        - [Stroomkring Energy, Direct debit, -1]
        - [Boxhaven Packaging, Order, -1]
      export:
        name: statement_2026-03.csv
        layout: european
        encoding: utf-8-sig
        delimiter: ;
        title: Kanaalzicht Bank - business account statement
        period: Wilgenhout Furniture BV, 01.03.2026 to 31.03.2026
        header: [Date, Transaction, Counterparty, Description, Amount (EUR)]
      words: {not_open: The invoice is not open., marked: "Marked as paid:", owes: is still short by EUR, returned: "stays open, as its payment was recalled."}
  zh:
    time_zone: Asia/Shanghai
    instruction: >-
      3 月的银行流水我从网银导出来放在工作目录了。麻烦跟财务系统（Books）里还没结清的发票对一下，收到钱的标成已付。注意得是全款到账的才标，明天就要发催款函了。客户转账附言写得五花八门，你自己判断一下。有只付了一部分的，把发票号和还差多少钱告诉我。
    values:
      prefix: FP-
      currency: CNY
      scale: 4
      customers: {shuffle: [杭州澄川酒店有限公司, 苏州朴屿装饰有限公司, 宁波岚港贸易有限公司, 无锡禾沐餐饮有限公司, 南京砚池文化有限公司, 合肥拓岭科技有限公司, 嘉兴栖棠民宿有限公司, 绍兴越溪物业有限公司, 常州启砾教育有限公司, 温州瓯帆商贸有限公司, 湖州竹涧茶业有限公司, 金华婺星置业有限公司, 南通濠景养老有限公司, 台州椒澜机电有限公司, 扬州广汀设计有限公司, 芜湖鸠岸会展有限公司]}
      alike: {shuffle: [上海锦澍商贸有限公司, 上海锦澍商务有限公司]}
      memo: {invoice: 付发票, rest: 尾款, goods: 2月货款, returned: 冲正 原汇款退回付款行}
      others:
        - [收银桥支付有限公司, 门店收款结算, 1]
        - [收银桥支付有限公司, 网店货款结算, 1]
        - [临沂森岙木业有限公司, 付供应商 FP, -1]
        - [杭州驿舟物流有限公司, 运费, -1]
        - [安吉溪塬能源有限公司, 代扣电费, -1]
        - [德清箱屿包装有限公司, 采购款, -1]
      export:
        name: 交易明细_202603.csv
        layout: chinese
        encoding: gbk
        delimiter: ","
        title: 苕溪商业银行 对公账户交易明细
        period: 户名：安吉柳杉家具有限公司 起止日期：2026年3月1日至2026年3月31日
        header: [交易日期, 流水号, 对方户名, 附言, 借方发生额（支出）, 贷方发生额（收入）]
      words: {not_open: 该发票不是未结清状态。, marked: 已标为已付：, owes: 尚欠（元）, returned: 的汇款已被退回，仍未结清。}
