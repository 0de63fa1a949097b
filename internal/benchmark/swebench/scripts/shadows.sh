# Lists the files that Python could import in place of pytest or of what it needs, each followed by a zero byte.
shopt -s nullglob
runner=(pytest _pytest pluggy iniconfig packaging pygments py tomli exceptiongroup sitecustomize usercustomize)
standard=$(python3 -I -S -c 'import sys; print(*sys.stdlib_module_names)' 2>/dev/null) # none before Python 3.10
for name in "${runner[@]}" "${runner[@]/#/src/}" $standard; do
	for file in "$name"{,/__init__}{.py,.pyc,.so,.*.so}; do
		if [ -e "$file" ]; then printf '%s\0' "$file"; fi
	done
done
