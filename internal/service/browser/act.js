// Does one thing to the node that it is called on. It returns what stood in the way, or nothing.
function (verb, values) {
  const element = this instanceof Element ? this : this.parentElement;
  const labels = [...(element.labels ?? [])];
  const tidy = (text) => text.replace(/\s+/g, " ").trim();
  const changed = () => ["input", "change"].forEach((type) => element.dispatchEvent(new Event(type, { bubbles: true })));

  const cover = () => {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const box = element.getClientRects()[0];
    const top = box?.width && element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return top && !top.contains(element) && ![element, ...labels].some((own) => own.contains(top)) && top;
  };

  const verbs = {
    click() {
      const how = { bubbles: true, cancelable: true, composed: true, view: window };
      for (const type of ["pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        element.dispatchEvent(new PointerEvent(type, how));
        if (type === "mousedown") element.focus();
      }
    },

    type([text]) {
      if (element.readOnly) return "is read-only";
      element.focus();
      const example = {
        date: "2026-03-10", time: "14:30", "datetime-local": "2026-03-10T14:30", month: "2026-03", week: "2026-W11",
        number: "12.5", range: "12", color: "#336699",
      }[element.type];
      if (example) {
        const before = element.value;
        const set = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;
        set.call(element, text);
        if (text && !element.value) {
          set.call(element, before);
          return `takes a value like ${example}`;
        }
        return changed();
      }
      if (element.select) element.select(); else getSelection().selectAllChildren(element);
      document.execCommand(text ? "insertText" : "delete", false, text);
      element.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true }));
    },

    select(wanted) {
      if (!element.options) return "is not a plain list; click it, and then the option";
      if (wanted.length !== 1 && !element.multiple) return "takes exactly one option";
      const options = [...element.options].filter((option) => !option.matches(":disabled"));
      const chosen = [];
      for (const name of wanted) {
        const same = (text) => tidy(text).toLowerCase() === tidy(name).toLowerCase();
        const option = options.find((o) => same(o.label)) ?? options.find((o) => same(o.value));
        if (!option) return `has no option "${name}" to choose; it has ${options.map((o) => `"${o.label}"`).join(", ")}`;
        chosen.push(option);
      }
      element.focus();
      for (const option of element.options) option.selected = chosen.includes(option);
      changed();
    },
  };

  if (element.matches(":disabled, [aria-disabled=true]")) return "is disabled";
  const top = cover();
  if (top) return `is covered by <${top.localName}> "${tidy(top.textContent).slice(0, 80)}"; close that first`;
  return verbs[verb](values);
}
