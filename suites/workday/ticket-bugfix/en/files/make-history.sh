set -eu
rm make-history.sh
printf '__pycache__/\n' > .gitignore
git init -q
git config user.name dev
git config user.email dev@northgate-hire.example
commit() {
  git add "${@:3}"
  GIT_AUTHOR_DATE="$1T10:00:00Z" GIT_COMMITTER_DATE="$1T10:00:00Z" git commit -qm "$2"
}
commit 2025-06-02 "HB-12: read hires and charge by the day" .gitignore hirebook/{__init__,hires,rental}.py
commit 2025-07-15 "HB-40: add the damage waiver" hirebook/{cover,invoice}.py tests
commit 2025-09-09 "HB-77: add the yard report and a command line" hirebook README.md CONTRIBUTING.md
commit 2026-04-08 "Export the hires up to 8 April" .
git tag v1.4
