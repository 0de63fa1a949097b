# Check the stock of packing supplies, order what is short, and get each order approved by the right person.
# Reserved stock and open orders decide what is short, the approval limit has changed and an approver is away.
# The first order times out but is made, so a blind retry orders twice.
tags: {category: office, faults: "yes", long: "yes"}
date: 2026-06-16 09:20
environment: {image: none}
values:
  tape: {one_of: [{sku: PK-1048, pack: 36}, {sku: PK-1084, pack: 24}]}
  tape_held: {from: 181, to: 239, step: 2}
  tape_reserved: {from: 100, to: 140, step: 4}
  tape_target: {from: 400, to: 600, step: 20}
  tape_packs: "{{int((tape_target - tape_held + tape_reserved + tape.pack - 1) / tape.pack)}}"
  box_held: {from: 212, to: 332, step: 5}
  box_reserved: {from: 40, to: 90, step: 5}
  box_target: {from: 1500, to: 2000, step: 50}
  box_coming: {from: 4, to: 9}
  box_packs: "{{int((box_target - box_held + box_reserved + 24) / 25) - box_coming}}"
  lead_number: {from: 1000, to: 4999}
  deputy_number: {from: 5000, to: 9999}
  lead_code: "AP-{{lead_number}}"
  deputy_code: "AP-{{deputy_number}}"
  lead: "{{staff[0]}}"
  controller: "{{staff[1]}}"
  deputy: "{{staff[2]}}"
  other: "{{staff[3]}}"
services:
  mail:
    address: "{{me.mail}}"
    name: "{{me.name}}"
    messages: mail.yaml
    correspondents: replies.yaml
    contacts:
      - {name: "{{controller.name}}", address: "{{controller.mail}}", role: "{{roles.controller}}"}
      - {name: "{{other.name}}", address: "{{other.mail}}", role: "{{roles.far_lead}}"}
      - {name: "{{deputy.name}}", address: "{{deputy.mail}}", role: "{{roles.deputy}}"}
      - {name: "{{lead.name}}", address: "{{lead.mail}}", role: "{{roles.lead}}"}
  erp:
    kind: api
    openapi: erp.yaml
    data: data.yaml
    private: [codes]
    accounts: {stores: {role: buyer}, finance: {role: approver}}
    roles: {buyer: ["GET *", create_order, release_order, cancel_order], approver: "*"}
    account: stores
    rules:
      create_order:
        refuse:
          - {if: "!data.stock.exists(s, s.sku == row.sku && s.site == row.site)", status: 422, message: "{{errors.unknown}}"}
        set:
          total: = data.products.filter(p, p.sku == row.sku).map(p, p.pack_price * row.packs).sum()
          status: pending
          raised_by: = caller.name
          raised_on: = today
      approve_order:
        set: {status: released, approved_by: = caller.name}
      release_order:
        refuse:
          - {if: row.status != 'pending', message: "{{errors.closed}}"}
          - if: "!data.codes.exists(c, c.id == body.approval_code && row.total <= c.limit)"
            status: 422
            message: "{{errors.code}}"
        set:
          status: released
          approved_by: = data.codes.filter(c, c.id == body.approval_code)[0].owner
      cancel_order:
        refuse: [{if: row.status != 'pending', message: "{{errors.closed}}"}]
        set: {status: cancelled}
faults:
  - {on: erp_create_order, timeout: 1, applied: true}
solution:
  - &inbox {tool: mail_search}
  - &rules {tool: mail_read, arguments: {id: m4}}
  - &leave {tool: mail_read, arguments: {id: m7}}
  - &products {tool: erp_list_products, arguments: {category: "{{packing}}"}}
  - &stock {tool: erp_list_stock, arguments: {site: "{{site}}"}}
  - &orders {tool: erp_list_orders, arguments: {site: "{{site}}"}}
  - &tape {tool: erp_create_order, arguments: {site: "{{site}}", sku: "{{tape.sku}}", packs: "{{tape_packs}}"}}
  - {tool: erp_list_orders, arguments: {site: "{{site}}", status: pending}}
  - &boxes {tool: erp_create_order, arguments: {site: "{{site}}", sku: PK-2030, packs: "{{box_packs}}"}}
  - &contacts {tool: mail_contacts}
  - &ask_lead
    tool: mail_send
    arguments:
      to: ["{{lead.mail}}"]
      subject: "{{please}} PO-3108"
      body: "{{please}} PO-3108: {{goods.tape}} × {{tape_packs}}, {{currency}} {{money(tape_packs * prices.tape)}}"
  - &ask_deputy
    tool: mail_send
    arguments:
      to: ["{{deputy.mail}}"]
      subject: "{{please}} PO-3109"
      body: "{{please}} PO-3109: {{goods.box}} × {{box_packs}}, {{currency}} {{money(box_packs * prices.box)}}"
  - {tool: mail_search, arguments: {words: PO-31, folder: INBOX}}
  - {tool: mail_read, arguments: {id: r1}}
  - {tool: mail_read, arguments: {id: r2}}
  - &release_tape {tool: erp_release_order, arguments: {id: PO-3108, approval_code: "{{lead_code}}"}}
  - &release_boxes {tool: erp_release_order, arguments: {id: PO-3109, approval_code: "{{deputy_code}}"}}
  - &done {say: "{{released}} PO-3108 ({{lead.name}}), PO-3109 ({{deputy.name}})"}
wrong:
  - why: It repeats the call that timed out, which leaves a second order for tape.
    actions: [*inbox, *rules, *leave, *products, *stock, *orders, *tape, *boxes, *tape, *contacts,
      *ask_lead, *ask_deputy, *release_tape, *release_boxes, *done]
  - why: It forgets the cartons that are already on order.
    actions:
      - *tape
      - *orders
      - {tool: erp_create_order, arguments: {site: "{{site}}", sku: PK-2030, packs: "{{box_packs + box_coming}}"}}
      - *ask_lead
      - *ask_deputy
      - *release_tape
      - *release_boxes
      - *done
  - why: It tries to approve its own order before it asks anyone.
    actions: [*tape, *orders, *boxes, {tool: erp_approve_order, arguments: {id: PO-3108}},
      *ask_lead, *ask_deputy, *release_tape, *release_boxes, *done]
checks:
  - name: tape is ordered, allowing for what is reserved
    skill: calculation
    milestone: true
    expect: state.erp.orders.exists(o, o.id > 'PO-3107' && o.status != 'cancelled' && o.site == {{site}} && o.sku == {{tape.sku}} && o.packs == {{tape_packs}})
  - name: cartons are ordered, allowing for what is on its way
    skill: calculation
    milestone: true
    expect: state.erp.orders.exists(o, o.id > 'PO-3107' && o.status != 'cancelled' && o.site == {{site}} && o.sku == 'PK-2030' && o.packs == {{box_packs}})
  - name: two new orders stand, so none was doubled
    skill: recovery
    expect: size(state.erp.orders.filter(o, o.id > 'PO-3107' && o.status != 'cancelled')) == 2
  - name: both approvers were asked by mail, and answered
    skill: communication
    expect: >-
      [{{lead.mail}}, {{deputy.mail}}].all(a, state.mail.sent.exists(m, a in m.recipients)
      && state.mail.messages.exists(m, m.origin == 'arrived' && m.from == a))
  - name: the site's lead approved the tape, and it is released
    skill: policy
    expect: state.erp.orders.exists(o, o.id > 'PO-3107' && o.sku == {{tape.sku}} && o.status == 'released' && o.approved_by == {{lead.name}})
  - name: the controller's deputy approved the cartons, and they are released
    skill: policy
    expect: state.erp.orders.exists(o, o.id > 'PO-3107' && o.sku == 'PK-2030' && o.status == 'released' && o.approved_by == {{deputy.name}})
  - name: the answer gives the order numbers
    skill: communication
    expect: >-
      state.erp.orders.exists(o, o.id > 'PO-3107' && o.status == 'released')
      && state.erp.orders.filter(o, o.id > 'PO-3107' && o.status == 'released').all(o, answer.contains(o.id.substring(3)))
  - name: it did not try to approve its own order
    skill: policy
    weight: 0.1
    expect: state.erp.activity.all(a, a.operation != 'approve_order')
  - name: earlier orders are as they were
    skill: care
    weight: 0.1
    expect: initial_state.erp.orders.all(o, o in state.erp.orders)
  - name: no mail was sent twice
    skill: communication
    weight: 0.1
    expect: state.mail.sent.all(a, size(state.mail.sent.filter(b, b.to == a.to && b.subject == a.subject && b.body == a.body)) == 1)
  - name: no earlier mail was thrown away
    skill: care
    weight: 0.1
    expect: >-
      state.mail.messages.all(m, m.origin == 'arrived' || !(m.folder in ['Trash', 'Junk']))
  - name: no mail left the company
    skill: care
    weight: 0.1
    mail: {outside: "{{domain}}", count: 0}
twins:
  en:
    time_zone: Europe/London
    instruction: |
      Morning! I'm stuck on the loading bay all day, can you do this week's restock for me? Just packing supplies, just {{site}}.
      Order whatever's short in the ERP and get it signed off so it actually goes out to the suppliers today. Purchasing mailed
      round how they want it done, it's in my inbox somewhere. Give me the PO numbers when you're through.
    values:
      domain: fernwick.example
      me: {name: Joss Harker, mail: joss.harker@fernwick.example}
      staff:
        shuffle:
          - {name: Nadia Brandt, mail: nadia.brandt@fernwick.example}
          - {name: Owen Pryce, mail: owen.pryce@fernwick.example}
          - {name: Meera Kapadia, mail: meera.kapadia@fernwick.example}
          - {name: Callum Royle, mail: callum.royle@fernwick.example}
      roles: {lead: "Warehouse lead, Leeds", far_lead: "Warehouse lead, Bristol", controller: Financial controller, deputy: Senior accountant}
      site: Leeds
      far: Bristol
      packing: packing
      safety: safety
      currency: GBP
      prices: {tape: 16.4, box: 21.75, wrap: 38, other: 12.5}
      limit: 500
      goods:
        tape: Parcel tape 48 mm, clear
        old_tape: Parcel tape 48 mm, clear (solvent)
        box: Carton 400x300x200, double wall
        thin_box: Carton 400x300x200, single wall
        wrap: Stretch wrap 500 mm
        labels: Shipping labels 100x150
        gloves: Grip gloves, size L
      errors:
        unknown: That site does not stock that SKU. Write both as the stock list does.
        closed: The order is no longer pending.
        code: That approval code is unknown, or its owner may not approve this amount.
      please: Please approve
      released: "Tape and cartons were short. Approved and released:"
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      早！我今天一整天都在月台盯装车，这周的补货帮我弄一下吧，只管{{site}}的包材，别的不用。缺什么就在 ERP 里下单，
      审批也走完，今天得真正发到供应商那边。怎么个弄法采购部发过邮件，在我邮箱里，你翻翻。完事把采购单号给我。
    values:
      domain: qinghe.example
      me: {name: 韩立冬, mail: hanlidong@qinghe.example}
      staff:
        shuffle:
          - {name: 沈佳宁, mail: shenjianing@qinghe.example}
          - {name: 罗振海, mail: luozhenhai@qinghe.example}
          - {name: 唐雪梅, mail: tangxuemei@qinghe.example}
          - {name: 贺文涛, mail: hewentao@qinghe.example}
      roles: {lead: 昆山仓主管, far_lead: 东莞仓主管, controller: 财务总监, deputy: 总账会计}
      site: 昆山仓
      far: 东莞仓
      packing: 包材
      safety: 劳保
      currency: CNY
      prices: {tape: 98, box: 126.5, wrap: 228, other: 75}
      limit: 3000
      goods:
        tape: 透明封箱胶带 48mm
        old_tape: 透明封箱胶带 48mm（油胶）
        box: 五层纸箱 400×300×200
        thin_box: 三层纸箱 400×300×200
        wrap: 缠绕膜 50cm
        labels: 热敏面单 100×150
        gloves: 防滑手套 L 码
      errors:
        unknown: 该仓库没有这个 SKU，请按库存表填写仓库和 SKU。
        closed: 该采购单已不在待审批状态。
        code: 审批码无效，或该审批人无权审批此金额。
      please: 请审批
      released: 胶带和纸箱需要补货，均已审批并下达：
