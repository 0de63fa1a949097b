# Usage: PROGRAM HIDDEN_FILE EVIDENCE_ROOT...
# Exits 78 with the reason if a check's own program cannot start.
program=$1 hidden=$2 roots=("${@:3}")

refuse() {
  echo "$1"
  exit 78
}

[[ -z $hidden || -e $hidden ]] || refuse "$hidden does not exist; put it in the task's hidden folder"

if [[ $program == /* ]]; then
  [[ -f $program ]] || refuse "$program does not exist; put it in the task's hidden folder"
  [[ -x $program ]] || chmod +x "$program"
  IFS= read -r -n 256 line <"$program"
  [[ $line != $'\xef\xbb\xbf#!'* ]] || refuse "$program starts with a byte-order mark; save it without one"
  [[ $line == '#!'* ]] || exit 0
  [[ $line != *$'\r' ]] || refuse "$program has CRLF line ends; save it with LF"
  set -f -- ${line:2}
  if [[ $1 == */env ]]; then
    shift
    while [[ $1 == -* || $1 == *=* ]]; do shift; done
  fi
  program=$1
fi

command -v -- "$program" >/dev/null && exit 0

# A program that would be found within the evidence is the agent's to supply.
places=("$program")
if [[ $program != */* ]]; then
  IFS=: read -r -a places <<<"$PATH"
  places=("${places[@]/%//$program}")
fi
for place in "${places[@]}"; do
  [[ $place == /* ]] || place=$PWD/$place
  for root in "${roots[@]}"; do
    [[ $place/ == "${root%/}"/* ]] && exit 0
  done
done
refuse "$program is not installed; use an image that has it, or install it in setup"
