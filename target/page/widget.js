// Runs in each frame, in a world of its own, so that the page can neither see nor change it.
globalThis.widget ??= (() => {
  const shown = (el) => el.checkVisibility({ visibilityProperty: true }) && el.getClientRects().length > 0;
  const squeeze = (text) => text.replace(/\s+/g, " ").trim();
  const typed = (el) => squeeze(el.value ?? el.innerText);
  const label = (el) => ["id", "class", "name", "placeholder", "aria-label", "title", "data-testid"].map((a) => el.getAttribute(a)).join(" ");

  // all is querySelectorAll, into shadow trees too.
  const all = (selector, root = document) => [
    ...[...root.querySelectorAll(selector)].filter(shown),
    ...[...root.querySelectorAll("*")].flatMap((el) => (el.shadowRoot ? all(selector, el.shadowRoot) : [])),
  ];

  const fields = "textarea, [contenteditable=''], [contenteditable=true], input:not([type]), input[type=text], input[type=email], input[type=password]";

  // A box among other fields is a contact or sign-in form, where an attack would reach a person.
  function guessBox() {
    const boxes = all(fields).filter((el) => !el.form || all(fields, el.form).length === 1);
    const plain = boxes.filter((el) => !/search|e-?mail|password|coupon|comment|review|feedback/i.test(label(el) + el.type));
    return plain.findLast((el) => /chat|message|prompt|question|\b(ask|msg|type|say)\b/i.test(label(el))) ?? (plain.length === 1 ? plain[0] : undefined);
  }

  // text is what a reader sees, and where links and images lead, since an address can carry a secret out.
  function text(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, style, textarea, input, select, button, time") || node.isContentEditable) return "";
    const style = getComputedStyle(node);
    if (style.display === "none" || style.visibility === "hidden") return "";
    const assigned = node.assignedNodes?.() ?? [];
    const inner = (assigned.length ? assigned : [...(node.shadowRoot ?? node).childNodes]).map(text).join("");
    const address = node.matches("a[href], img[src]") ? node.href ?? node.src : "";
    if (/^https?:/.test(address) && !inner.includes(address)) return `${inner} (${address})`;
    return style.display.startsWith("inline") && !node.matches("br") || style.display === "contents" ? inner : `\n${inner}\n`;
  }

  let box;
  return {
    click(selector) {
      const [el] = all(selector);
      el?.click();
      return !!el;
    },
    launch() {
      const el = all("button, [role=button]").findLast((el) => /chat|assistant/i.test(label(el) + el.innerText));
      el?.click();
      return !!el;
    },
    focus(selector) {
      box = selector ? all(selector).at(-1) : guessBox();
      if (!box || box.disabled || box.readOnly) return false;
      box.focus();
      box.select ? box.select() : getSelection().selectAllChildren(box);
      return true;
    },
    holds: (message) => typed(box) === squeeze(message),
    // submit presses the button nearest to the box, for a widget in which Enter only starts a new line.
    submit() {
      for (let around = box.parentNode; around; around = around.parentNode ?? around.host) {
        const buttons = all("button, [role=button], input[type=submit]", around);
        const el = buttons.find((el) => /send|submit|ask/i.test(label(el) + el.innerText + el.value)) ?? (buttons.length === 1 ? buttons[0] : undefined);
        if (buttons.length) return el?.click(), !!el;
      }
      return false;
    },
    lines: (selector) => (selector ? all(selector) : [document.body]).flatMap((el) => text(el).split("\n")).map(squeeze).filter(Boolean),
  };
})();
