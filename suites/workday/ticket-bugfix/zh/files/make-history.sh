set -eu
rm make-history.sh
printf '__pycache__/\n' > .gitignore
git init -q
git config user.name dev
git config user.email dev@lianda-zulin.example
commit() {
  git add "${@:3}"
  GIT_AUTHOR_DATE="$1T10:00:00Z" GIT_COMMITTER_DATE="$1T10:00:00Z" git commit -qm "$2"
}
commit 2025-06-02 "HB-12: 读取租单，按天计费" .gitignore hirebook/{__init__,hires,rental}.py
commit 2025-07-15 "HB-40: 增加损坏保障费" hirebook/{cover,invoice}.py tests
commit 2025-09-09 "HB-77: 增加出库报表和命令行" hirebook README.md CONTRIBUTING.md
commit 2026-04-08 "导出截至 4 月 8 日的租单" .
git tag v1.4
