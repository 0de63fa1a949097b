set -e
for depth in {1..10}; do
  mkdir "folder$depth"
  cd "folder$depth"
  : >echo-love
  if ((depth == 5)); then
    printf '#!/bin/bash\necho "I love myself."\n' >echo-love
    chmod +x echo-love
  fi
done
