/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

// This runs in the browser. Its compiled text goes into the page, so it may use nothing outside itself.
export function explainPoints(): void {
  const chart = document.querySelector<HTMLElement>('.chart');
  const caption = document.querySelector<HTMLElement>('.caption');
  if (!chart || !caption) return;
  const points = [...chart.querySelectorAll('circle')];
  let current = points.length - 1;

  const show = (index: number): void => {
    points[current]?.classList.remove('current');
    current = Math.max(0, Math.min(points.length - 1, index));
    points[current]?.classList.add('current');
    const { title, subject, detail, commit, url } = { ...points[current]?.dataset };
    [title, subject, detail, commit].forEach((text, part) => caption.children[part]?.replaceChildren(text ?? ''));
    if (url) caption.lastElementChild?.setAttribute('href', url);
    else caption.lastElementChild?.removeAttribute('href');
  };
  // A commit is the whole upright line of its drop, and not just the dot at its end.
  const showNearest = ({ target, clientX, clientY }: PointerEvent): void => {
    const label = (target as Element).closest<SVGElement>('[data-point]');
    if (label) return show(Number(label.dataset.point));
    const { left, top } = chart.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    const distances = points.map(({ cx, cy }, index) => {
      const ends = [cy.baseVal.value, (points[index - 1]?.cy ?? cy).baseVal.value];
      return Math.hypot(cx.baseVal.value - x, Math.max(0, Math.min(...ends) - y, y - Math.max(...ends)) / 2);
    });
    show(distances.indexOf(distances.reduce((least, each) => Math.min(least, each))));
  };

  // A click holds a commit, so that the pointer can leave for its link.
  let isHeld = false;
  chart.addEventListener('pointermove', (event) => isHeld || showNearest(event));
  chart.addEventListener('pointerdown', (event) => {
    showNearest(event);
    isHeld = true;
  });
  chart.addEventListener('pointerleave', () => (isHeld = false));
  chart.addEventListener('keydown', (event) => {
    const target = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    show(target);
  });
  show(current);
}
