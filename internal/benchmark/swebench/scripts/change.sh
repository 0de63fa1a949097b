# "note DIR" records the working tree in DIR, and "take DIR FILE" writes what has changed since, as a patch.
# Taking reads neither .git nor any git configuration, which are the agent's to do with as it likes.
set -euo pipefail
store=$2/start.git

own_git() {
	env -i PATH="$PATH" HOME=/nonexistent GIT_CONFIG_NOSYSTEM=1 GIT_DIR="$store" GIT_WORK_TREE="$PWD" \
		GIT_ALTERNATE_OBJECT_DIRECTORIES="${borrowed-}" git "$@"
}

case $1 in
note)
	mkdir -p "$store/info"
	own_git init -q --template=
	echo '* -text -filter -ident !eol !diff !working-tree-encoding' >"$store/info/attributes"
	{
		cat .git/info/exclude 2>/dev/null || true
		printf '\n%s' __pycache__/ '*.pyc' .pytest_cache/
	} >"$store/info/exclude"
	borrowed=$PWD/.git/objects
	own_git read-tree "$(git rev-parse HEAD)"
	own_git add -A
	own_git write-tree >"$store/tree"
	own_git pack-objects -q --revs --window=0 "$store/objects/pack/pack" <"$store/tree" >/dev/null
	;;
take)
	rm -rf "$3" "$3.part" "$store/index.lock"
	own_git read-tree "$(<"$store/tree")"
	own_git add -A --ignore-errors || true # such as a repository inside this one that has no commit
	own_git diff-index --cached --patch --binary --ignore-submodules "$(<"$store/tree")" >"$3.part"
	mv "$3.part" "$3"
	;;
esac
