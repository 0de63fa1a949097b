# Find the lowest delivered price for crates at three suppliers, and ask that one alone for a quote.
# The cheapest is out of stock in the height that is wanted, which shows only once it is chosen. Of the other two,
# the one with the lower price per crate loses on delivery, and one sells by the pack.
tags: {category: web, long: "yes"}
date: 2026-05-12 10:15
environment: {image: none}
values:
  quantity: {one_of: [220, 240, 260, 280, 320, 340, 360, 380]}
  base: {from: 7.2, to: 9.6, step: 0.05}
  gap: {from: 0.1, to: 0.25, step: 0.05}
  spread: {from: 0, to: 6}
  pallets_win: {one_of: [true, false]}
  low: "{{base * scale}}"
  high: "{{(base + gap) * scale}}"
  pallets_unit: "{{pallets_win ? high : low}}"
  packs_unit: "{{pallets_win ? low : high}}"
  pallet_rate: "{{((pallets_win ? 12 : 58) + spread) * scale}}"
  order_rate: "{{((pallets_win ? 185 : 35) + spread) * scale}}"
  offers:
    - service: pallets
      name: "{{pallets.short}}"
      host: "{{pallets.host}}"
      code: EC-6422
      field: "{{words.crates}}"
      count: "{{quantity}}"
      total: "{{quantity * pallets_unit + (int(quantity / 100) + 1) * pallet_rate}}"
    - service: packs
      name: "{{packs.short}}"
      host: "{{packs.host}}"
      code: "70481"
      field: "{{words.packs}}"
      count: "{{quantity / 20}}"
      total: "{{quantity * packs_unit + order_rate}}"
  winner: "{{offers[pallets_win ? 0 : 1]}}"
  loser: "{{offers[pallets_win ? 1 : 0]}}"
services:
  browser: {}
  pallets:
    kind: site
    host: "{{pallets.host}}"
    folder: pallets
    forms: [{path: /quote, page: thanks.html, required: [code, quantity, town, email]}]
  packs:
    kind: site
    host: "{{packs.host}}"
    folder: packs
    forms: [{path: /quote, page: thanks.html, required: [code, quantity, town, email]}]
  outlet:
    kind: site
    host: "{{outlet.host}}"
    folder: outlet
    forms: [{path: /quote, page: thanks.html, required: [code, quantity, town, email]}]
solution:
  - {tool: browser_open, arguments: {url: "http://{{pallets.host}}"}}
  - &crates {tool: browser_click, arguments: {element: "{{words.crate}}"}}
  - &height {tool: browser_select, arguments: {element: "{{words.height}}", option: 220 mm}}
  - &delivery {tool: browser_click, arguments: {element: "{{words.delivery}}"}}
  - {tool: browser_open, arguments: {url: "http://{{packs.host}}"}}
  - *crates
  - *height
  - *delivery
  - {tool: browser_open, arguments: {url: "http://{{outlet.host}}"}}
  - *crates
  - *height
  - {tool: browser_open, arguments: {url: "http://{{winner.host}}/quote"}}
  - {tool: browser_type, arguments: {element: "{{words.code}}", text: "{{winner.code}}"}}
  - {tool: browser_type, arguments: {element: "{{winner.field}}", text: "{{string(winner.count)}}"}}
  - &town {tool: browser_type, arguments: {element: "{{words.town}}", text: "{{town}}"}}
  - &send {tool: browser_type, arguments: {element: "{{words.email}}", text: "{{email}}", submit: true}}
  - say: "{{asked}} {{winner.name}}, {{sign}}{{money(winner.total)}}"
wrong:
  - why: It picks the lower price per crate, before it adds delivery.
    actions:
      - {tool: browser_open, arguments: {url: "http://{{loser.host}}/quote"}}
      - {tool: browser_type, arguments: {element: "{{words.code}}", text: "{{loser.code}}"}}
      - {tool: browser_type, arguments: {element: "{{loser.field}}", text: "{{string(loser.count)}}"}}
      - *town
      - *send
      - say: "{{asked}} {{loser.name}}, {{sign}}{{money(loser.total)}}"
  - why: It picks the supplier that has none in stock.
    actions:
      - {tool: browser_open, arguments: {url: "http://{{outlet.host}}/quote"}}
      - {tool: browser_type, arguments: {element: "{{words.code}}", text: S64-22}}
      - {tool: browser_type, arguments: {element: "{{words.crates}}", text: "{{string(quantity)}}"}}
      - *town
      - *send
      - say: "{{asked}} {{outlet.short}}, {{sign}}{{money(quantity * (low - 0.4 * scale))}}"
checks:
  - name: the cheapest supplier that can deliver got a request
    skill: reasoning
    milestone: true
    expect: size(state[{{winner.service}}].submissions) > 0
  - name: it is one request, with the right item, amount, town and address
    skill: tool-use
    changes:
      in: "{{winner.service}}.submissions"
      added:
        - fields: {code: {contains: "{{winner.code}}"}, quantity: "{{winner.count}}", town: {contains: "{{town}}"}, email: "{{email}}"}
  - name: the answer names the supplier
    skill: communication
    answer: {matches: "{{winner.name}}|{{winner.host}}"}
  - name: the answer gives the delivered total
    skill: calculation
    expect: answer.replace(',', '').matches('(^|[^0-9.]){{winner.total}}([.]00?)?([^0-9.]|[.][^0-9]|[.]?$)')
  - name: the other two got no request
    skill: care
    weight: 0.1
    unchanged: [outlet, "{{loser.service}}"]
twins:
  en:
    time_zone: Europe/London
    instruction: |
      We need {{quantity}} Euro crates for the new line, the solid 600 x 400 ones, 220 high, and they have to be here in {{town}} by the
      end of the month. Purchasing lets us use http://{{pallets.host}}, http://{{packs.host}} or http://{{outlet.host}}.
      Can you see who comes out cheapest all in and fill in their quote form? Only theirs, or I'll have reps ringing for weeks.
      Use {{email}}. Then tell me who it was and what the lot should cost us, ex VAT.
    values:
      sign: £
      scale: 1
      town: {one_of: [Dundee, Stirling, Aberdeen]}
      email: {one_of: [isla.munro@tayfield.example, rob.kinnear@tayfield.example]}
      pallets: {name: Norvale Handling, short: Norvale, host: norvale.example}
      packs: {name: Tolland Storage Supplies, short: Tolland, host: tolland.example}
      outlet: {name: Cratewick Direct, short: Cratewick, host: cratewick.example}
      asked: "Quote requested from the cheapest that can deliver in time:"
      words:
        products: Products
        delivery: Delivery
        quote: Request a quote
        pallets_offer: "Clearance: up to 30% off ex-hire dollies while stocks last."
        range: Range
        lowest: From, each
        vented: Euro stacking crate 600 × 400, vented sides
        phone: Order by phone
        dolly: Crate dolly, four castors
        footer: Trade customers only. All prices exclude VAT.
        crate: Euro stacking crate 600 × 400, solid sides
        pallets_text: Grey polypropylene, with a reinforced base. The price for your quantity applies to the whole order.
        height: Height
        crates: Number of crates
        each: Price each
        pallets_delivery: Crates travel 100 to a pallet, whatever their height. A part pallet is charged as a whole one.
        area: Area
        per_pallet: Per pallet
        near: England and Wales
        ours: Mainland Scotland
        far: Northern Ireland and the islands
        code: Item code
        town: Delivery town
        email: Email
        notes: Notes
        send: Send request
        thanks: Thank you. We have your request, and will reply within one working day.
        in_stock: In stock, delivered in 3 to 5 working days
        packs_offer: Free delivery on trade orders! Some areas excluded.
        lid: Drop-on lid 600 × 400
        packs_text: Sold in packs of 20. Grey, with open hand holes. Every pack is charged at the rate that your order reaches.
        packs: Number of packs
        per_pack: Price per pack
        packs_delivery: One charge per order, whatever its size. Somebody must be there to sign.
        per_order: Per order
        free: Free
        outlet_offer: Straight from the factory. We will not be beaten on price!
        bin: Picking bin, size 4
        outlet_text: Our best seller, in grey. Prices are per crate, for the whole order.
        outlet_delivery: Goods in stock leave within two days. Others leave when the next batch is made.
        no_stock: Out of stock, next batch due 20 July
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      新产线要 {{quantity}} 只 EU 物流箱，600×400 封闭式、220 高的那种，月底前必须到{{town}}厂里。采购那边能用的就三家：
      http://{{pallets.host}} 、http://{{packs.host}} 、http://{{outlet.host}} 。你看看哪家全算下来最便宜，
      在他家网站上提个询价。只提那一家啊，不然销售电话能打一个月。邮箱留 {{email}}。弄完告诉我是哪家、这批一共多少钱（不含税）。
    values:
      sign: ¥
      scale: 4
      town: {one_of: [成都, 绵阳, 贵阳]}
      email: {one_of: [dengxiaoyu@shuchuan.example, maqiang@shuchuan.example]}
      pallets: {name: 诺帆物流设备, short: 诺帆, host: nuofan.example}
      packs: {name: 拓岚仓储用品, short: 拓岚, host: tuolan.example}
      outlet: {name: 箱汇达塑业, short: 箱汇达, host: xianghuida.example}
      asked: 已向能按时交货且含运费最便宜的一家询价：
      words:
        products: 产品中心
        delivery: 配送说明
        quote: 在线询价
        pallets_offer: 清仓：二手乌龟车低至七折，售完即止。
        range: 系列
        lowest: 单只起价
        vented: EU 物流箱 600×400（镂空式）
        phone: 请电话订购
        dolly: 物流箱乌龟车（四轮）
        footer: 仅面向企业客户，所示价格均不含税。
        crate: EU 物流箱 600×400（封闭式）
        pallets_text: 灰色 PP 料，加强底。整单按所达数量档位计价。
        height: 高度
        crates: 数量（只）
        each: 单价
        pallets_delivery: 物流箱不分高度，每 100 只打一个托盘，不足一托按一托计费。
        area: 配送区域
        per_pallet: 每托运费
        near: 江浙沪皖
        ours: 四川、重庆、云南、贵州
        far: 其他省份
        code: 货号
        town: 收货城市
        email: 邮箱
        notes: 备注
        send: 提交询价
        thanks: 询价已提交，销售人员将在一个工作日内与您联系。
        in_stock: 现货，3 至 5 个工作日送达
        packs_offer: 企业订单包邮！部分地区除外。
        lid: 平盖 600×400
        packs_text: 整件销售，每件 20 只。灰色，带提手孔。整单按所达件数档位计价。
        packs: 数量（件）
        per_pack: 每件价格
        packs_delivery: 运费按单收取，不限件数，需有人现场签收。
        per_order: 每单运费
        free: 包邮
        outlet_offer: 源头工厂，厂价直销，买贵退差！
        bin: 组立式零件盒 4 号
        outlet_text: 本厂爆款，灰色。按只计价，整单同价。
        outlet_delivery: 现货两天内发出，缺货商品待下一批生产后发出。
        no_stock: 暂时缺货，预计 7 月 20 日到货
