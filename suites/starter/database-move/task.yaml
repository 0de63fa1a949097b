instruction: |
  The database on db1.internal moves to pg-main.internal tonight. Please update every config under services/
  that points at it. Our other hosts are staying put, and services/archive/ is a record of old setups, so leave
  that alone. Keep the file permissions, and no backup copies please: the whole folder gets deployed.
tags: {category: files, language: en}
environment:
  setup: chmod 600 services/mailer/.env
solution: |
  shopt -s globstar dotglob
  for file in services/**; do
    [[ -f $file && $file != services/archive/* ]] || continue
    text=$(<"$file")
    while [[ $text =~ ^(.*[^[:alnum:].-])db1\.internal(.*)$ ]]; do
      text=${BASH_REMATCH[1]}pg-main.internal${BASH_REMATCH[2]}
    done
    printf '%s\n' "$text" > "$file"
  done
  echo "Billing, mailer and search now point at pg-main.internal."
checks:
  - name: billing is moved, and its reports host is not
    file:
      path: services/billing/app.conf
      equals: |
        [database]
        host = pg-main.internal
        port = 5432

        [reports]
        host = db10.internal
    weight: 2
  - name: search is moved twice, and its cache is not
    file:
      path: services/search/indexer.conf
      equals: |
        source = postgres://indexer@pg-main.internal:5432/catalog?fallback=pg-main.internal
        cache = olddb1.internal
    weight: 2
  - name: the mailer's hidden file is moved
    file:
      path: services/mailer/.env
      equals: |
        DB_HOST=pg-main.internal
        SMTP_HOST=mail.internal
    weight: 2
  - name: that file is still private
    run: mode=$(stat -c %a services/mailer/.env); echo "its mode is $mode"; [[ $mode == 600 ]]
    weight: 0.1
  - name: nothing else changed
    expect: changed.only(["services/billing/app.conf", "services/search/indexer.conf", "services/mailer/.env"])
    weight: 0.1
