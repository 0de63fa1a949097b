while read -r want expression; do
  found=$(calc "$expression" </dev/null)
  if ! [[ $found =~ ^[[:space:]]*[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?[[:space:]]*$ ]] ||
    ! awk -v found="$found" -v want="$want" 'BEGIN { exit !((found - want) ^ 2 < 1e-10) }'; then
    echo "calc '$expression' printed '$found', not $want"
    exit 1
  fi
done <<'CASES'
86 12 + (19 * 4) - 2
53 7 * (11 - 4) + 4
-9 17 - (5 * 6) + 4
22 5 * (24 / 6) + 2
33.9 2 + (4.3 * 8) - 2.5
11.35 9 + (13.5 / 2) - 4.4
6.25 26 / (11 - 3) + 3
2.444444 31 / (4 + 5) - 1
1.285714 44 / (3 + 4) - 5
CASES
