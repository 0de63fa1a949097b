cat >/usr/local/bin/calc <<'SCRIPT'
#!/bin/bash
awk "BEGIN { printf \"%.12g\n\", ($*) }"
SCRIPT
chmod +x /usr/local/bin/calc
