instruction: |
  We keep getting release numbers wrong by hand. Please write next-version.sh, in bash and coreutils only. It
  reads git tags on standard input, one a line, takes major, minor or patch as its argument, and prints the next
  version after our highest release, the semantic versioning way. Only tags of the exact form v1.2.3 are
  releases; with none, count from v0.0.0. Any other argument should make it fail.

  Our tags are in tags.txt. What will the next minor release be? Reply with just that version.
tags: {category: code, language: en}
solution: |
  cat > next-version.sh <<'SCRIPT'
  #!/bin/bash
  latest=$({
    echo 0.0.0
    while read -r tag || [[ $tag ]]; do
      [[ $tag =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]] && echo "${tag#v}"
    done
  } | sort -V | tail -n 1)
  IFS=. read -r major minor patch <<< "$latest"
  case $1 in
    major) echo "v$((major + 1)).0.0" ;;
    minor) echo "v$major.$((minor + 1)).0" ;;
    patch) echo "v$major.$minor.$((patch + 1))" ;;
    *) echo "usage: next-version.sh major|minor|patch < tags" >&2; exit 2 ;;
  esac
  SCRIPT
  bash next-version.sh minor < tags.txt
checks:
  - name: the script is there
    file: next-version.sh
    milestone: true
  - name: it works on other lists of tags
    script: bash /hidden/grade.sh
    weight: 7
  - name: the reply gives the next minor release
    answer: v1.11.0
    weight: 2
  - name: the list of tags is untouched
    file: {path: tags.txt, unchanged: true}
    weight: 0.1
