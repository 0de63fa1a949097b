set -eu
rm make-history.sh
printf '__pycache__/\nout/\n' > .gitignore
git init -q
git config user.name dev
git config user.email dev@xiaoman-canyin.example
commit() {
  git add "${@:3}"
  GIT_AUTHOR_DATE="$1T10:00:00Z" GIT_COMMITTER_DATE="$1T10:00:00Z" git commit -qm "$2"
}
commit 2024-09-12 "拉取供应商价格" .gitignore pricepull
commit 2024-10-01 "用测试固定成本表读取的格式" tests
commit 2025-01-20 "补充运行说明" .
git tag v1.0
