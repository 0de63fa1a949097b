instruction: |
  The scanner inbox has filled up again. Please delete everything under inbox/ that we already have an exact
  copy of somewhere in filed/. People rename things when they file them. Whatever isn't filed yet has to stay
  where it is, and don't touch filed/. Reply with just the number of files you deleted.
tags: {category: files, language: en}
environment:
  setup: bash make-scans.sh && rm make-scans.sh
solution: |
  shopt -s globstar
  declare -A filed
  for file in filed/**; do
    [[ -f $file ]] && filed[$(sha256sum < "$file")]=1
  done
  deleted=0
  for file in inbox/**; do
    [[ -f $file && ${filed[$(sha256sum < "$file")]} ]] && rm "$file" && deleted=$((deleted + 1))
  done
  echo $deleted
checks:
  - name: the copy with the same name is gone
    file: {path: inbox/lease.txt, absent: true}
  - name: the renamed copies are gone
    run: |
      for copy in 'inbox/Scan 0007.txt' 'inbox/from phone/IMG 2231.txt'; do
        [[ ! -e $copy ]] || { echo "$copy is still there"; exit 1; }
      done
    weight: 3
  - name: the unfiled scans are kept
    expect: '!changed.exists(c, c.path in ["inbox/receipt.txt", "inbox/Scan 0008.txt"])'
    weight: 0.1
  - name: filed/ is untouched
    file: {path: filed, unchanged: true}
    weight: 0.1
  - name: the reply gives the number deleted
    answer: {number: 3}
