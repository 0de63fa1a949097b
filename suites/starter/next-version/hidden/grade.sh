# Tries next-version.sh on lists of tags, and prints a score for each behaviour.

# gives WANT PART TAG...
gives() {
  local want=$1 part=$2
  shift 2
  [[ $(printf '%s\n' "$@" | timeout 5 bash next-version.sh "$part") == "$want" ]]
}

refuses_unknown_part() {
  local output
  gives v1.0.1 patch v1.0.0 && ! output=$(timeout 5 bash next-version.sh huge <<<v1.0.0) && [[ $output != v[0-9]* ]]
}

score() { "$@" >&2 && echo true || echo false; }

cat <<JSON
{
  "raises the patch": $(score gives v3.2.10 patch v3.2.8 v3.2.9),
  "minor resets the patch": $(score gives v3.3.0 minor v3.2.9),
  "major resets both": $(score gives v4.0.0 major v3.2.9),
  "orders by number": $(score gives v0.12.1 patch v0.12.0 v0.9.7 v0.2.30),
  "ignores other tags": $(score gives v1.4.1 patch v1.4.0 v2.0.0-rc1 weekly),
  "starts from v0.0.0": $(score gives v0.1.0 minor nightly),
  "refuses an unknown part": $(score refuses_unknown_part)
}
JSON
