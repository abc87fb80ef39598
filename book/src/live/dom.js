// Builds elements. A string always becomes text, as it may come from the reader or from a link.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** A message of Laneguard's, with what it has in backticks as code. */
export function prose(message) {
  return message.split(/`([^`]*)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));
}
