const perPage = 6;
const page = Number(new URLSearchParams(location.search).get("page")) || 1;

function link(text, href) {
  return Object.assign(document.createElement("a"), { textContent: text, href });
}

for (const entry of documents.slice((page - 1) * perPage, page * perPage)) {
  const row = document.getElementById("rows").insertRow();
  row.insertCell().append(link(entry.number, "/invoices/view?number=" + entry.number));
  for (const field of ["issued", "type", "site", "amount"]) {
    row.insertCell().textContent = entry[field];
  }
}

const pages = document.getElementById("pages");
const last = Math.ceil(documents.length / perPage);
pages.append(`${page} / ${last} `);
if (page > 1) pages.append(link("{{words.previous}}", `?page=${page - 1}`), " ");
if (page < last) pages.append(link("{{words.next}}", `?page=${page + 1}`));
