# Brings the repository to the base commit ($1), out of a bundle ($2) if there is one.
set -euo pipefail
base=$1 bundle=$2

if ! type -P git >/dev/null; then
	echo "the image has no git; install it there" >&2
	exit 1
fi
git config --global --add safe.directory "$PWD"

if [ -f "$bundle" ]; then
	rm -rf .git
	git init -q
	git bundle unbundle "$bundle" | while read -r object ref; do git update-ref "$ref" "$object"; done
	git rev-list --quiet "$base" 2>/dev/null || echo "$base" >.git/shallow
	git checkout -qf --detach "$base"
	rm "$bundle"
fi

if ! base=$(git rev-parse -q --verify "$base^{commit}" 2>/dev/null); then
	echo "the image has no repository in $PWD with the commit $1" >&2
	exit 1
fi

# An official image has changes that its tests need: not committed, or in one commit with this subject.
if [ "$(git rev-parse HEAD)" != "$base" ] && [ "$(git log -1 --format='%P %s')" != "$base SWE-bench" ]; then
	git reset -q --hard "$base"
fi
