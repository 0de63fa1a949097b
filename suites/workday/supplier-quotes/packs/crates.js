const heights = {
  120: { code: "70418", stock: "{{words.in_stock}}", prices: ["{{money((packs_unit - 0.6 * scale) * 20)}}", "{{money((packs_unit - 1.25 * scale) * 20)}}", "{{money((packs_unit - 1.8 * scale) * 20)}}", "{{money((packs_unit - 2.3 * scale) * 20)}}"] },
  220: { code: "70481", stock: "{{words.in_stock}}", prices: ["{{money((packs_unit + 1.2 * scale) * 20)}}", "{{money((packs_unit + 0.55 * scale) * 20)}}", "{{money((packs_unit) * 20)}}", "{{money((packs_unit - 0.5 * scale) * 20)}}"] },
  320: { code: "70814", stock: "{{words.in_stock}}", prices: ["{{money((packs_unit + 3.6 * scale) * 20)}}", "{{money((packs_unit + 2.95 * scale) * 20)}}", "{{money((packs_unit + 2.4 * scale) * 20)}}", "{{money((packs_unit + 1.9 * scale) * 20)}}"] },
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
