set -eu
rm make-history.sh
printf '__pycache__/\nout/\n' > .gitignore
git init -q
git config user.name dev
git config user.email dev@copperpot.example
commit() {
  git add "${@:3}"
  GIT_AUTHOR_DATE="$1T10:00:00Z" GIT_COMMITTER_DATE="$1T10:00:00Z" git commit -qm "$2"
}
commit 2024-09-12 "Pull the supplier's prices" .gitignore pricepull
commit 2024-10-01 "Pin the layout that the costing sheet reads" tests
commit 2025-01-20 "Say how it is run" .
git tag v1.0
