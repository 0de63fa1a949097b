const heights = {
  120: { code: "S64-12", stock: "{{words.in_stock}}", prices: ["{{money(low - 1.3 * scale)}}", "{{money(low - 2.2 * scale)}}"] },
  220: { code: "S64-22", stock: "{{words.no_stock}}", prices: ["{{money(low + 0.5 * scale)}}", "{{money(low - 0.4 * scale)}}"] },
  320: { code: "S64-32", stock: "{{words.in_stock}}", prices: ["{{money(low + 2.9 * scale)}}", "{{money(low + 2 * scale)}}"] },
};
const select = document.getElementById("height");

function show() {
  const { code, stock, prices } = heights[select.value];
  document.getElementById("code").textContent = code;
  document.getElementById("stock").textContent = stock;
  document.querySelectorAll(".price").forEach((cell, i) => {
    cell.textContent = "{{sign}}" + prices[i];
  });
}

select.addEventListener("change", show);
show();
