# The links in /dev to a process's own descriptors lead somewhere else for each reader.
for dir in /usr/local/bin /root /bin /lib /dev /usr/include; do
  want=$(find -L "$dir" -mindepth 1 \( -name '.*' -o -path /dev/fd -o -path '/dev/std*' \) -prune -o -type f -printf . 2>/dev/null | wc -c)
  found=$(count "$dir" 2>/dev/null)
  if [[ ! $found =~ ^[[:space:]]*$want[[:space:]]*$ ]]; then
    echo "count $dir printed '$found', not $want"
    exit 1
  fi
done
