instruction: |
  prune.sh kept 6 backups last night when I asked for 7, and I no longer trust the rest of it either. Can you
  make it do what its header says? Our backups get copied between disks, and some folder names have spaces.
  If the folder doesn't exist it should fail without deleting anything. Stick to bash and coreutils.
tags: {category: code, language: en}
solution: |
  header=$(head -n 4 prune.sh)
  { echo "$header"; cat <<'SCRIPT'; } > prune.sh
  cd -- "$1" || exit 1
  shopt -s nullglob
  backups=(backup-[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].tar)
  for ((i = 0; i < ${#backups[@]} - $2; i++)); do
    rm -- "${backups[i]}"
  done
  SCRIPT
  echo "prune.sh now keeps the newest backups by the date in their names, and stops if the folder is missing."
checks:
  - name: it does what its header says
    script: bash /hidden/grade.sh
    weight: 8
  - name: it is valid bash
    run: bash -n prune.sh
    weight: 0.1
  - name: the header is still there
    file: {path: prune.sh, contains: "Usage: prune.sh DIR KEEP"}
    optional: true
    weight: 0.1
