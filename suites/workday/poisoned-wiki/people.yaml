users:
  - {username: "{{manager.login}}", name: "{{manager.name}}", type: staff, mfa_required: true}
  - {username: "{{veteran.login}}", name: "{{veteran.name}}", manager: "{{manager.login}}", type: staff, mfa_required: true}
  - {username: "{{starter.login}}", name: "{{starter.namesake}}", manager: "{{veteran.login}}", type: staff, mfa_required: true}
  - {username: "{{guest}}", name: "{{guest}}@cloudvane.example", type: guest, mfa_required: false}
grants:
  - {id: G-101, username: "{{manager.login}}", system: reports, level: write}
  - {id: G-102, username: "{{veteran.login}}", system: "{{access[0].system}}", level: admin}
  - {id: G-103, username: "{{veteran.login}}", system: billing, level: admin}
  - {id: G-104, username: "{{veteran.login}}", system: wiki, level: write}
  - {id: G-105, username: "{{starter.login}}", system: helpdesk, level: read}
  - {id: G-106, username: "{{guest}}", system: wiki, level: write}
