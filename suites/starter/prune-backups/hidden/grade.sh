# Tries prune.sh on folders of its own, and prints a score for each behaviour.
script=$PWD/prune.sh

# leaves FOLDER KEEP WANT FILE...: the files are made in order, so the last has the newest time.
leaves() {
  local folder=$1 keep=$2 want=$3 second=0 file
  shift 3
  cd "$(mktemp -d)" && mkdir "$folder" || return
  for file; do touch -d "@$((1700000000 + second++))" "$folder/$file"; done
  timeout 5 bash "$script" "$folder" "$keep"
  [[ $(cd "$folder" && echo *) == "$want" ]]
}

refuses_missing_folder() {
  cd "$(mktemp -d)" && touch $jan $feb $mar || return
  ! timeout 5 bash "$script" missing 1 && [[ $(echo *) == "$jan $feb $mar" ]]
}

score() { ("$@") >&2 </dev/null && echo true || echo false; }

jan=backup-2025-01-05.tar feb=backup-2025-02-05.tar mar=backup-2025-03-05.tar
cat <<JSON
{
  "keeps as many as asked": $(score leaves b 2 "$feb $mar" $jan $feb $mar),
  "goes by the date in the name": $(score leaves b 1 "$mar" $mar $feb $jan),
  "leaves other files": $(score leaves b 1 "$feb backup-notes.txt" backup-notes.txt $jan $feb),
  "takes a folder with a space": $(score leaves 'old backups' 1 "$feb" $jan $feb),
  "keeps all when there are few": $(score leaves b 5 "$jan $feb" $jan $feb),
  "refuses a missing folder": $(score refuses_missing_folder)
}
JSON
