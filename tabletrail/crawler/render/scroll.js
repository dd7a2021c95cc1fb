// Scrolls the window, and each box that scrolls, to the last thing that it shows. That is the end of a growing list,
// and the next screenful of one that only draws the rows in view. Returns whether anything moved.
() => {
  const root = document.scrollingElement ?? document.documentElement;
  const scrolls = (box) =>
    box.scrollHeight > box.clientHeight + 1 && (box === root || /auto|scroll/.test(getComputedStyle(box).overflowY));
  let moved = false;
  for (const box of [...document.querySelectorAll("*")].filter(scrolls)) {
    const before = box.scrollTop;
    const top = box === root ? 0 : box.getBoundingClientRect().top;
    let last = top;
    for (const inner of box.querySelectorAll("*")) {
      if (!inner.firstElementChild && inner.textContent.trim()) last = Math.max(last, inner.getBoundingClientRect().top);
    }
    box.scrollTo({ top: before + Math.max(last - top, box.clientHeight / 2), behavior: "instant" });
    moved ||= box.scrollTop !== before;
  }
  if (!moved) document.dispatchEvent(new Event("scroll", { bubbles: true })); // A smaller window would have scrolled.
  return moved;
};
