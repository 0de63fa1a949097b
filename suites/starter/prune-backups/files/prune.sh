#!/bin/bash
# Usage: prune.sh DIR KEEP
# Deletes all but the KEEP newest backups in DIR. A backup is named backup-YYYY-MM-DD.tar,
# and that date is its age. Other files are left alone.
cd $1
for file in $(ls -t | tail -n +$2); do
  rm $file
done
