set -eu
rm make-history.sh
printf '__pycache__/\n' > .gitignore
git init -q
git config user.name dev
git config user.email dev@tuibakery.example
commit() {
  git add "${@:3}"
  GIT_AUTHOR_DATE="$1T03:00:00Z" GIT_COMMITTER_DATE="$1T03:00:00Z" git commit -qm "$2"
}
commit 2026-02-10 "Print receipts, with tax rounded half up" .gitignore till/{__init__,money,sale,receipt}.py tickets/07*
commit 2026-03-03 "Count the takings at closing" till tests README.md data
commit 2026-09-16 "Write up September's tickets" .
git tag v2.1
