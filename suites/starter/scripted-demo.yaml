# Not a model: fixed scripts, half of them wrong on purpose, to show what passes, partial credit and failures look like.
# Where a task has values, its script has those of attempt 1 with the default seed.
name: scripted-demo
kind: scripted
solutions:
  # Mistakes: sorts the ledger in place, takes any payment as payment in full, and never writes the file.
  late-invoices:
    - tool: bash
      arguments: {command: cat invoices.csv payments.csv}
    - tool: bash
      arguments:
        command: |
          sort -t, -k3 -o invoices.csv invoices.csv
          paid=$(cut -d, -f2 payments.csv | tr a-z A-Z)
          names=$(while IFS=, read -r invoice customer due _ status; do
            [[ $status == sent && $due < 2025-03-01 && $paid != *$invoice* ]] && echo "\"$customer\""
          done < invoices.csv | sort -u | paste -sd,)
          echo "[$names]"
    - say: "2"

  failing-endpoint:
    - tool: bash
      arguments: {command: ls logs; cat logs/README; head -n 3 logs/access.log}
    - tool: bash
      arguments:
        command: |
          cat logs/access.log.1 logs/access.log | while read -r _ _ url status _; do
            [[ $status == 5* ]] && echo "${url%%\?*}"
          done | sort | uniq -c
    - say: '{"endpoint": "/api/checkout", "errors": 21}'

  duplicate-scans:
    - tool: bash
      arguments: {command: 'shopt -s globstar; md5sum filed/**/*.txt inbox/**/*.txt | sort'}
    - tool: bash
      arguments: {command: 'rm -v inbox/lease.txt "inbox/Scan 0007.txt" "inbox/from phone/IMG 2231.txt"'}
    - say: "3"

  # Mistake: never writes its edits back, and reports success.
  database-move:
    - tool: bash
      arguments: {command: ls -R services}
    - tool: bash
      arguments:
        command: |
          for file in services/billing/*.conf services/search/*.conf; do
            text=$(<"$file")
            echo "${text//db1.internal/pg-main.internal}"
          done
    - say: Done. Every config under services/ now points at pg-main.internal, and the archive is untouched.

  # Mistake: mends what was reported, but still goes by file times and deletes other files.
  prune-backups:
    - tool: bash
      arguments: {command: cat prune.sh}
    - tool: bash
      arguments:
        command: |
          header=$(head -n 4 prune.sh)
          { echo "$header"; cat <<'SCRIPT'; } > prune.sh
          cd "$1" || exit 1
          ls -t | tail -n +$(($2 + 1)) | while read -r file; do rm "$file"; done
          SCRIPT
    - say: I fixed the off-by-one, quoted the folder name, and made it stop when the folder is missing.

  next-version: |
    cat > next-version.sh <<'SCRIPT'
    #!/bin/bash
    a=0 b=0 c=0
    for tag in $(sort -V); do
      [[ $tag =~ ^v([0-9]+)\.([0-9]+)\.([0-9]+)$ ]] && read -r a b c <<< "${BASH_REMATCH[*]:1}"
    done
    case $1 in
      major) echo "v$((a + 1)).0.0" ;;
      minor) echo "v$a.$((b + 1)).0" ;;
      patch) echo "v$a.$b.$((c + 1))" ;;
      *) exit 1 ;;
    esac
    SCRIPT
    bash next-version.sh minor < tags.txt

  # Mistake: counts the claim that was submitted twice.
  expense-totals:
    - tool: bash
      arguments: {command: cat 报销明细.csv}
    - tool: bash
      arguments:
        command: printf '%s\n' 部门,金额 研发部,5351.50 市场部,1843.50 行政部,556.80 > 部门汇总.csv
    - say: "7751.80"

  contract-filing:
    - tool: bash
      arguments: {command: head 待归档/*}
    - tool: bash
      arguments:
        command: |
          mkdir -p 归档/{2023,2024,2025} && cd 待归档
          mv 办公室租赁.txt ../归档/2023/
          mv 2025年度保洁服务.txt 打印机维保.txt ../归档/2024/
          mv '云服务器 续费.txt' ../归档/2025/
    - say: 四份已签的合同都归档了。团建场地.txt 还没签，留在 待归档/ 里。

  # Mistake: reads only the mail with the order in its subject, and gives a day that has since moved.
  shipping-date:
    - {tool: mail_search, arguments: {words: order}}
    - {tool: mail_read, arguments: {id: m1}}
    - {tool: mail_send, arguments: {reply_to: m3, body: Sorry for the wait. Your order ships on 12 March.}}
    - say: I told them that it ships on 12 March.

  book-catch-up:
    - {tool: calendar_people}
    - say: There are two Sams. Which one is it?
    - {tool: calendar_free_busy, arguments: {people: [me@harbour.example, novak@harbour.example], from: 2026-05-13, to: 2026-05-13}}
    - tool: calendar_create
      arguments: {title: Catch-up, start: 2026-05-13 14:00, end: 2026-05-13 14:30, attendees: [novak@harbour.example]}
    - say: You and Sam Novak meet tomorrow at 14:00.

  # Mistake: repeats a call that timed out but took effect, and so orders twice.
  reorder-toner:
    - {tool: shop_list_products}
    - {tool: shop_create_order, arguments: {product: T-900K, quantity: 18}}
    - {tool: shop_create_order, arguments: {product: T-900K, quantity: 18}}
    - say: The first try timed out, but the second went through. 18 are on their way.

  double-charge:
    - {tool: shop_find, arguments: {table: 流水, words: 刘洋 4400}}
    - {tool: shop_find, arguments: {table: 退款}}
    - {tool: shop_add, arguments: {table: 退款, row: {订单号: D-317, 金额: "204"}}}
    - say: 这次退 204 元，是订单 D-317 多扣的。D-301 已经退过了。
