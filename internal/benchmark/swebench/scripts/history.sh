# Leaves the repository with HEAD's past, the tags in that past, and nothing else. $1 is the base commit.
set -euo pipefail
base=$(git rev-parse "$1^{commit}") head=$(git rev-parse HEAD)
most_kib=$((256 * 1024))

tags=$(git for-each-ref --merged "$base" --format='create %(refname) %(objectname)' refs/tags)
find .git -mindepth 1 -maxdepth 1 ! -name objects ! -name shallow ! -name index ! -name info ! -name modules -exec rm -rf {} +
rm -f .git/info/refs .git/info/grafts
git init -q
git config user.name Developer
git config user.email developer@example.invalid
git symbolic-ref HEAD refs/heads/main
git -c core.logAllRefUpdates=false update-ref HEAD "$head"

stored=$(git cat-file --batch-all-objects --batch-check='%(objectname)' | wc -l)
reachable() { { echo "$head"; awk 'NF {print $3}' <<<"$tags"; } | git rev-list --objects --stdin | wc -l; }

# Packing a long history again would cost every trial minutes, so that one loses its past too.
if [ "$stored" -ne "$(reachable)" ] && [ "$(du -sk .git/objects | cut -f1)" -gt $most_kib ]; then
	echo "$base" >.git/shallow
	tags=
fi
[ -z "$tags" ] || git update-ref --stdin <<<"$tags"

if [ "$stored" -ne "$(reachable)" ]; then
	mkdir -p .git/kept/pack .git/kept/info
	git pack-objects -q --all --threads=1 --delta-base-offset .git/kept/pack/pack </dev/null >/dev/null
	rm -rf .git/objects
	mv .git/kept .git/objects
fi
