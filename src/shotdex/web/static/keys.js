const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function move(card, [across, down]) {
  const cards = [...card.parentNode.children];
  const columns = cards.filter((each) => each.offsetTop === cards[0].offsetTop).length;
  return cards[cards.indexOf(card) + across + down * columns]?.querySelector(".picture");
}

export function listenForKeys(box) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
    const card = target.closest(".card");
    let next;
    if (target === box && key === "ArrowDown") next = document.querySelector(".card .picture");
    else if (target.matches("input, select")) return;
    else if (key === "/") next = box;
    else if (card && key in STEPS) next = move(card, STEPS[key]) ?? (key === "ArrowUp" ? box : target);
    else card?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)?.click();
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.select?.();
  });
}
