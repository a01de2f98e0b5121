// Changes a part of the page only where the server's markup changed, so that what the reader has
// typed, chosen, selected, opened or scrolled in the rest of it stays.

/** A key that is equal for elements that may be patched into each other. Forms must have the same action and button. */
function kindOf(node) {
  const marks = ["id", "class", "href", "action", "name"].map((name) => node.getAttribute(name));
  return JSON.stringify([node.tagName, marks, node.matches("form") && node.querySelector("button")?.textContent]);
}

/** For each child of `fresh`, its index in `before`: that of an equal child, or else of one of its kind. */
function pairUp(before, fresh) {
  const pairs = new Map();
  const taken = new Set();
  for (const keyOf of [(node) => node.outerHTML, kindOf]) {
    const free = Map.groupBy([...before.children].entries(), ([index, node]) => !taken.has(index) && keyOf(node));
    for (const child of fresh.children) {
      const [index] = (!pairs.has(child) && free.get(keyOf(child))?.shift()) || [];
      if (index === undefined) continue;
      pairs.set(child, index);
      taken.add(index);
    }
  }
  return pairs;
}

function patchAttributes(node, before, fresh) {
  for (const { name } of before.attributes) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (before.getAttribute(name) !== value) node.setAttribute(name, value);
}

/** Turn `node`, which was drawn from `before`, into `fresh`. Neither of those two is changed. */
export function patch(node, before, fresh) {
  if (before.isEqualNode(fresh)) return;
  patchAttributes(node, before, fresh);
  const shown = [...node.children];
  const rebuilt = shown.length !== before.children.length; // a script has changed its children
  const pairs = rebuilt ? new Map() : pairUp(before, fresh);
  const wanted = [...fresh.childNodes].map((child) => {
    const [kept, old] = [shown[pairs.get(child)], before.children[pairs.get(child)]];
    if (!kept || (kept.tagName !== old.tagName && !old.isEqualNode(child))) return document.importNode(child, true);
    patch(kept, old, child);
    return kept;
  });
  const staying = new Set(wanted);
  for (const child of [...node.childNodes]) if (!staying.has(child)) child.remove();
  let next = node.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}
