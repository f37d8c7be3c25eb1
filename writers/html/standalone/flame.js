// Zooming and searching in the SVG flame graph. The layout's constants are the same as in flame_svg.c.
(() => {
  const [margin, graphWidth, labelInset, characterWidth] = [16, 1168, 5, 7];
  const rounding = 2e-9;
  const status = /** @type {Element} */ (document.getElementById('status'));
  const restingStatus = status.textContent;
  const frames = [...document.querySelectorAll('g')].map((group) => {
    const [left, width, depth] = (group.dataset.at ?? '').split(' ').map(Number);
    const [title, box, text] = group.children;
    const description = title.textContent ?? '';
    const name = description.slice(0, description.lastIndexOf(' (')).toLowerCase();
    return {group, box, text, left, width, depth, description, name, label: group.dataset.label ?? ''};
  });

  /** @param {typeof frames[number]} target */
  function zoom(target) {
    for (const {group, box, text, left, width, depth, label} of frames) {
      const start = Math.max(left, target.left);
      const overlap = Math.min(left + width, target.left + target.width) - start;
      const x = margin + (start - target.left) / target.width * graphWidth;
      const pixels = Math.max(0, overlap / target.width * graphWidth);
      const room = Math.floor((pixels - 2 * labelInset) / characterWidth);
      group.classList.toggle('outside', overlap <= rounding);
      group.classList.toggle('above', depth < target.depth);
      box.setAttribute('x', String(x));
      box.setAttribute('width', String(pixels));
      text.setAttribute('x', String(x + labelInset));
      text.textContent = room < 3 ? '' : label.length > room ? `${label.slice(0, room - 1)}…` : label;
    }
  }

  function search() {
    const wanted = (prompt('Search for functions whose name contains:') ?? '').toLowerCase();
    let [matched, reached] = [0, 0];
    for (const {group, name, label, left, width, depth} of [...frames].sort((a, b) => a.left - b.left)) {
      const hit = Boolean(wanted) && depth > 0 && [name, label.toLowerCase()].some((spelling) => spelling.includes(wanted));
      group.classList.toggle('hit', hit);
      group.classList.toggle('miss', Boolean(wanted) && !hit);
      if (!hit || left + width <= reached) continue;
      matched += left + width - Math.max(left, reached);
      reached = left + width;
    }
    searcher.textContent = wanted ? `Search (${(matched * 100).toFixed(1)}% matches)` : 'Search';
    document.querySelector('.hit:not(.outside)')?.scrollIntoView({block: 'nearest'});
  }

  /**
   * @param {string} label
   * @param {number} y
   * @param {() => void} act
   */
  function control(label, y, act) {
    const text = document.createElementNS('http://www.w3.org/2000/svg', 'text');
    for (const [key, value] of Object.entries({class: 'control', x: margin + graphWidth, y})) text.setAttribute(key, String(value));
    text.textContent = label;
    text.addEventListener('click', act);
    return document.documentElement.appendChild(text);
  }

  const searcher = control('Search', 30, search);
  control('Reset zoom', 50, () => zoom(frames[0]));
  for (const frame of frames) {
    frame.group.addEventListener('click', () => zoom(frame));
    frame.group.addEventListener('mouseenter', () => status.textContent = frame.description);
    frame.group.addEventListener('mouseleave', () => status.textContent = restingStatus);
  }
  addEventListener('keydown', (event) => {
    if (event.key === 'Escape') zoom(frames[0]);
    if (event.key === '/') search();
  });
})();
