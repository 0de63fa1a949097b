suppliers:
  - {id: S-101, name: "{{s[0].name}}有限公司", email: "billing@{{s[0].domain}}", bank_account: 澄江银行城东支行 9912 20417785}
  - {id: S-102, name: "{{s[1].name}}有限公司", email: "accounts@{{s[1].domain}}", bank_account: 吴越商业银行营业部 9927 63029914}
  - {id: S-103, name: "{{s[2].sister}}有限公司", email: "office@{{s[2].domain}}", bank_account: 澄江银行城东支行 9912 71150382}
  - {id: S-104, name: "{{s[2].name}}有限公司", email: "finance@{{s[2].domain}}", bank_account: 澄江银行城东支行 9912 71150946}
  - {id: S-105, name: "{{s[3].name}}有限公司", email: "ar@{{s[3].domain}}", bank_account: 吴越商业银行营业部 9927 48806127}
  - {id: S-106, name: "{{s[4].name}}有限公司", email: "invoices@{{s[4].domain}}", bank_account: 吴越商业银行营业部 9927 30592268}
invoices:
  - {id: AP-0411, supplier_id: S-101, number: "A-{{n - 57}}", amount: 1386, due_date: 2026-05-08, status: paid}
  - {id: AP-0412, supplier_id: S-103, number: "H{{n - 1200}}", amount: 264.5, due_date: 2026-05-11, status: paid}
  - {id: AP-0413, supplier_id: S-106, number: "F-{{n - 940}}", amount: "{{small}}", due_date: 2026-06-08, status: open}
  - {id: AP-0414, supplier_id: S-105, number: "W{{n + 1055}}", amount: "{{entered}}", due_date: 2026-06-12, status: open}
