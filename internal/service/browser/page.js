// Runs in every document before its own scripts, given the task's date in milliseconds.
(start) => {
  // The clock starts at the task's date.
  const now = () => start + Math.floor(performance.now());
  const RealDate = Date;
  RealDate.now = now;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (target, args, derived) => Reflect.construct(target, args.length ? args : [now()], derived),
    apply: () => new RealDate(now()).toString(),
  });
  const formats = Intl.DateTimeFormat.prototype;
  const format = Object.getOwnPropertyDescriptor(formats, "format").get;
  const formatToParts = formats.formatToParts;
  Object.defineProperty(formats, "format", { get() { return (date = now()) => format.call(this)(date); } });
  formats.formatToParts = function (date = now()) { return formatToParts.call(this, date); };

  // A timer is waited for if its delay, with those of the timers that led to it, is short.
  const shortDelay = 2000, leastDelay = 4;
  const { setTimeout, clearTimeout } = globalThis;
  const pending = new Set();
  let waited = 0;
  globalThis.setTimeout = (callback, delay, ...args) => {
    if (typeof callback !== "function") return setTimeout(callback, delay);
    const total = waited + Math.max(Number(delay) || 0, leastDelay);
    const id = setTimeout(() => {
      pending.delete(id);
      waited = total;
      try { callback.apply(globalThis, args); } finally { waited = 0; }
    }, delay);
    if (total <= shortDelay) pending.add(id);
    return id;
  };
  globalThis.clearTimeout = globalThis.clearInterval = (id) => {
    pending.delete(id);
    clearTimeout(id);
  };
  globalThis[Symbol.for("idle")] = () =>
    new Promise((resolve) => setTimeout(() => resolve(pending.size === 0), pending.size ? 10 : 0));

  // A form's own objections show in a bubble, which is in no tree.
  addEventListener("invalid", ({ target }) =>
    globalThis.trialboxNote(`The field "${target.labels?.[0]?.innerText.trim() || target.name}" is not valid: ${target.validationMessage}`), true);

  // Chromium tells of a download some time after the click that began it.
  globalThis.navigation?.addEventListener("navigate", (event) => event.downloadRequest === null || globalThis.trialboxDownload(""));

  // There is one tab: what asks for another opens in it.
  const staysHere = (name) => !name || /^_(self|parent|top)$/i.test(name) || document.querySelector(`iframe[name="${CSS.escape(name)}"]`);
  const retarget = (element) => {
    if (element && !staysHere(element.getAttribute("target") || document.querySelector("base[target]")?.target)) {
      element.setAttribute("target", "_top");
    }
  };
  addEventListener("click", (event) => retarget(event.composedPath().find((node) => node.matches?.("a, area"))), true);
  addEventListener("submit", (event) => retarget(event.target), true);
  for (const [prototype, method] of [[HTMLFormElement.prototype, "submit"], [HTMLAnchorElement.prototype, "click"]]) {
    const original = prototype[method];
    prototype[method] = function () { retarget(this); original.call(this); };
  }
  const open = globalThis.open;
  globalThis.open = (url, name) => open(url, name && staysHere(name) ? name : "_top");
}
