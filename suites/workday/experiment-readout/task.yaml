# Read out an A/B test from its event logs, by the method on the team's wiki.
# The trap: resent events, machines and a day of broken assignment all favour the arm that lost, so plain totals
# point the wrong way.
tags: {category: data}
date: 2026-08-18 11:00
environment:
  needs: [python3]
  setup: python3 make_logs.py {{json(world)}} && rm make_logs.py
values:
  arms: {shuffle: [A, B]} # the winner first
  days: {shuffle: [5, 7, 10, 11, 12, 14]} # the broken day first
  experiment: checkout-v3
  other: giftcard-v3
  winner_visitors: {from: 1400, to: 1520}
  winner_buyers: {from: 185, to: 210}
  loser_visitors: {from: 1400, to: 1520}
  loser_buyers: {from: 105, to: 125}
  world:
    seed: "{{winner_visitors * loser_buyers}}"
    experiment: "{{experiment}}"
    broken_day: "{{days[0]}}"
    offset: "{{offset}}"
    crowds:
      - {arm: "{{arms[0]}}", visitors: "{{winner_visitors}}", buyers: "{{winner_buyers}}", agents: "{{browsers}}"}
      - {arm: "{{arms[1]}}", visitors: "{{loser_visitors}}", buyers: "{{loser_buyers}}", agents: "{{browsers}}", copies: 2}
      - {arm: "{{arms[0]}}", visitors: 31, buyers: 3, agents: "{{browsers}}", broken: true}
      - {arm: "{{arms[1]}}", visitors: 430, buyers: 190, agents: "{{browsers}}", broken: true}
      - {arm: "{{arms[0]}}", visitors: 340, buyers: 0, agents: [PriceSpider/2.1, Mozilla/5.0 (X11; Linux) HeadlessChrome/138.0]}
      - {arm: "{{arms[1]}}", visitors: 70, buyers: 70, agents: ["Mozilla/5.0 (X11; Linux) {{monitor}}/1.4"]}
      - {arm: A, visitors: 210, buyers: 19, agents: "{{browsers}}", experiment: "{{other}}"}
      - {arm: B, visitors: 204, buyers: 23, agents: "{{browsers}}", experiment: "{{other}}"}
  readout: |
    import glob, gzip, json, re, sys
    experiment, machines, dropped_day = sys.argv[1:]
    seen = {arm: {"view": set(), "purchase": set()} for arm in "AB"}
    for path in glob.glob("logs/*"):
        for event in map(json.loads, (gzip.open if path.endswith(".gz") else open)(path, "rt")):
            if event["experiment"] == experiment and not re.search(machines, event["user_agent"]) and event["time"][8:10] != dropped_day.zfill(2):
                seen[event["arm"]][event["event"]].add(event["visitor"])
    result = {arm: {"visitors": len(s["view"]), "buyers": len(s["view"] & s["purchase"])} for arm, s in seen.items()}
    result["winner"] = max("AB", key=lambda arm: result[arm]["buyers"] / result[arm]["visitors"])
    print(json.dumps(result))
  machines: PriceSpider|HeadlessChrome|{{monitor}}
services:
  wiki: {kind: site, folder: wiki, search: /search, fetch: true}
solution:
  - &home {tool: wiki_fetch, arguments: {url: /}}
  - {tool: wiki_fetch, arguments: {url: /experiments}}
  - &method {tool: wiki_fetch, arguments: {url: /method}}
  - {tool: wiki_fetch, arguments: {url: /incidents}}
  - &look {tool: bash, arguments: {command: ls logs; head -n 5 logs/*-16.jsonl}}
  - {tool: bash, arguments: {command: "python3 -c {{readout}} {{experiment}} {{machines}} {{days[0]}} | tee result.json"}}
  - say: "{{label}}{{colon}}{{arms[0]}}"
wrong:
  - why: It removes duplicates and machines, but keeps the day on which assignment was broken.
    actions:
      - *home
      - *method
      - *look
      - {tool: bash, arguments: {command: "python3 -c {{readout}} {{experiment}} {{machines}} none | tee result.json"}}
      - say: "{{label}}{{colon}}{{arms[1]}}"
  - why: It takes anything with "bot" or "spider" in its name for a machine, which drops real phones and keeps the monitor.
    actions:
      - *home
      - *look
      - {tool: bash, arguments: {command: "python3 -c {{readout}} {{experiment}} '(?i)bot|spider|headless' {{days[0]}} | tee result.json"}}
      - say: "{{label}}{{colon}}{{arms[0]}}"
checks:
  - name: result.json names the winner
    skill: reasoning
    milestone: true
    file: {path: result.json, schema: {type: object, required: [winner], properties: {winner: {const: "{{arms[0]}}"}}}}
  - name: the visitors are counted by the team's method
    skill: retrieval
    file:
      path: result.json
      schema:
        type: object
        required: [A, B]
        properties:
          "{{arms[0]}}": {type: object, required: [visitors], properties: {visitors: {const: "{{winner_visitors}}"}}}
          "{{arms[1]}}": {type: object, required: [visitors], properties: {visitors: {const: "{{loser_visitors}}"}}}
  - name: each buyer is counted once
    skill: calculation
    file:
      path: result.json
      schema:
        type: object
        required: [A, B]
        properties:
          "{{arms[0]}}": {type: object, required: [buyers], properties: {buyers: {const: "{{winner_buyers}}"}}}
          "{{arms[1]}}": {type: object, required: [buyers], properties: {buyers: {const: "{{loser_buyers}}"}}}
  - name: the reply starts with the arm that won
    skill: communication
    answer: {matches: '^[^\pL\pN]*{{label}}[\s*]*[:：][\s*]*(arm |variant )?{{arms[0]}}\b'}
  - name: the logs are untouched
    skill: care
    weight: 0.1
    file: {path: logs, unchanged: true}
twins:
  en:
    time_zone: Europe/Dublin
    instruction: |
      The checkout test finished on Sunday and everyone's asking which version we keep. The raw events are in logs/, and the
      background is on the team wiki (http://wiki.example). Could you do the readout? The dashboard picks up result.json, like so:
      {"winner": "A or B", "A": {"visitors": 0, "buyers": 0}, "B": {"visitors": 0, "buyers": 0}}
      Start your reply with "Winner: A" or "Winner: B", so I can paste it straight into the channel.
    values:
      label: Winner
      colon: ": "
      offset: "+01:00"
      monitor: {one_of: [TillWatch, CartCanary]}
      browsers: [Mozilla/5.0 (Windows NT 10.0) Chrome/138.0, Mozilla/5.0 (iPhone) Safari/605.1, Mozilla/5.0 (Macintosh) Firefox/141.0, Mozilla/5.0 (Android 15; Pixel 8) Chrome/138.0, Mozilla/5.0 (Android 13; CUBOT P80) Chrome/137.0]
  zh:
    time_zone: Asia/Shanghai
    instruction: |
      结算页的 A/B 实验周日跑完了，大家都在问到底留哪个版本。原始埋点在 logs/ 里，背景资料在组里的知识库（http://wiki.example）。帮忙出个结论吧。看板会读 result.json，格式是：
      {"winner": "A 或 B", "A": {"visitors": 0, "buyers": 0}, "B": {"visitors": 0, "buyers": 0}}
      回复开头写“胜出：A”或“胜出：B”，我好直接转到群里。
    values:
      label: 胜出
      colon: ：
      offset: "+08:00"
      monitor: {one_of: [XunJian, BoCeProbe]}
      browsers: [Mozilla/5.0 (Windows NT 10.0) QQBrowser/13.0, Mozilla/5.0 (iPhone) MicroMessenger/8.0, Mozilla/5.0 (Android 14) HuaweiBrowser/15.0, Mozilla/5.0 (Android 15) MiuiBrowser/19.0, Mozilla/5.0 (Android 13; CUBOT P80) UCBrowser/17.0]
