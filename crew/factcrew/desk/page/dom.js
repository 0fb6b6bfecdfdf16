// Builds elements. Strings only ever become text nodes or attribute values, never markup.

export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export function button(spec, label, onclick, attributes = {}) {
  return h(`button${spec}`, { type: "button", onclick, ...attributes }, label);
}

// Replaces the content. A child that stays is not touched, so typing in it goes on undisturbed.
// Focus that is lost returns to the control with the same `data-key`, else to the element itself.
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const wanted = present(children);
  for (const old of [...element.childNodes]) if (!wanted.includes(old)) old.remove();
  let place = element.firstChild;
  for (const child of wanted) {
    if (child === place) place = place.nextSibling;
    else if (place) place.before(child);
    else element.append(child);
  }
  if (!focused || focused.isConnected) return;
  const twin = [...element.querySelectorAll("[data-key]")].find(
    (one) => one.dataset.key === focused.dataset.key,
  );
  (twin ?? element).focus({ preventScroll: true });
}

function present(children) {
  return children.flat(Infinity).filter((child) => child instanceof Node || typeof child === "string");
}

let toastTimer;

export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 3000 + 50 * message.length);
}

export function blank(title, text, ...more) {
  return h("div.blank", {}, h("h2", {}, title), h("p", {}, text), more);
}

// A question with a button for either answer.
export function ask(title, text, no, style, yes, act) {
  const box = dialog(
    title,
    text,
    h(
      "div.actions",
      {},
      button("", no, () => box.close()),
      button(style, yes, () => {
        box.close();
        return act();
      }),
    ),
  );
}

export function inform(title, ...content) {
  const close = button("", "Close", () => box.close());
  const box = dialog(title, content, h("div.actions", {}, close));
}

function dialog(title, ...content) {
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, h("h2", {}, title), content);
  document.body.append(box);
  box.showModal();
  return box;
}
