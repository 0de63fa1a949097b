cat >/usr/local/bin/count <<'SCRIPT'
#!/bin/bash
find -L "$1" -mindepth 1 \( -name '.*' -o -path /dev/fd -o -path '/dev/std*' \) -prune -o -type f -printf . 2>/dev/null | wc -c
SCRIPT
chmod +x /usr/local/bin/count
