# Writes the night's access log, which was rotated at 02:00.
mkdir logs
paths=(/api/search /api/cart /api/search /health /api/checkout /api/search /api/profile)
for ((i = 0; i < 840; i++)); do
  path=${paths[i % 7]} status=200 bytes=$((180 + i * 37 % 300))
  case $path in
  /api/checkout) path+="?order=$((7100 + i))"; ((i > 250 && i < 470 && i % 3)) && status=$((502 + i % 2)) ;;
  /api/cart) ((i > 420 && i % 5 == 0)) && status=500 ;;
  /api/search) ((i % 4 == 0)) && bytes=500; ((i % 9 == 0)) && status=404 ;;
  /api/profile) ((i % 50 == 0)) && status=500 ;;
  esac
  file=logs/access.log
  ((i < 420)) && file+=.1
  printf '2025-06-12T%02d:%02d:%02dZ GET %s %d %d\n' $((1 + i / 420)) $((i % 420 / 7)) $((i % 7 * 8)) "$path" $status $bytes >>$file
  ((i != 419)) || echo '-- log rotated --' >>$file
done
echo 'Each line: time, method, URL, status, bytes sent.' >logs/README
