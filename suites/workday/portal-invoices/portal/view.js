const number = new URLSearchParams(location.search).get("number");
const entry = documents.find((d) => d.number === number) ?? { note: "{{words.unknown}}" };

for (const field of ["number", "type", "issued", "site", "period", "amount", "note"]) {
  document.getElementById(field).textContent = entry[field] ?? "";
}
if (entry.file) {
  Object.assign(document.getElementById("file"), { href: "/files/" + entry.file, hidden: false });
}
