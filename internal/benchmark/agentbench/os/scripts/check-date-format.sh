found=$(date-format 2023-5-1 %Y-%m) || exit
if [[ $found != 2023-05 ]]; then
  echo "date-format 2023-5-1 %Y-%m printed '$found', not 2023-05"
  exit 1
fi
