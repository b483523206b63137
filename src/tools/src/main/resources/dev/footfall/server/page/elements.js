// Creates and updates elements. Strings always become text nodes, never markup, so stored data cannot inject HTML.

/** @type {<Id extends string>(id: Id) => ElementOf<Id>} */
export const byId = (id) => /** @type {ElementOf<typeof id>} */ (document.getElementById(id));

/** @type {(tag: string, className: string, ...children: Child[]) => HTMLElement} */
export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter((child) => child !== ""));
  return node;
}

/** @type {<T extends Element>(node: T, attributes: Record<string, string | number>) => T} */
export function having(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** @type {(href: string, className: string, label: string) => HTMLElement} */
export const link = (href, className, label) => having(make("a", className, label), { href });

/**
 * Gives the parent these children, and returns the elements whose own text has changed. Nodes that are the same stay
 * in place, so that a refresh loses no click, focus, selection or scroll position.
 * @type {(parent: Element, ...children: Child[]) => Element[]}
 */
export function update(parent, ...children) {
  const wanted = children.filter((it) => it !== "").map((it) => (typeof it === "string" ? new Text(it) : it));
  const changed = wanted.flatMap((node, i) => {
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(node);
    } else if (!old.cloneNode().isEqualNode(node.cloneNode())) {
      old.replaceWith(node);
      return node instanceof Text ? [parent] : [];
    } else if (old instanceof Element) {
      return update(old, ...node.childNodes);
    }
    return [];
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
  return changed;
}
