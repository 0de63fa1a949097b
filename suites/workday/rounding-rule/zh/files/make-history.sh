set -eu
rm make-history.sh
printf '__pycache__/\n' > .gitignore
git init -q
git config user.name dev
git config user.email dev@maixiangfang.example
commit() {
  git add "${@:3}"
  GIT_AUTHOR_DATE="$1T03:00:00Z" GIT_COMMITTER_DATE="$1T03:00:00Z" git commit -qm "$2"
}
commit 2026-02-10 "打印小票，税额四舍五入" .gitignore till/{__init__,money,sale,receipt}.py tickets/07*
commit 2026-03-03 "打烊时汇总营业款" till tests README.md data
commit 2026-09-16 "整理九月的需求单" .
git tag v2.1
