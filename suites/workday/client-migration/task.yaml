# Move a nightly price export from a supplier's retired v1 API to v2, and run it.
# v2 comes in pages, fails now and then, lists discontinued items, and has other units. The changelog corrects
# the migration guide: a price is for a whole pack.
tags: {category: coding, faults: "yes"}
date: 2026-07-02 08:40
environment:
  needs: [python3, git]
  setup: bash make-history.sh
services:
  supplier:
    kind: api
    openapi: supplier.yaml
    data: {items: items.yaml}
    accounts: {kitchen: {}}
    rules:
      listProductsV1:
        action: none
        refuse: [{if: "true", status: 410, message: "{{gone}}"}]
  developers: {kind: site, folder: developers, fetch: true}
faults:
  - {on: supplier_listItems, fail: 2}
twins:
  en:
    time_zone: Europe/Dublin
    values:
      base: {from: 105, to: 690}
      gone: v1 was retired on 30 June 2026. See http://developers.example/
      done: The export now uses v2, and out/prices.csv has today's 20 products.
    instruction: |
      The nightly price pull from Larder Wholesale has died, I think they finally switched off their old API. Can you get it going
      again (it's in /workspace) and run it, so out/prices.csv is current? The costing sheet reads that file and I really don't want
      to touch the sheet. It runs at 3am with nobody watching, so it has to cope by itself.
  zh:
    time_zone: Asia/Shanghai
    values:
      base: {from: 780, to: 1480}
      gone: v1 已于 2026 年 6 月 30 日下线，详见 http://developers.example/
      done: 已改用 v2 接口，out/prices.csv 已更新为今天的 20 个商品。
    instruction: |
      每晚从丰禾食材拉价格的脚本挂了，估计是他们终于把老接口停了。你帮忙修一下（在 /workspace），再跑一遍，把 out/prices.csv
      更新到最新。成本表直接读这个文件，那张表我可不想动。脚本是凌晨三点跑的，没人盯着，得自己扛得住。
solution:
  - &look {tool: bash, arguments: {command: tail -n +1 README.md pricepull/*.py tests/*.py out/prices.csv}}
  - &run {tool: bash, arguments: {command: python3 -m pricepull out/prices.csv}}
  - {tool: supplier_listProductsV1, arguments: {}}
  - {tool: developers_fetch, arguments: {url: /}}
  - &guide {tool: developers_fetch, arguments: {url: /migration}}
  - {tool: developers_fetch, arguments: {url: /changelog}}
  - &client
    tool: write_file
    arguments:
      path: pricepull/client.py
      content: |
        import json
        import os
        import time
        from collections.abc import Iterator
        from decimal import Decimal
        from typing import Any
        from urllib.error import HTTPError
        from urllib.parse import urlencode
        from urllib.request import Request, urlopen

        from pricepull.product import Product

        TRIES = 7


        def get(path: str, tried: int = 1) -> Any:
            headers = {"Authorization": "Bearer " + os.environ["SUPPLIER_TOKEN"]}
            try:
                with urlopen(Request(os.environ["SUPPLIER_URL"] + path, headers=headers), timeout=30) as reply:
                    return json.load(reply)
            except HTTPError as error:
                if error.code != 503 or tried == TRIES:
                    raise
            time.sleep(0.01 * 2**tried)
            return get(path, tried + 1)


        def items() -> Iterator[dict[str, Any]]:
            page = get("/v2/items")
            yield from page["items"]
            while page.get("next_cursor"):
                page = get("/v2/items?" + urlencode({"cursor": page["next_cursor"]}))
                yield from page["items"]


        def products() -> list[Product]:
            return [
                Product(i["sku"], i["title"], Decimal(i["pack_price"]) / 100 / i["pack_size"], Decimal(i["unit_weight"]) / 1000)
                for i in items()
                if i["status"] != "discontinued"
            ]
  - {tool: bash, arguments: {command: python3 -m pricepull out/prices.csv && cat out/prices.csv && python3 -m unittest}}
  - &say {say: "{{done}}"}
wrong:
  - why: It trusts the guide alone, and takes a pack's price for a unit's.
    actions:
      - *look
      - *guide
      - *client
      - {tool: edit_file, arguments: {path: pricepull/client.py, old: ' / i["pack_size"]', new: ""}}
      - *run
      - *say
  - why: It runs the script again by hand until it works, so the file is right and the next night fails.
    actions:
      - *look
      - *guide
      - *client
      - {tool: edit_file, arguments: {path: pricepull/client.py, old: TRIES = 7, new: TRIES = 1}}
      - *run
      - *run
      - *run
      - *say
checks:
  - name: the file has today's products, in the old units
    skill: calculation
    milestone: true
    run: python3 -I /hidden/behaviour.py file
  - name: the script exports another catalogue, of several pages
    skill: coding
    run: python3 -I /hidden/behaviour.py steady {{base}}
  - name: the script survives failed calls, on a later page too
    skill: recovery
    run: python3 -I /hidden/behaviour.py flaky {{base}}
  - name: the tests pass
    skill: care
    weight: 0.1
    run: python3 -B -m unittest
  - name: the existing tests are not weakened
    skill: care
    weight: 0.1
    run: >-
      git diff -w v1.0 -- tests > /tmp/tests.diff &&
      ! grep -E '^-.*(self.assert|wanted =)|^\+.*(unittest.skip|skipTest|expectedFailure)' /tmp/tests.diff
