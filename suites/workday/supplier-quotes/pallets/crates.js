const heights = {
  120: { code: "EC-6412", stock: "{{words.in_stock}}", prices: ["{{money(pallets_unit - 0.3 * scale)}}", "{{money(pallets_unit - 1.1 * scale)}}", "{{money(pallets_unit - 1.8 * scale)}}", "{{money(pallets_unit - 2.4 * scale)}}"] },
  220: { code: "EC-6422", stock: "{{words.in_stock}}", prices: ["{{money(pallets_unit + 1.5 * scale)}}", "{{money(pallets_unit + 0.7 * scale)}}", "{{money(pallets_unit)}}", "{{money(pallets_unit - 0.6 * scale)}}"] },
  320: { code: "EC-6432", stock: "{{words.in_stock}}", prices: ["{{money(pallets_unit + 3.9 * scale)}}", "{{money(pallets_unit + 3.1 * scale)}}", "{{money(pallets_unit + 2.4 * scale)}}", "{{money(pallets_unit + 1.8 * scale)}}"] },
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
