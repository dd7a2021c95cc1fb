// The page as it now stands, as HTML that needs no browser: scripts and stylesheets are gone, shadow trees are
// flattened, and the computed styles that extract/html/style.py reads are written inline.
(fetchedFrom) => {
  const inert = document.implementation.createHTMLDocument("");
  const spent = "script:not([type*='ld+json' i]), style, noscript, template, link[rel~='stylesheet' i]";
  const pressable = "a, button, input, select, [onclick], [role=button]";
  const controls = (window.tabletrailControls = []);
  const inline = /^(a|abbr|b|code|em|font|i|label|small|span|strong|time)$/;
  const base = getComputedStyle(document.body ?? document.documentElement);
  const px = (length) => parseFloat(length) || 0;

  // Only what sets an element apart from its parent, and none of what a browser gives a <th> or a link unasked: the
  // models were trained on pages without those defaults.
  function inherited(tag, own, outer) {
    const differs = (name) => own[name] !== outer[name];
    const isBold = px(own.fontWeight) >= 600;
    const alignment = own.textAlign.replace(/^-\w+-/, "");
    return {
      visibility: differs("visibility") && own.visibility,
      "font-weight": differs("fontWeight") && !(tag === "th" && isBold) && (isBold ? "bold" : "normal"),
      "font-style": differs("fontStyle") && own.fontStyle,
      "font-size": differs("fontSize") && `${Math.round((16 * px(own.fontSize)) / (px(base.fontSize) || 16))}px`,
      "text-align": differs("textAlign") && !(tag === "th" && alignment === "center") && alignment,
      color: differs("color") && tag !== "a" && own.color !== base.color && colour(own.color),
    };
  }

  function box(tag, own, outer) {
    const isAdrift = own.position === "absolute" || own.position === "fixed";
    const isLine = /^(block|flex|grid|list-item)$/.test(own.display) && own.float === "none" && !isAdrift;
    const isInRow = /flex|grid/.test(outer.display) && !outer.flexDirection.startsWith("column");
    const isClipped = own.clip.startsWith("rect(0") || own.clip.startsWith("rect(1px") || own.clipPath === "inset(50%)";
    // Padding on both sides is spacing. Only what the left has more of is an indent.
    const indent = /^(td|th|a|span|div|p)$/.test(tag) ? px(own.paddingLeft) - px(own.paddingRight) : 0;
    const background = colour(own.backgroundColor);
    return {
      display: own.display === "none" ? "none" : inline.test(tag) && isLine && !isInRow && "block",
      clip: isAdrift && (isClipped || px(own.left) <= -999) && "rect(0 0 0 0)",
      opacity: own.opacity === "0" && "0",
      "background-color": background !== "transparent" && background !== "rgb(255, 255, 255)" && background,
      "padding-left": indent > 0 && `${Math.round(indent)}px`,
      "text-indent": own.textIndent !== outer.textIndent && own.textIndent,
      "vertical-align": own.display === "inline" && own.verticalAlign !== "baseline" && own.verticalAlign,
    };
  }

  function colour(value) {
    return /^rgba\(.*, 0\)$/.test(value) ? "transparent" : value;
  }

  function copyState(node, copy) {
    if (node.localName === "option") copy.toggleAttribute("selected", node.selected);
    if (node.localName !== "input") return;
    if (node.type === "checkbox" || node.type === "radio") copy.toggleAttribute("checked", node.checked);
    else if (node.value) copy.setAttribute("value", node.value);
  }

  // Such a script is kept, so that a pager which calls it can be followed without the browser.
  function sendsForm(node) {
    return node.localName === "script" && node.text.length < 20000 && /\.submit\(|paginator: ?\{/.test(node.text);
  }

  // Grids often make a button of a <span> or an <li>, and only the pointer or its name shows it.
  function markControl(node, copy, own, outer) {
    const isNamedSo = /load.?more/i.test(`${node.id} ${node.className}`) && !node.querySelector("div, p");
    const hasPointer = own.cursor === "pointer" && outer.cursor !== "pointer";
    const looksPressable = (hasPointer || isNamedSo) && node.textContent.length < 40;
    if (!(looksPressable || node.matches(pressable)) || !node.checkVisibility()) return;
    if (!node.matches(pressable) && !node.querySelector(pressable) && !/^t[dhr]$/.test(node.localName)) {
      copy.setAttribute("role", "button");
    }
    copy.setAttribute("data-tabletrail", controls.push(node) - 1);
  }

  function children(node) {
    const assigned = node.localName === "slot" ? node.assignedNodes() : [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  }

  // `outer` is the parent's computed style, or nothing above the body's children.
  function append(parent, node, outer) {
    if (node.nodeType === Node.TEXT_NODE) parent.append(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || (node.matches(spent) && !sendsForm(node))) return;
    const copy = parent.appendChild(inert.importNode(node, false));
    const own = outer || node === document.body ? getComputedStyle(node) : null;
    copy.removeAttribute("style");
    if (outer) {
      const tag = node.localName;
      const set = Object.entries({ ...inherited(tag, own, outer), ...box(tag, own, outer) }).filter(([, v]) => v);
      if (set.length) copy.setAttribute("style", set.map((pair) => pair.join(":")).join(";"));
      copyState(node, copy);
      markControl(node, copy, own, outer);
    }
    for (const child of children(node)) append(copy, child, own);
  }

  append(inert.body, document.documentElement, null);
  const root = inert.body.firstChild;
  if (document.baseURI.split("#")[0] !== fetchedFrom) {
    // A script may have changed the address that relative links start from.
    const moved = inert.createElement("base");
    moved.setAttribute("href", document.baseURI);
    root.querySelector("head")?.prepend(moved);
  }
  return ((document.compatMode === "CSS1Compat" ? "<!DOCTYPE html>" : "") + root.outerHTML).toWellFormed();
};
