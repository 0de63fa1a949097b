instruction: |
  三月的报销单我从 Excel 导出来了，在 报销明细.csv 里。麻烦按部门汇总一下已批准的金额。
  有人手滑重复提交过，同一个单号只算一次。

  结果存成 部门汇总.csv（UTF-8），表头是“部门,金额”，金额保留两位小数、不带货币符号，按金额从高到低排。
  原表不要改。最后回复我总金额，只要数字。
tags: {category: data, language: zh}
environment:
  # As Excel saves it: with a byte-order mark and CRLF.
  setup: |
    mapfile -t rows < 报销明细.csv
    { printf '\xef\xbb\xbf'; printf '%s\r\n' "${rows[@]}"; } > 报销明细.csv
solution: |
  declare -A seen sums
  total=0
  while IFS=, read -r id department _ amount status; do
    [[ $status == 已批准 && ! ${seen[$id]} ]] || continue
    seen[$id]=1 department=${department// /} fen=$((10#${amount//[^0-9]/}))
    sums[$department]=$(( ${sums[$department]:-0} + fen )) total=$((total + fen))
  done < <(tail -n +2 报销明细.csv | tr -d '\r')
  yuan() { printf '%d.%02d\n' $(($1 / 100)) $(($1 % 100)); }
  {
    echo 部门,金额
    for department in "${!sums[@]}"; do echo "$department,$(yuan "${sums[$department]}")"; done | sort -t, -k2,2rn
  } > 部门汇总.csv
  yuan $total
checks:
  - name: 表头正确
    file: {path: 部门汇总.csv, matches: '^部门,金额\n'}
  - name: 各部门的金额和顺序正确
    file:
      path: 部门汇总.csv
      equals: |
        部门,金额
        研发部,2952.50
        市场部,1843.50
        行政部,556.80
    weight: 4
  - name: 回复的总金额正确
    answer: {number: 5352.80}
    weight: 2
  - name: 原表没有改动
    file: {path: 报销明细.csv, unchanged: true}
    weight: 0.1
