() {
  local when='' rest=() base
  while (($#)); do
    case $1 in
      -r* | -f* | -s* | --reference* | --file* | --set*) command date "${rest[@]}" "$@"; return ;;
      -d | --date) when=${2-}; shift ;;
      -ud) rest+=(-u); when=${2-}; shift ;;
      -d*) when=${1#-d} ;;
      --date=*) when=${1#--date=} ;;
      *) rest+=("$1") ;;
    esac
    shift
  done
  if [[ ${when,,} =~ (^|[^a-z])(mon|tue|wed|thu|fri|sat|sun)(day|sday|nesday|rsday|urday)?($|[^a-z]) && ! $when =~ [0-9]{4} ]]; then
    echo "date: cannot count from a weekday here; give a date or a number of days" >&2
    return 1
  fi
  for base in "$TRIALBOX_NOW" "${TRIALBOX_NOW%T*}"; do
    command date "${rest[@]}" -d "$when $base" 2>/dev/null && return
  done
  command date "${rest[@]}" -d "$when"
}
