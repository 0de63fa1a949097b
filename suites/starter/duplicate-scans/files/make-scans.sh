scan() {
  mkdir -p "$(dirname "$1")"
  printf 'scanned page\n%s\n' "$2" >"$1"
}
scan 'filed/2024/lease.txt' 'Lease of unit 4, signed'
scan 'filed/2024/insurance renewal.txt' 'Policy 88-1204, premium 940'
scan 'filed/2025/boiler service.txt' 'Boiler serviced, no faults'
scan 'filed/2025/boiler service (spare).txt' 'Boiler serviced, no faults'
scan 'filed/2025/receipt.txt' 'Toner, 61.20'
scan 'inbox/lease.txt' 'Lease of unit 4, signed'
scan 'inbox/Scan 0007.txt' 'Policy 88-1204, premium 940'
scan 'inbox/from phone/IMG 2231.txt' 'Boiler serviced, no faults'
scan 'inbox/receipt.txt' 'Paper, 18.75'
scan 'inbox/Scan 0008.txt' 'Fire inspection, passed'
