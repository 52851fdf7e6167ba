// Builds elements. Strings only ever become text nodes, so users' text cannot turn into markup.

/**
 * @template {WithClasses<HtmlTag>} Selector
 * @param {Selector} selector
 * @param {AttributesAndContent} content
 */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return /** @type {ElementOf<Selector>} */ (fill(document.createElement(tag), classes, content));
}

/**
 * @param {WithClasses<keyof SVGElementTagNameMap>} selector
 * @param {AttributesAndContent} content
 */
export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {Content[]} children
 */
export function put(element, ...children) {
  element.replaceChildren(...nodesOf(children));
}

/**
 * Returns one of the fixed elements of index.html.
 * @param {"#bar" | "#notices" | "main"} selector
 */
export const region = (selector) => /** @type {Element} */ (document.querySelector(selector));

/**
 * @param {Element} element
 * @param {string[]} classes
 * @param {AttributesAndContent} content
 */
function fill(element, classes, [first, ...rest]) {
  if (classes.length) element.classList.add(...classes);
  const [attributes, children] = isAttributes(first) ? [first, rest] : [{}, [first, rest]];
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  put(element, children);
  return element;
}

/**
 * @param {Attributes | Content} value
 * @returns {value is Attributes}
 */
const isAttributes = (value) => value?.constructor === Object;

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
function nodesOf(content) {
  if (Array.isArray(content)) return content.flatMap(nodesOf);
  if (typeof content === "number") return [String(content)];
  return content ? [content] : [];
}
