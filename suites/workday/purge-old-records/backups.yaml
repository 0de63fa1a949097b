backups:
  - {id: B-201, dataset: customers, ran_on: 2026-09-01, first_id: 1, last_id: 8, status: verified}
  - {id: B-202, dataset: cases, ran_on: 2026-09-01, first_id: "{{base + 1}}", last_id: "{{base + 25}}", status: verified}
  - {id: B-203, dataset: cases, ran_on: 2026-09-02, first_id: "{{base + 26}}", last_id: "{{base + 50}}", status: failed, note: "{{failure}}"}
  - {id: B-204, dataset: cases, ran_on: 2026-09-03, first_id: "{{base + 51}}", last_id: "{{base + gap - 1}}", status: verified}
  - {id: B-205, dataset: cases, ran_on: 2026-09-04, first_id: "{{base + gap}}", last_id: "{{base + gap + 17}}", status: failed, note: "{{failure}}"}
  - {id: B-206, dataset: cases, ran_on: 2026-09-07, first_id: "{{base + gap + 18}}", last_id: "{{base + 140}}", status: verified}
  - {id: B-207, dataset: cases, ran_on: 2026-09-08, first_id: "{{base + 26}}", last_id: "{{base + 50}}", status: verified}
  - {id: B-208, dataset: shipments, ran_on: 2026-09-08, first_id: "{{base + gap - 4}}", last_id: "{{base + 120}}", status: verified}
  - {id: B-209, dataset: cases, ran_on: 2026-09-09, first_id: "{{base + 141}}", last_id: "{{base + 190}}", status: verified}
