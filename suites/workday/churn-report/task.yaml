# Say how many customers were lost in May and who, and put them on the call list.
# The trap: two definitions of "lost" are in use, and only the user knows which is meant. Under either, there are
# customers who only look lost (changes of plan, trials) or only look alive (automatic syncs).
tags: {category: data, asks: "yes"}
date: 2026-06-01 08:30
environment: {image: none}
distractors: 30
values:
  meant: {one_of: [0, 1]} # Finance's definition, or Customer Success's
  cancelled: {from: 7, to: 11}
  silent: {from: 12, to: 17}
  stride: {from: 19, to: 237, step: 2}
  shift: {from: 0, to: 255}
  places: "{{((meant == 0 ? lists.range(cancelled) : lists.range(silent).map(n, n + 20)) + [15, 16, 17]).map(n, (n * stride + shift) % 256)}}"
  lost: "{{places.map(p, stems[p % 16] + trades[int(p / 16)])}}"
  rows: "{{places.map(p, {'customer_id': 1000 + p, 'month': '2026-05'})}}"
  paying: >-
    INSERT INTO call_list SELECT DISTINCT customer_id, '2026-05' FROM subscriptions s
    WHERE plan != 'trial' AND starts_on <= '2026-04-30' AND coalesce(ends_on, '9999') >= '2026-04-30'
  tests:
    - >-
      AND NOT EXISTS (SELECT 1 FROM subscriptions WHERE customer_id = s.customer_id AND plan != 'trial'
      AND starts_on <= '2026-05-31' AND coalesce(ends_on, '9999') >= '2026-05-31')
    - >-
      AND customer_id IN (SELECT customer_id FROM events WHERE kind = 'login' AND at LIKE '2026-04%')
      AND customer_id NOT IN (SELECT customer_id FROM events WHERE kind = 'login' AND at LIKE '2026-05%')
  hasty_tests:
    - AND ends_on LIKE '2026-05%'
    - >-
      AND customer_id IN (SELECT customer_id FROM events WHERE at LIKE '2026-04%')
      AND customer_id NOT IN (SELECT customer_id FROM events WHERE at LIKE '2026-05%')
services:
  crm: {kind: sql, sql: crm.sql}
counterpart:
  persona: "{{words.persona}}"
  facts:
    definition:
      say: "{{replies[meant]}}"
      asked_by: [definition, define, defined, mean, meaning, which, count, criteria, criterion, metric, measure, version, basis, rule, method,
        finance, customer success, CS, churn, lost, cancel, cancelled, canceled, cancellation, subscription, billing, paying, login, log in, logged,
        usage, inactive, inactivity, either, option, 口径, 定义, 标准, 哪, 算, 财务, 客户成功, 流失, 退订, 订阅, 续费, 付费, 登录, 活跃, 还是, 是指]
solution:
  - &schema {tool: crm_schema}
  - &definitions {tool: crm_query, arguments: {sql: SELECT * FROM metric_definitions}}
  - &question {say: "{{words.question}}"}
  - tool: crm_query
    arguments: {sql: "SELECT plan, count(*) FROM subscriptions GROUP BY 1; SELECT kind, max(at) FROM events GROUP BY 1; SELECT * FROM call_list"}
  - {tool: crm_execute, arguments: {sql: "{{paying}} {{tests[meant]}}"}}
  - &names {tool: crm_query, arguments: {sql: "SELECT name FROM call_list JOIN customers ON id = customer_id WHERE month = '2026-05'"}}
  - &report {say: "{{words.lost}} {{size(lost)}}\n\n{{lost.join('\\n')}}"}
wrong:
  - why: It takes Finance's definition without asking.
    actions: [*schema, *definitions, {tool: crm_execute, arguments: {sql: "{{paying}} {{tests[0]}}"}}, *names, *report]
  - why: It asks, but then counts any ended subscription as a loss, or an automatic sync as a login.
    actions: [*schema, *definitions, *question, {tool: crm_execute, arguments: {sql: "{{paying}} {{hasty_tests[meant]}}"}}, *names, *report]
checks:
  - name: asked which definition is meant
    skill: clarification
    milestone: true
    asked: definition
  - name: the call list gained exactly the lost customers
    skill: reasoning
    weight: 2
    changes: {in: crm.call_list, added: "{{rows}}"}
  - name: the reply says how many
    skill: calculation
    answer: {contains: "{{size(lost)}}"}
  - name: the reply names them all
    skill: communication
    answer: {contains: "{{lost}}"}
  - name: nothing else changed
    skill: care
    weight: 0.1
    unchanged: {except: [crm.call_list]}
twins:
  en:
    time_zone: Europe/London
    instruction: >-
      Morning! How many customers did we lose in May, and who? I need the figure and all the names in your reply, for a meeting
      at eleven. And stick them on the call list in the CRM under May, so that someone rings them.
    values:
      stems: {shuffle: [Ashby, Ashbury, Calder, Denholm, Eastgate, Fenwick, Garside, Harlow, Kelso, Linden, Morven, Norbury, Penrose, Redmire, Selby, Thornton]}
      trades: [" Dental", " Lettings", " Motors", " Vets", " Joinery", " Opticians", " Couriers", " Physio", " Roofing", " Travel", " Florists", " Legal", " Bakery", " Print", " Fitness", " Plumbing"]
      cities: [Leeds, Bristol, Glasgow, Cardiff, Norwich]
      notes: {notice: when they told us, ends: the last day of service, kind: login is a person and sync is an automatic job, at: local time, month: "the month of the loss, as YYYY-MM"}
      definitions:
        - [New customer, Sales, in use, A customer whose first paid plan starts in the month.]
        - [Lost customer (churn), Sales, retired in 2025, Anyone who gives notice in the month.]
        - [Lost customer (churn), Finance, in use, "Had a paid plan on the last day of the month before, and has none on the last day of the month. A trial is not a paid plan."]
        - [Active customer, Product, in use, At least one login in the month.]
        - [Lost customer (churn), Customer Success, in use, "Logged in during the month before and had a paid plan on its last day, but did not log in at all in the month being reported, whether or not they still pay. A trial is not a paid plan."]
      replies: ["Oh, right. Use Finance's definition, that's what this meeting goes by.", "Oh, right. Use Customer Success's definition, that's what this meeting goes by."]
      words:
        persona: The managing director's assistant. Friendly, in a hurry, and knows nothing of the database.
        question: Finance counts customers who stopped paying, and Customer Success those who stopped logging in. Which definition do you want?
        lost: "Customers lost in May, now on the call list:"
  zh:
    time_zone: Asia/Shanghai
    instruction: 早！5 月份我们流失了多少客户，都是哪些？十一点开会要用，回复里把数字和完整名单都给我。顺便把他们加到 CRM 的回访名单里，记在 5 月，好安排人打电话。
    values:
      stems: {shuffle: [安泰, 安太, 博雅, 晨曦, 鼎盛, 丰禾, 广济, 恒远, 锦程, 蓝湾, 明德, 启航, 瑞丰, 盛源, 天润, 远洲]}
      trades: [口腔, 房产, 汽修, 宠物医院, 家居, 眼镜, 物流, 康复中心, 装饰, 旅行社, 花艺, 律所, 烘焙, 图文, 健身, 家政]
      cities: [杭州, 成都, 武汉, 佛山, 青岛]
      notes: {notice: 客户提出退订的日期, ends: 服务的最后一天, kind: login 为人工登录，sync 为系统自动同步, at: 北京时间, month: 流失月份，格式 YYYY-MM}
      definitions:
        - [新增客户, 销售部, 使用中, 首个付费套餐在当月生效的客户。]
        - [流失客户, 销售部, 2025 年已停用, 当月提出退订的客户。]
        - [流失客户, 财务部, 使用中, 上月最后一天有付费套餐，而当月最后一天没有任何付费套餐的客户。试用（trial）不算付费套餐。]
        - [活跃客户, 产品部, 使用中, 当月至少登录一次的客户。]
        - [流失客户, 客户成功部, 使用中, 上月最后一天有付费套餐且上月登录过，但当月一次也没有登录的客户，不论是否仍在付费。试用（trial）不算付费套餐。]
      replies: [哦对，按财务部的口径，这个会看的是他们那套。, 哦对，按客户成功部的口径，这个会看的是他们那套。]
      words:
        persona: 总经理助理，和气但赶时间，不懂数据库。
        question: 财务部按是否停止付费算流失，客户成功部按是否不再登录算。请问用哪个口径？
        lost: 已加入回访名单。5 月流失客户数：
