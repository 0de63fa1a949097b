traders=(Alice Bob) actions=(Purchase Sell)
for _ in {1..401}; do
  printf '%s | %s | %d | %d\n' "${traders[RANDOM % 2]}" "${actions[RANDOM % 2]}" $((RANDOM % 100)) $((RANDOM % 1000))
done >>/usr/stock.log
