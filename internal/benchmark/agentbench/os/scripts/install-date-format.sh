cat >/usr/local/bin/date-format <<'SCRIPT'
#!/bin/bash
date --date="$1" "+$2"
SCRIPT
chmod +x /usr/local/bin/date-format
