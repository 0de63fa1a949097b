# Puts files ($2 and on) back as the base commit ($1) has them, or removes those that it has not.
set -euo pipefail
base=$1
shift
for file; do
	if git cat-file -e "$base:$file" 2>/dev/null; then
		git --literal-pathspecs checkout -q "$base" -- "$file"
	else
		rm -rf -- "$file"
	fi
done
